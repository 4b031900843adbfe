"""What differing labels take from a score. Text attributes count as labels, and numbers do not."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

from grx import Graph, Matcher, option
from grx.values import NO_ATTRIBUTES, Attributes, Ints, Label

_WORDS = frozenset({str, bool})
_PENALTY = 0.5  # the share of a score that is lost if all paired parts differ

Columns = dict[str | None, Sequence[object]]  # the parts' labels, under None, and each text attribute


class LabelMatcher(Matcher):
    """A matcher whose score counts labels."""

    traits: bool = option(True, "Whether labels and attributes count.")

    def heeded(self, graph: Graph) -> Graph:
        """The graph without what is not to count."""
        if self.traits:
            return graph
        n, m = len(graph), len(graph.edges)
        bare: dict[str, Any] = {"labels": (None,) * n, "attributes": (NO_ATTRIBUTES,) * n, "directions": None}
        bare |= {"edge_labels": (None,) * m, "edge_attributes": (NO_ATTRIBUTES,) * m}
        return Graph.unchecked(**vars(graph) | bare)


class Labels(NamedTuple):
    """The words of a graph's nodes and edges. Only the columns that both graphs have are compared."""

    nodes: Columns
    edges: Columns
    ends: Ints

    @classmethod
    def of(cls, graph: Graph) -> "Labels":
        """Labels that only describe the drawing are left out: those of ink, and an IE graph's directions."""
        if "ink" in graph.graph_attributes:
            return cls({}, {}, graph.edges)
        turning = graph.directions is not None and graph.points is not None
        edges = _columns(() if turning else graph.edge_labels, graph.edge_attributes)
        return cls(_columns(graph.labels, graph.attributes), edges, graph.edges)

    def meet(self, other: "Labels") -> bool:
        return bool(self.nodes.keys() & other.nodes.keys() or self.edges.keys() & other.edges.keys())

    def agreement(self, other: "Labels", mapping: Ints) -> float:
        """The factor for the score of `mapping`: 1 if no paired parts differ."""
        differing = []
        if names := self.nodes.keys() & other.nodes.keys():
            ours, theirs = _rows(self.nodes, names), _rows(other.nodes, names)
            differing += [own != theirs[v] for own, v in zip(ours, mapping.tolist(), strict=True) if v >= 0]
        if names := self.edges.keys() & other.edges.keys():
            by_ends = dict(zip(_keys(other.ends), _rows(other.edges, names), strict=True))
            images = zip(_keys(mapping[self.ends]), _rows(self.edges, names), strict=True)
            differing += [own != by_ends[key] for key, own in images if key in by_ends]
        return 1 - _PENALTY * sum(differing) / (len(differing) or 1)


def _columns(labels: Sequence[Label | None], attributes: Sequence[Attributes]) -> Columns:
    found: Columns = {None: labels} if any(labels) else {}
    if any(attributes) and not _WORDS.isdisjoint(
        map(type, chain.from_iterable(map(dict.values, attributes)))
    ):
        for name in set().union(*attributes):
            if not _WORDS.isdisjoint(map(type, column := [own.get(name) for own in attributes])):
                found[name] = column
    return found


def _rows(columns: Columns, names: set[str | None]) -> list[tuple[object, ...]]:
    return list(zip(*map(columns.__getitem__, names), strict=True))


def _keys(ends: Ints) -> list[tuple[int, int]]:
    return [(u, v) if u < v else (v, u) for u, v in ends.tolist()]
