"""A graph as other tools hold one: nodes and edges with named values, and nothing else.

What grx keeps apart goes under reserved names: `x`, `y` and `z`; `label`, or `label.OUTCOME` for each
probability of a random one; `curve`; and the graph's `category`, `directions` and `undirected`. An attribute
whose own name is reserved travels as `attribute.NAME`.
"""

import json
import math
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np

from grx.errors import GrxError, GrxWarning
from grx.values.arrays import Floats
from grx.values.directions import Directions
from grx.values.labels import Attributes, Distribution, Label, as_value

if TYPE_CHECKING:
    import networkx

__all__ = ["Record", "Records", "storable", "warn_dropped"]

Record: TypeAlias = dict[str, Any]
"""Values by name."""

_AXES = ("x", "y", "z"), ("X", "Y", "Z")
_NODE_NAMES = frozenset({*_AXES[0], *_AXES[1], "pos", "label", "id"})
_EDGE_NAMES = frozenset({"label", "curve", "source", "target"})
_GRAPH_NAMES = frozenset({"name", "category", "directions", "undirected"})
_OUTCOME, _ESCAPE = "label.", "attribute."


@dataclass
class Records:
    """A graph's `name` and `values`, its `nodes` as (id, values), and its `edges` as (id, id, values).

    >>> grx.Graph([(3, 4)], labels=["a"]).to_records().nodes
    [('1', {'x': 3.0, 'y': 4.0, 'label': 'a'})]
    """

    name: str = ""
    values: Record = field(default_factory=dict)
    nodes: list[tuple[str, Record]] = field(default_factory=list)
    edges: list[tuple[str, str, Record]] = field(default_factory=list)

    @classmethod
    def headed(cls, name: str, category: str, directions: Directions | None, attributes: Attributes) -> Self:
        """The records of a graph with this `name`, `category`, `directions` and `attributes` alone."""
        values = _escaped(attributes, _GRAPH_NAMES) | ({"category": category} if category else {})
        return cls(name, values | ({"directions": _spelt(directions)} if directions else {}))

    def add_node(
        self, node: str, point: Sequence[float], label: Label | None, attributes: Attributes
    ) -> None:
        """Add the node with the id `node`, at `point`, with its `label` and `attributes`."""
        place = dict(zip(_AXES[0], point, strict=False))
        self.nodes.append((node, place | _label_values(label) | _escaped(attributes, _NODE_NAMES)))

    def add_edge(
        self, u: str, v: str, label: Label | None, curve: Floats | None, attributes: Attributes
    ) -> None:
        """Add an edge from the id `u` to the id `v`, with its `label`, `curve` and `attributes`."""
        course = {} if curve is None else {"curve": tuple(curve.ravel().tolist())}
        self.edges.append((u, v, _label_values(label) | course | _escaped(attributes, _EDGE_NAMES)))

    def mark_undirected(self) -> None:
        """Note that the graph is undirected, for a tool that keeps the order of ends only in a digraph."""
        self.values["undirected"] = True

    def take_parts(self, place: object, directed: bool = False) -> tuple[str, str, dict[str, Any]]:
        """The name, the category and the other arguments of a `Graph`, which the source calls `directed`.

        Warnings name the `place`.
        """
        number = {node: index for index, (node, _) in enumerate(self.nodes)}
        for u, v, _ in self.edges:
            if u not in number or v not in number:
                raise GrxError(f"the edge from {u!r} to {v!r} leads to no node {v if u in number else u!r}")
        points = self._take_points(place)
        nodes, edges = [values for _, values in self.nodes], [values for _, _, values in self.edges]
        directions = _take_directions(self.values)
        marked = directed and self.values.get("undirected") is True and self.values.pop("undirected")
        name, category = str(self.name or self.values.pop("name", "")), str(self.values.pop("category", ""))
        parts = {
            "points": points,
            "edges": [(number[u], number[v]) for u, v, _ in self.edges],
            "directed": directed and not marked and directions is None,
            "ids": [node for node, _ in self.nodes],
            "labels": [_take_label(values) for values in nodes],
            "attributes": [_unescaped(values) for values in nodes],
            "edge_labels": [_take_label(values) for values in edges],
            "curves": [_take_curve(values, points) for values in edges],
            "edge_attributes": [_unescaped(values) for values in edges],
        }
        return name, category, parts | {"directions": directions, "graph_attributes": _unescaped(self.values)}

    def warn_omitted(self, place: object, kept: int, unread: Iterable[str] = ()) -> None:
        """Warn, naming the `place`, of all that is lost in a graph with `kept` edges.

        `unread` names what never reached the records.
        """
        lost = sorted(set(unread))
        if repeats := len(self.edges) - kept:
            lost.append(f"{repeats:,} of the edges, whose ends are already joined")
        if lost:
            message = f"{place}: dropped, as grx has no place for it: {'; '.join(lost)}"
            warnings.warn(message, GrxWarning, stacklevel=2)

    @classmethod
    def from_networkx(cls, graph: "networkx.Graph[Any]") -> Self:
        """The records of a networkx `graph`."""
        import networkx

        if not isinstance(graph, networkx.Graph):
            raise GrxError(f"expected a networkx graph, not {type(graph).__name__}")
        dropped: set[str] = set()
        nodes = [(str(node), storable(values, dropped)) for node, values in graph.nodes(data=True)]
        edges = [(str(u), str(v), storable(values, dropped)) for u, v, values in graph.edges(data=True)]
        records = cls("", storable(graph.graph, dropped), nodes, edges)
        warn_dropped(graph.name or "graph", dropped)
        return records

    def to_networkx(self, directed: bool) -> "networkx.Graph[Any]":
        """The records as a networkx graph, `directed` or not."""
        import networkx

        result: networkx.Graph[Any] = networkx.DiGraph() if directed else networkx.Graph()
        result.graph.update(self.values | ({"name": self.name} if self.name else {}))
        result.add_nodes_from(self.nodes)
        result.add_edges_from(self.edges)
        return result

    def _take_points(self, place: object) -> Floats | None:
        places = [_place_names(values) for _, values in self.nodes]
        if not any(places):
            return None
        if not all(places):
            node = self.nodes[places.index(())][0]
            message = f"node {node!r} has no position, so those of the other nodes are kept as attributes"
            warnings.warn(f"{place}: {message}", GrxWarning, stacklevel=2)
            return None
        points = [_take_point(*node, names) for node, names in zip(self.nodes, places, strict=True)]
        for (node, _), point in zip(self.nodes, points, strict=True):
            if len(point) != len(points[0]):
                raise GrxError(
                    f"node {node!r} has {len(point)} coordinates, but the first has {len(points[0])}"
                )
        return np.array(points)


def storable(values: Mapping[Any, Any], dropped: set[str]) -> Record:
    """Those of another tool's `values` that a graph can hold. The names of the rest are added to `dropped`.

    >>> storable({"width": 2, "style": {"bold": True}}, dropped := set()), dropped
    ({'width': 2}, {'style'})
    """
    kept = {}
    for name, value in values.items():
        try:
            kept[str(name)] = value if name in ("label", "curve") else as_value(name, value)
        except GrxError:
            if value is not None and not (isinstance(value, dict) and not value):
                dropped.add(str(name))
    return kept


def warn_dropped(place: object, names: set[str]) -> None:
    """Warn, naming the `place`, if `storable` dropped any `names`.

    >>> warn_dropped("a.json", set())
    """
    if names:
        message = f"{', '.join(sorted(names))}: dropped, as an attribute is a number, text or a vector"
        warnings.warn(f"{place}: {message}", GrxWarning, stacklevel=2)


def _place_names(values: Record) -> tuple[str, ...]:
    for x, y, z in _AXES:
        if x in values and y in values:
            return (x, y, z) if z in values else (x, y)
    return ("pos",) if "pos" in values and not isinstance(values["pos"], str | int | float) else ()


def _take_point(node: str, values: Record, names: tuple[str, ...]) -> list[float]:
    given = values.pop("pos") if names == ("pos",) else [values.pop(name) for name in names]
    try:
        point = list(map(float, given))
        if all(map(math.isfinite, point)):
            return point
    except (TypeError, ValueError, OverflowError):
        pass
    raise GrxError(f"node {node!r} is at {given!r}: coordinates must be finite numbers")


def _label_values(label: Label | None) -> Record:
    if isinstance(label, Distribution):
        return {_OUTCOME + outcome: probability for outcome, probability in label.items()}
    return {} if label is None else {"label": str(label)}


def _take_label(values: Record) -> object:
    if not values:
        return None
    if "label" in values:
        label = values.pop("label")
        return label if label is None or isinstance(label, Mapping) else str(label)
    outcomes = [name for name in values if name.startswith(_OUTCOME)]
    return {name.removeprefix(_OUTCOME): values.pop(name) for name in outcomes} or None


def _take_curve(values: Record, points: Floats | None) -> Floats | None:
    if points is None or not isinstance(values.get("curve"), tuple | list | np.ndarray):
        return None
    try:
        return np.array(values.pop("curve"), np.float64).reshape(-1, points.shape[1])
    except (TypeError, ValueError, OverflowError) as error:
        raise GrxError(f"a curve must list {points.shape[1]} numbers for each of its points") from error


def _escaped(attributes: Attributes, reserved: frozenset[str]) -> Record:
    return {
        _ESCAPE + name if name in reserved or name.startswith((_OUTCOME, _ESCAPE)) else name: value
        for name, value in attributes.items()
    }


def _unescaped(values: Record) -> Record:
    return values and {name.removeprefix(_ESCAPE): value for name, value in values.items()}


def _spelt(directions: Directions) -> str:
    names = len(directions.names) if directions.numbered else directions.names
    return json.dumps({"names": names, "others": directions.others}, ensure_ascii=False)


def _take_directions(values: Record) -> Directions | None:
    if not str(values.get("directions")).startswith('{"names"'):
        return None
    try:
        return Directions(**json.loads(values.pop("directions")))
    except (TypeError, ValueError, RecursionError) as error:
        raise GrxError(f"the graph's directions are malformed: {error}") from error
