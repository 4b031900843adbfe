"""The graph that is being parsed, indexed for the parser."""

from collections.abc import Sequence

import numpy as np

from grx import Distribution, Graph
from grx.values import Label, Value, node_labels, parents
from grx.values.predicates import Attribute, Lookup, Undefined
from grx_setpl.derivation import entering_edges, owner_index
from grx_setpl.labels import label_text
from grx_setpl.lookahead import Successors


class InputGraph:
    def __init__(self, graph: Graph) -> None:
        self.original, self.size = graph, len(graph)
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
        graph = self.original

        def value(attribute: Attribute) -> Value:
            if (place := owner_index(attribute, nodes, self.entering)) is None:
                raise Undefined(f"there is no such node or edge to have a {attribute.name}")
            is_node = place < self.size
            found = graph.attributes[place] if is_node else graph.edge_attributes[place - self.size]
            if attribute.name not in found:
                owner = self.name(place) if is_node else f"the edge {self.edge(place - self.size)}"
                raise Undefined(f"{owner} has no attribute {attribute.name!r}")
            return found[attribute.name]

        return value

    def name(self, node: int) -> str:
        """A node by its IE number, and by what the drawing calls it."""
        called = self.original.ids[node] if node < self.size else str(node + 1)
        return f"node {node + 1}" + (f" (called {called})" if called != str(node + 1) else "")

    def edge(self, row: int) -> str:
        return edge_text(*self.edges[row], self.edge_labels[row])


def edge_text(low: int, high: int, label: Label) -> str:
    return f"{low + 1} -{label_text(label)}-> {high + 1}"
