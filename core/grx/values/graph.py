"""The one graph type: drawings, IE graphs and random graphs."""

import copy
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from grx import limits
from grx.errors import GrxError, GrxWarning
from grx.formats import as_text
from grx.values.arrays import Floats, Ints, coordinates, frozen, whole_numbers
from grx.values.directions import Directions
from grx.values.labels import NO_ATTRIBUTES, Attributes, Label, as_attributes, as_label
from grx.values.numbering import ascending, ie_problems
from grx.values.plain import plain, plain_fields
from grx.values.problems import require_none
from grx.values.proximity import delaunay_edges
from grx.values.records import Records

if TYPE_CHECKING:
    import networkx

T = TypeVar("T")

_EDGE_PARTS = "edge_labels", "edge_attributes", "curves"


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Graph:
    """An immutable graph whose nodes are numbered from 0. Every part is optional, and is an attribute too.

    An edge stands once, where and as it was first listed, with a warning if a later listing differs; its
    label and its curve run from its first node to its second. Graphs are equal when their content is,
    whatever the order of the edges and whatever `name`, `category` and `ids` call them.

    Args:
        points: The positions of the nodes, (n, 2) or (n, 3). The y axis points up.
        edges: Pairs of nodes, (m, 2). By default, the Delaunay edges of the points.
        size: The number of nodes, where no other part tells it.
        ids: A name for each node.
        labels: For each node, a text, a mapping from text to probability, or None.
        attributes: For each node, numbers, texts and vectors by name.
        edge_labels: As `labels`, for each edge.
        edge_attributes: As `attributes`, for each edge.
        curves: For each edge, the points that it passes between its ends, or None if it is straight.
        directed: Whether each edge leads from its first node to its second; another may then lead back.
        directions: Set on IE graphs alone, which must be valid. Their node i has the IE number i + 1.
        graph_attributes: Attributes of the whole graph.
        name: What messages and files call the graph.
        category: The class that the graph is an example of.

    >>> grx.Graph([(0, 0), (4, 0), (0, 3)], labels=["a", "b", "c"], name="triangle")
    <Graph triangle: 3 nodes, 3 edges>
    """

    size: int
    points: Floats | None
    edges: Ints
    labels: tuple[Label | None, ...]
    attributes: tuple[Attributes, ...]
    edge_labels: tuple[Label | None, ...]
    edge_attributes: tuple[Attributes, ...]
    curves: tuple[Floats | None, ...]
    directed: bool
    directions: Directions | None
    graph_attributes: Attributes
    name: str
    category: str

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
        directed: bool = False,
        directions: Directions | None = None,
        graph_attributes: Mapping[str, object] | None = None,
        name: str = "",
        category: str = "",
    ) -> None:
        places = None if points is None else coordinates(points, "node", (2, 3))
        listed = _edge_table(() if edges is None else edges)
        if size is None:
            parts: tuple[object, ...] = places, ids, labels, attributes
            sizes = [len(part) for part in parts if isinstance(part, Sized)]
            size = sizes[0] if sizes else int(listed.max(initial=-1)) + 1
        limits.require_within(size, limits.NODES, "nodes")
        if size < 0 or not isinstance(size, int | np.integer) or (places is not None and len(places) != size):
            raise GrxError(f"size={size} is not the number of nodes")
        if edges is None and places is not None:
            listed = delaunay_edges(places)
        if directed not in (True, False):
            raise GrxError(f"directed={directed!r}: expected true or false")
        if directed and directions is not None:
            raise GrxError("an IE graph cannot be directed: each of its edges is read from both ends")
        kept, count = _first_listings(listed, size, directed), len(listed)
        edge_labels = _column(edge_labels, count, as_label, None, "edge_labels")
        edge_attributes = _column(edge_attributes, count, as_attributes, NO_ATTRIBUTES, "edge_attributes")
        curves = _column(curves, count, lambda curve: _curve(curve, places), None, "curves")
        if directions is not None:
            directions = directions if isinstance(directions, Directions) else Directions(directions)
            require_none(ie_problems(size, listed, edge_labels, directions))
            listed, edge_labels, curves = ascending(listed, edge_labels, curves, directions)
        vars(self).update(
            size=int(size),
            points=places,
            edges=frozen(listed),
            labels=_column(labels, size, as_label, None, "labels"),
            attributes=_column(attributes, size, as_attributes, NO_ATTRIBUTES, "attributes"),
            edge_labels=edge_labels,
            edge_attributes=edge_attributes,
            curves=curves,
            directed=bool(directed),
            directions=directions,
            graph_attributes=as_attributes(graph_attributes),
            name=str(name),
            category=str(category),
        )
        if ids is not None:
            vars(self)["ids"] = _unique(_column(ids, size, str, "", "ids"))
        if kept is not None:
            self._keep_edges(kept)

    @classmethod
    def unchecked(cls, size: int, edges: Ints, **parts: Any) -> "Graph":
        """A graph of `size` nodes, made fast: `edges` and `parts` must be valid and in the stored form."""
        graph, blank = object.__new__(cls), (None,) * len(edges)
        vars(graph).update(
            size=size,
            points=None,
            edges=frozen(edges),
            labels=(None,) * size,
            attributes=(NO_ATTRIBUTES,) * size,
            edge_labels=blank,
            edge_attributes=(NO_ATTRIBUTES,) * len(edges),
            curves=blank,
            directed=False,
            directions=None,
            graph_attributes=NO_ATTRIBUTES,
            name="",
            category="",
        )
        vars(graph).update(parts)
        return graph

    def _keep_edges(self, rows: Ints) -> None:
        """Drop the later listings of edges, and say so if something is lost with them."""
        parts = self.edges.tolist(), self.edge_labels, self.edge_attributes, self.curves
        has_data = any(map(self._carries, _EDGE_PARTS))
        if has_data and (lost := list(conflicting_edges(*parts, directed=self.directed))):
            u, v = (self.ids[node] for node in self.edges[lost[0][1]])
            warnings.warn(
                f"{self.name or 'graph'}: two nodes have one edge at most, so parallel edges with other data "
                f"are dropped: {len(lost)} in all, the first from {u!r} to {v!r}",
                GrxWarning,
                stacklevel=3,
            )
        vars(self).update(self._edges_in(rows))

    def _edges_in(self, rows: Ints) -> dict[str, Any]:
        columns = {name: tuple(map(getattr(self, name).__getitem__, rows.tolist())) for name in _EDGE_PARTS}
        return {"edges": frozen(self.edges[rows]), **columns}

    def undirected(self) -> "Graph":
        """The graph without the directions of its edges. Of two opposite edges, the first stays."""
        if not self.directed:
            return self
        rows = _first_listings(self.edges, self.size, directed=False)
        changes: dict[str, Any] = {"directed": False} | ({} if rows is None else self._edges_in(rows))
        return Graph.unchecked(**vars(self) | changes)

    @cached_property
    def ids(self) -> tuple[str, ...]:
        """What the nodes are called: "1", "2", ... unless they were given names."""
        return tuple(map(str, range(1, self.size + 1)))

    def replace(self, **changes: Any) -> "Graph":
        """A copy with `changes` to some of the constructor's arguments."""
        if "edges" in changes:  # parts that no edge has fit any number of edges
            changes = {name: None for name in _EDGE_PARTS if not self._carries(name)} | changes
        return Graph(**vars(self) | changes)

    def _carries(self, edge_part: str) -> bool:
        column = getattr(self, edge_part)
        return any(curve is not None for curve in column) if edge_part == "curves" else any(column)

    def called(self, name: str, category: str) -> "Graph":
        """The same content under another `name` and `category`, with nothing to check again."""
        twin = copy.copy(self)
        vars(twin).update(name=name, category=category)
        return twin

    def polyline(self, edge: int) -> Floats:
        """The whole course of the edge in row `edge` of a drawing, ends included."""
        points, curve = self.require_points("an edge's course"), self.curves[edge]
        ends = points[self.edges[edge]]
        return ends if curve is None else np.concatenate([ends[:1], curve, ends[1:]])

    def require_points(self, purpose: str) -> Floats:
        """The points, or a `GrxError` which says that `purpose` needs them."""
        if self.points is not None:
            return self.points
        if self.size:
            raise GrxError(f"{purpose} needs coordinates, and {self.name or 'the graph'} has none")
        return np.empty((0, 2))

    @property
    def oriented(self) -> bool:
        """Whether it matters which end of an edge comes first: by direction, or for a label or a curve."""
        return self.directed or any(part is not None for part in (*self.edge_labels, *self.curves))

    @staticmethod
    def from_records(records: Records, place: object, directed: bool = False) -> "Graph":
        """The graph, `directed` or not, that `records` describe. This uses them up. Warnings name `place`."""
        name, category, parts = records.take_parts(place, directed)
        return Graph(**parts, name=str(place)).called(name, category)

    def to_records(self) -> Records:
        """The graph as other tools hold one."""
        records = Records.headed(self.name, self.category, self.directions, self.graph_attributes)
        ids, points = self.ids, [()] * self.size if self.points is None else self.points.tolist()
        for node in zip(ids, points, self.labels, self.attributes, strict=True):
            records.add_node(*node)
        edges = zip(self.edges.tolist(), self.edge_labels, self.curves, self.edge_attributes, strict=True)
        for (u, v), label, curve, attributes in edges:
            records.add_edge(ids[u], ids[v], label, curve, attributes)
        return records

    @staticmethod
    def from_networkx(graph: "networkx.Graph[Any]") -> "Graph":
        """The graph of any kind of networkx `graph`. Positions come from `pos`, or from `x`, `y` and `z`."""
        records = Records.from_networkx(graph)
        result = Graph.from_records(records, place := graph.name or "graph", graph.is_directed())
        records.warn_omitted(place, len(result.edges))
        return result

    def to_networkx(self) -> "networkx.Graph[Any]":
        """A networkx graph on the ids. A `DiGraph` if this one is `oriented`, to keep the order of ends."""
        records = self.to_records()
        if self.oriented and not self.directed:
            records.mark_undirected()
        return records.to_networkx(self.oriented)

    def as_dict(self) -> dict[str, Any]:
        """The parts, and the graph's attributes beside them, in the types of strict JSON."""
        names = "name", "category", "directions", "points", "labels", "attributes", "edges", *_EDGE_PARTS
        return plain_fields(self, *names, *["directed"] * self.directed) | dict(plain(self.graph_attributes))

    def _repr_svg_(self) -> str:
        return as_text([self], ".svg")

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
            if label is None and u > v and not self.directed:
                u, v, curve = v, u, None if curve is None else curve[::-1]
            edges.add((u, v, label, attributes, _bytes(curve)))
        nodes = _bytes(self.points), self.labels, self.attributes
        return *nodes, frozenset(edges), self.directed, self.directions, self.graph_attributes


def conflicting_edges(
    edges: Sequence[Sequence[int]],
    labels: Sequence[Label | None],
    attributes: Sequence[Mapping[str, object] | None],
    curves: Sequence[Any],
    inverse: Callable[[Label], object] = lambda label: label,
    directed: bool = False,
) -> Iterator[tuple[int, int]]:
    """The pairs of rows of `edges` that join the same nodes with other `labels`, `attributes` or `curves`.

    `inverse` gives a label as it is seen from the other end of its edge. `directed` edges conflict only if
    they lead the same way.

    >>> list(conflicting_edges([(0, 1), (1, 0)], ["a", "b"], [None, None], [None, None]))
    [(0, 1)]
    """

    def carried(row: int) -> tuple[object, ...]:
        label, course = labels[row], [] if curves[row] is None else np.asarray(curves[row]).tolist()
        if edges[row][0] > edges[row][1]:
            return label and inverse(label), attributes[row] or None, course[::-1]
        return label, attributes[row] or None, course

    firsts: dict[tuple[int, int], int] = {}
    for row, (u, v) in enumerate(edges):
        first = firsts.setdefault((u, v) if directed or u < v else (v, u), row)
        if first != row and carried(first) != carried(row):
            yield first, row


def _bytes(array: Floats | None) -> bytes:
    return b"" if array is None else (array + 0.0).tobytes()  # adding zero turns -0.0 into 0.0


def _edge_table(given: ArrayLike) -> Ints:
    edges = whole_numbers(given, "edges")
    if edges.size and (edges.ndim != 2 or edges.shape[1] != 2):
        raise GrxError(f"expected edges of shape (m, 2), not {edges.shape}")
    return edges.reshape(-1, 2)


def _first_listings(edges: Ints, size: int, directed: bool) -> Ints | None:
    """The rows that list an edge for the first time, or None if all do."""
    if not len(edges):
        return None
    low, high = np.minimum(edges[:, 0], edges[:, 1]), np.maximum(edges[:, 0], edges[:, 1])
    if np.count_nonzero(astray := (low < 0) | (high >= size)):
        row = int(astray.argmax())
        nodes = f"the nodes are 0 to {size - 1}" if size else "there are none"
        raise GrxError(f"edge {row}, {tuple(edges[row].tolist())}, leads to no node: {nodes}")
    pairs = edges[:, 0] * size + edges[:, 1] if directed else low * size + high
    ordered = np.sort(pairs)
    if not np.count_nonzero(ordered[1:] == ordered[:-1]):
        return None
    return np.sort(np.unique(pairs, return_index=True)[1])


def _column(
    given: Iterable[Any] | None, count: int, convert: Callable[[Any], T], blank: T, what: str
) -> tuple[T, ...]:
    if given is None:
        return (blank,) * count
    if isinstance(given, Mapping) or not isinstance(given, Iterable):
        raise GrxError(f"{what} must be a list with {count} entries, not {type(given).__name__}")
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
    if len(set(ids)) < len(ids):
        raise GrxError(f"two nodes have the id {Counter(ids).most_common(1)[0][0]!r}")
    return ids
