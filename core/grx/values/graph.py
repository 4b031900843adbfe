"""The one graph type: drawings, IE graphs and random graphs."""

import copy
from collections.abc import Callable, Iterable, Mapping, Sized
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from grx import limits
from grx.errors import GrxError
from grx.values.arrays import Floats, Ints, coordinates, frozen, whole_numbers
from grx.values.directions import Directions
from grx.values.labels import NO_ATTRIBUTES, Attributes, Label, as_attributes, as_label
from grx.values.proximity import delaunay_edges

T = TypeVar("T")


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Graph:
    """An immutable graph whose nodes are numbered from 0. Every part but the edges is optional.

    With `edges=None`, points are joined by their Delaunay edges. An edge stands once, where and as it was
    first listed; its label and its curve run from its first node to its second. Graphs are equal when their
    content is, whatever the order of the edges and whatever `name`, `category` and `ids` call them.
    """

    size: int
    points: Floats | None  # (n, 2) or (n, 3); the y axis points up
    edges: Ints  # (m, 2)
    labels: tuple[Label | None, ...]
    attributes: tuple[Attributes, ...]
    edge_labels: tuple[Label | None, ...]
    edge_attributes: tuple[Attributes, ...]
    curves: tuple[Floats | None, ...]  # the points that an edge passes between its ends; None if straight
    directions: Directions | None  # set on IE graphs alone, whose node i has the number i + 1
    graph_attributes: Attributes
    name: str
    category: str  # the class that the graph is an example of, where its file says so

    def __init__(
        self,
        points: ArrayLike | None = None,
        edges: ArrayLike | None = None,
        *,
        size: int | None = None,
        ids: Iterable[object] | None = None,
        labels: Iterable[object] | None = None,
        attributes: Iterable[Mapping[str, object] | None] | None = None,
        edge_labels: Iterable[object] | None = None,
        edge_attributes: Iterable[Mapping[str, object] | None] | None = None,
        curves: Iterable[ArrayLike | None] | None = None,
        directions: Directions | None = None,
        graph_attributes: Mapping[str, object] | None = None,
        name: str = "",
        category: str = "",
    ) -> None:
        places = None if points is None else coordinates(points, "node", (2, 3))
        listed = _edge_table(() if edges is None else edges)
        if size is None:
            sizes = [len(part) for part in (places, ids, labels, attributes) if isinstance(part, Sized)]
            size = sizes[0] if sizes else int(listed.max(initial=-1)) + 1
        limits.require_within(size, limits.NODES, "nodes")
        if size < 0 or (places is not None and len(places) != size):
            raise GrxError(f"size={size} is not the number of nodes")
        if edges is None and places is not None:
            listed = delaunay_edges(places)
        kept = _first_listings(listed, size)

        def per_edge(
            given: Iterable[Any] | None, convert: Callable[[Any], T], blank: T, what: str
        ) -> tuple[T, ...]:
            if given is None:
                return (blank,) * len(kept)
            column = _column(given, len(listed), convert, blank, what)
            return tuple(map(column.__getitem__, kept.tolist()))

        vars(self).update(
            size=size,
            points=places,
            edges=frozen(listed[kept]),
            labels=_column(labels, size, as_label, None, "labels"),
            attributes=_column(attributes, size, as_attributes, NO_ATTRIBUTES, "attributes"),
            edge_labels=per_edge(edge_labels, as_label, None, "edge_labels"),
            edge_attributes=per_edge(edge_attributes, as_attributes, NO_ATTRIBUTES, "edge_attributes"),
            curves=per_edge(curves, lambda curve: _curve(curve, places), None, "curves"),
            directions=directions,
            graph_attributes=as_attributes(graph_attributes),
            name=str(name),
            category=str(category),
        )
        if ids is not None:
            vars(self)["ids"] = _unique(_column(ids, size, str, "", "ids"))

    @cached_property
    def ids(self) -> tuple[str, ...]:
        """What the nodes are called: "1", "2", ... unless they were given names."""
        return tuple(map(str, range(1, self.size + 1)))

    def replace(self, **changes: Any) -> "Graph":
        """A copy with some of the constructor's arguments changed."""
        return Graph(**vars(self) | changes)

    def called(self, name: str, category: str) -> "Graph":
        """The same content under another name and category, with nothing to check again."""
        twin = copy.copy(self)
        vars(twin).update(name=name, category=category)
        return twin

    def polyline(self, edge: int) -> Floats:
        """The whole course of an edge of a drawing, ends included."""
        points, curve = self.require_points("an edge's course"), self.curves[edge]
        ends = points[self.edges[edge]]
        return ends if curve is None else np.concatenate([ends[:1], curve, ends[1:]])

    def require_points(self, purpose: str) -> Floats:
        if self.points is not None:
            return self.points
        if self.size:
            raise GrxError(f"{purpose} needs coordinates, and {self.name or 'the graph'} has none")
        return np.empty((0, 2))

    def __len__(self) -> int:
        return self.size

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Graph) and self._content() == other._content()

    def __hash__(self) -> int:
        return hash(self._content())

    def __repr__(self) -> str:
        return f"<Graph {self.name + ': ' if self.name else ''}{self.size} nodes, {len(self.edges)} edges>"

    def _content(self) -> tuple[object, ...]:
        edges = set()
        parts = zip(self.edges.tolist(), self.edge_labels, self.edge_attributes, self.curves, strict=True)
        for (u, v), label, attributes, curve in parts:
            if label is None and u > v:
                u, v, curve = v, u, None if curve is None else curve[::-1]
            edges.add((u, v, label, attributes, _bytes(curve)))
        nodes = _bytes(self.points), self.labels, self.attributes
        return *nodes, frozenset(edges), self.directions, self.graph_attributes


def _bytes(array: Floats | None) -> bytes:
    return b"" if array is None else (array + 0.0).tobytes()  # adding zero turns -0.0 into 0.0


def _edge_table(given: ArrayLike) -> Ints:
    edges = whole_numbers(given, "edges")
    if edges.size and (edges.ndim != 2 or edges.shape[1] != 2):
        raise GrxError(f"expected edges of shape (m, 2), not {edges.shape}")
    return edges.reshape(-1, 2)


def _first_listings(edges: Ints, size: int) -> Ints:
    """The rows that list an edge for the first time, in either direction."""
    low, high = np.minimum(edges[:, 0], edges[:, 1]), np.maximum(edges[:, 0], edges[:, 1])
    if (astray := (low < 0) | (high >= size)).any():
        row = int(astray.argmax())
        nodes = f"the nodes are 0 to {size - 1}" if size else "there are none"
        raise GrxError(f"edge {row}, {tuple(edges[row].tolist())}, leads to no node: {nodes}")
    rows = np.unique(low * size + high, return_index=True)[1]
    rows.sort()
    return rows


def _column(
    given: Iterable[Any] | None, count: int, convert: Callable[[Any], T], blank: T, what: str
) -> tuple[T, ...]:
    if given is None:
        return (blank,) * count
    column: list[T] = []
    try:
        column.extend(map(convert, given))
    except GrxError as error:
        raise GrxError(f"{what}[{len(column)}]: {error}") from error
    if len(column) != count:
        raise GrxError(f"expected {count} {what}, not {len(column)}")
    return tuple(column)


def _curve(given: ArrayLike | None, points: Floats | None) -> Floats | None:
    if given is None or (isinstance(given, Sized) and not len(given)):
        return None
    if points is None:
        raise GrxError("a curve needs nodes with coordinates")
    return coordinates(given, "curve point", (points.shape[1],))


def _unique(ids: tuple[str, ...]) -> tuple[str, ...]:
    seen: set[str] = set()
    for node in ids:
        if node in seen:
            raise GrxError(f"two nodes have the id {node!r}")
        seen.add(node)
    return ids
