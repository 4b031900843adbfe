"""The graph that is being parsed, arranged for the questions that the parser asks."""

from collections.abc import Sequence

import numpy as np

from grx import Distribution, Graph
from grx.values import Label, Value, node_labels, parents
from grx.values.predicates import Attribute, InEdge, Lookup, Undefined
from grx_setpl.lookahead import Successors
from grx_setpl.rewriting import log_chances


def slot(attribute: Attribute, nodes: Sequence[int], entering: Sequence[dict[int, int]]) -> int | None:
    """The node that has an attribute, or the number of nodes plus the row of its edge, if that exists.

    `nodes` are those of the production, and `entering[v][u]` is the row of the edge from u to v.
    """
    if isinstance(of := attribute.of, int):
        return nodes[of - 1] if nodes[of - 1] < len(entering) else None
    if isinstance(of, InEdge):
        high = nodes[0]
        lower = sorted(low for low in entering[high] if low < high)
        low = lower[of.rank - 1] if of.rank <= len(lower) else -1
    else:
        low, high = sorted(nodes[end - 1] for end in of)
    return len(entering) + entering[high][low] if high < len(entering) and low in entering[high] else None


def entering_edges(size: int, edges: Sequence[Sequence[int]]) -> list[dict[int, int]]:
    entering: list[dict[int, int]] = [{} for _ in range(size)]
    for row, (low, high) in enumerate(edges):
        entering[high][low] = row
    return entering


def best_outcome(expected: dict[str, float], found: Label) -> tuple[float, str] | None:
    """The outcome that the grammar's label and the input's together make likeliest, after its weight."""
    shared = [
        (expected[outcome] + w, outcome) for outcome, w in log_chances(found).items() if outcome in expected
    ]
    return max(shared, default=None)


def agreement(expected: dict[str, float], found: Label) -> float | None:
    """The log-probability of the input's label, or of its best outcome. None if it cannot be."""
    if type(found) is str:
        return expected.get(found)
    best = best_outcome(expected, found)
    return best[0] if best else None


class Subject:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.size = graph, len(graph)
        self.labels = node_labels(graph)
        self.edge_labels: Sequence[Label] = graph.edge_labels  # type: ignore[assignment]  # all are labelled
        self.edges: list[tuple[int, int]] = list(zip(*graph.edges.T.tolist(), strict=True))
        self.entering = entering_edges(self.size, self.edges)
        self.random = Distribution in {*map(type, self.labels), *map(type, self.edge_labels)}
        # The nodes whose first parent is i are those from firsts[i] up to firsts[i + 1].
        parent = parents(self.size, graph.edges)
        self.firsts: list[int] = (np.searchsorted(parent[1:], np.arange(self.size + 1)) + 1).tolist()
        rows = map(dict.__getitem__, self.entering[1:], parent[1:].tolist())
        self.reached = tuple(zip(["", *map(self.edge_labels.__getitem__, rows)], self.labels, strict=False))

    def two_level(self, node: int, size: int) -> Successors:
        """The successors of `node` that are new to a form of `size` nodes: with `node`, its CTL graph."""
        first = self.firsts[node]
        return self.reached[first if first > size else size : self.firsts[node + 1]]

    def lookup(self, nodes: Sequence[int]) -> Lookup:
        """The attributes that the predicate of a production at `nodes` sees."""

        def value(attribute: Attribute) -> Value:
            if (place := slot(attribute, nodes, self.entering)) is None:
                raise Undefined(f"there is no such node or edge to have a {attribute.name}")
            is_node = place < self.size
            found = self.graph.attributes[place] if is_node else self.graph.edge_attributes[place - self.size]
            if attribute.name not in found:
                owner = self.name(place) if is_node else f"the edge {self.edge(place - self.size)}"
                raise Undefined(f"{owner} has no attribute {attribute.name!r}")
            return found[attribute.name]

        return value

    def name(self, node: int) -> str:
        """A node by its IE number, and by what the drawing calls it."""
        called = self.graph.ids[node] if node < self.size else str(node + 1)
        return f"node {node + 1}" + (f" (called {called})" if called != str(node + 1) else "")

    def edge(self, row: int) -> str:
        return edge_text(*self.edges[row], self.edge_labels[row])


def label_text(label: Label) -> str:
    if isinstance(label, Distribution):
        return "{" + ", ".join(f"{outcome}({chance:.3g})" for outcome, chance in label.items()) + "}"
    return str(label)


def edge_text(low: int, high: int, label: Label) -> str:
    return f"{low + 1} -{label_text(label)}-> {high + 1}"
