"""What differing labels take from a score. Text attributes count as labels, and numbers do not."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from grx import Graph, Matcher, option
from grx.values import NO_ATTRIBUTES, Attributes, Ints, Label

_PENALTY = 0.5  # the share of a score that is lost if all paired parts differ

Words = dict[str | None, object]  # a part's label, under None, and its text attributes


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
    """The words of each node and edge, if any has one. Only the names that both graphs use are compared."""

    nodes: list[Words]
    edges: dict[frozenset[int], Words]
    node_names: set[str | None]
    edge_names: set[str | None]

    @classmethod
    def of(cls, graph: Graph) -> "Labels":
        """Labels that only describe the drawing are left out: those of ink, and an IE graph's directions."""
        if "ink" in graph.graph_attributes:
            return cls([], {}, set(), set())
        turning = graph.directions is not None and graph.points is not None
        nodes = _words(graph.labels, graph.attributes)
        edges = _words([None] * len(graph.edges) if turning else graph.edge_labels, graph.edge_attributes)
        by_ends = dict(zip(map(frozenset, graph.edges.tolist()), edges, strict=True)) if edges else {}
        return cls(nodes, by_ends, set().union(*nodes), set().union(*edges))

    def meet(self, other: "Labels") -> bool:
        return bool(self.node_names & other.node_names or self.edge_names & other.edge_names)

    def agreement(self, other: "Labels", mapping: Ints) -> float:
        """The factor for the score of `mapping`: 1 if no paired parts differ."""
        if not self.meet(other):
            return 1.0
        partners, differing = mapping.tolist(), []
        if names := self.node_names & other.node_names:
            differing += [
                _differ(self.nodes[u], other.nodes[v], names) for u, v in enumerate(partners) if v >= 0
            ]
        if names := self.edge_names & other.edge_names:
            for ends, ours in self.edges.items():
                if (theirs := other.edges.get(frozenset([partners[end] for end in ends]))) is not None:
                    differing.append(_differ(ours, theirs, names))
        return 1 - _PENALTY * sum(differing) / (len(differing) or 1)


def _differ(ours: Words, theirs: Words, names: set[str | None]) -> bool:
    return ours != theirs and any(ours.get(name) != theirs.get(name) for name in names)


def _words(labels: Sequence[Label | None], attributes: Sequence[Attributes]) -> list[Words]:
    if not any(labels) and not any(attributes):
        return []
    return [
        {name: value for name, value in (*own.items(), (None, label)) if _is_word(value)}
        for label, own in zip(labels, attributes, strict=True)
    ]


def _is_word(value: object) -> bool:
    return value is not None and type(value) not in (int, float, tuple)
