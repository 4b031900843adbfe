"""What was found on a page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, overload

import numpy as np

from grx.errors import counted, one_line
from grx.values.directions import Directions
from grx.values.graph import Graph
from grx.values.ie import ie_graph
from grx.values.ink import Ink
from grx.values.parse import Parse
from grx.values.picture import Layer, Panel, Picture
from grx.values.plain import plain_fields
from grx.values.results import Result


@dataclass(frozen=True)
class Hit:
    """One instance of the class `label`: its part of the page as a `graph`, and its `parse`.

    `score` is the logistic function of its evidence. `classes` has the probability of each class that fits
    there. `box` is (left, top, right, bottom) in the coordinates of the image or the file of pen strokes,
    with y down. For a graph, or strokes in memory, it is the least x and y and the greatest.

    >>> corner = grx.Grammar(grx.Graph(None, [(0, 1), (0, 2)], edge_labels="ne"), directions="n e s w")
    >>> print(grx.find(corner, grx.Graph([(0, 0), (0, 5), (4, 0)], [(0, 1), (0, 2)]))[0].box)
    (0.0, 0.0, 4.0, 5.0)
    """

    label: str
    score: float
    box: tuple[float, float, float, float]
    classes: dict[str, float] = field(repr=False)
    graph: Graph = field(repr=False)
    parse: Parse = field(repr=False)

    def __str__(self) -> str:
        box = ", ".join(f"{side:.5g}" for side in self.box)
        size = counted(len(self.parse.derived or ()), "node")
        return f"{one_line(self.label)} of {size} at ({box}), score {self.score:.2f}"


@dataclass(frozen=True)
class Hits(Result, Sequence[Hit]):
    """The `hits` on a `page` from left to right, as a sequence. `ink` is the page's, if that is known.

    >>> print(grx.Hits((), grx.Graph()))
    0 hits
    """

    hits: tuple[Hit, ...]
    page: Graph = field(repr=False)
    ink: Ink | None = field(default=None, repr=False, compare=False)

    @overload
    def __getitem__(self, index: int) -> Hit: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Hit, ...]: ...
    def __getitem__(self, index: int | slice) -> Hit | tuple[Hit, ...]:
        return self.hits[index]

    def __len__(self) -> int:
        return len(self.hits)

    def scene(self, directions: Directions | int | str = "n ne e se s sw w nw") -> Graph:
        """A random IE graph over `directions`, for another grammar to parse.

        Each hit is a node at its middle, labelled with its classes. The edges are a minimum spanning tree.
        """
        from scipy.sparse.csgraph import minimum_spanning_tree
        from scipy.spatial.distance import pdist, squareform

        middles = np.array([np.mean(extent(hit.graph), axis=0) for hit in self.hits]).reshape(-1, 2)
        tree = minimum_spanning_tree(squareform(pdist(middles))).nonzero() if len(middles) > 1 else ((), ())
        labels, attributes = [hit.classes for hit in self.hits], [{"box": hit.box} for hit in self.hits]
        scene = Graph(
            middles, np.transpose(tree).astype(int), labels=labels, attributes=attributes, name=self.page.name
        )
        return ie_graph(scene, directions).replace(ids=None)

    def as_dict(self) -> dict[str, Any]:
        """Each hit's label, score, box and classes, with its parse."""
        names = "label", "score", "box", "classes"
        return {"hits": [plain_fields(hit, *names) | {"parse": hit.parse.as_dict()} for hit in self.hits]}

    def picture(self) -> Picture:
        """The page, with each member laid on it in its box."""
        page = self.ink or Layer(self.page, "faint", node_texts={}, edge_texts={})
        layers = [layer for hit in self.hits for layer in _layers(hit)]
        return Picture([Panel([page, *layers], f"{self.page.name}\n{counted(len(self), 'hit')}")])

    def __str__(self) -> str:
        return "\n  ".join([counted(len(self), "hit"), *map(str, self.hits)])


def extent(graph: Graph) -> tuple[tuple[float, float], tuple[float, float]]:
    """The least x and y of a drawing's strokes, and the greatest."""
    points = np.concatenate([graph.require_points("a box"), *(c for c in graph.curves if c is not None)])
    (left, bottom), (right, top) = points[:, :2].min(axis=0).tolist(), points[:, :2].max(axis=0).tolist()
    return (left, bottom), (right, top)


def _layers(hit: Hit) -> Iterator[Layer]:
    (left, bottom), (right, top) = extent(hit.graph)
    frame = Graph(
        [(left, top), (right, top), (right, bottom), (left, bottom)], [(0, 1), (1, 2), (2, 3), (3, 0)]
    )
    yield Layer(frame, "deviating", node_texts={0: f"{hit.label} {hit.score:.2f}"})
    if (member := hit.parse.derived) is not None:
        yield Layer(Graph(member.points, member.edges), "matched", node_texts={})
