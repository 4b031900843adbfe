"""Deriving a random graph: always rewrite the nonterminal with the lowest number."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from grx import Directions, Graph, Problem
from grx.values import BLANK, Attributes, Label, numbering_problem
from grx.values.predicates import Attribute, Expression, InEdge
from grx_setpl.rewriting import EdgeData, Rewrite, Symbol
from grx_setpl.tables import Tables

# The steps so far, newest first: the earlier ones, the node, its production, and the size of the form before.
History: TypeAlias = "tuple[History, int, Rewrite, int] | None"


def backwards(history: History) -> Iterator[tuple[int, Rewrite, int]]:
    while history:
        history, node, rewrite, size = history
        yield node, rewrite, size


@dataclass
class DerivedGraph:
    """What a derivation gives. Edges are sorted by their higher node and then by their lower."""

    labels: list[Label] = field(default_factory=list)
    edges: list[tuple[int, int]] = field(default_factory=list)
    edge_labels: list[Label] = field(default_factory=list)
    edge_data: list[EdgeData] = field(default_factory=list)
    sources: dict[int, tuple[Graph, int]] = field(default_factory=dict)  # each node's place in the grammar
    predicates: list[tuple[Expression, Sequence[int]]] = field(default_factory=list)  # each with its nodes

    def note(self, graph: Graph, where: Expression | None, nodes: Sequence[int]) -> None:
        self.sources.update((node, (graph, i)) for i, node in enumerate(nodes))
        self.predicates += [(where, nodes)] if where else []

    def problem(self) -> str:
        """Why this is no IE graph, if it is not."""
        if len(set(self.edges)) < len(self.edges):
            return "two different edges join the same two nodes"
        return problem.message if (problem := self.misnumbered()) else ""

    def misnumbered(self) -> Problem | None:
        return numbering_problem(len(self.labels), np.array(self.edges, np.int64).reshape(-1, 2))

    def attributes(self) -> list[Attributes]:
        """Those of the nodes, then those of the edges."""
        nodes = [graph.attributes[i] for graph, i in self._sources()]
        return nodes + [data.attributes for data in self.edge_data]

    def graph(
        self, directions: Directions | None, labels: Sequence[Label], attributes: Sequence[Any]
    ) -> Graph:
        """The graph with these labels and attributes: those of the nodes, then those of the edges."""
        size, points = len(self.labels), self.points()
        dimensions = len(points[0]) if points else 0
        return Graph(
            points,
            self.edges,
            size=size,
            labels=[None if label == BLANK else label for label in labels[:size]],
            attributes=attributes[:size],
            edge_labels=labels[size:],
            edge_attributes=attributes[size:],
            curves=[curve if curve and len(curve[0]) == dimensions else None for _, curve in self.edge_data],
            directions=directions,
        )

    def points(self) -> list[list[float]] | None:
        """The positions, if the grammar gives one to every node."""
        points: list[list[float]] = [
            [] if graph.points is None else graph.points[i].tolist() for graph, i in self._sources()
        ]
        return points if {len(point) for point in points} in ({2}, {3}) else None

    def _sources(self) -> Iterator[tuple[Graph, int]]:
        return map(self.sources.__getitem__, range(len(self.labels)))


def derive(tables: Tables, choose: Callable[[int, Symbol], Rewrite | None]) -> DerivedGraph | None:
    """Apply what `choose(node, symbol)` gives wherever there is a choice. None gives up."""
    derived, form, node = DerivedGraph(), tables.start(), 0
    if isinstance(start := tables.grammar.start, Graph):
        derived.note(start, None, range(len(start)))
    derived.predicates += [(tables.grammar.where, range(form.size))] if tables.grammar.where else []
    while node < form.size:
        symbol = form.unvisited[node][0]
        if (rewrite := symbol.rewrites[0] if symbol.terminal else choose(node, symbol)) is None:
            return None
        if not rewrite.labels:
            return DerivedGraph()
        if rewrite.production:
            nodes = [node, *range(form.size, form.size + rewrite.growth)]
            derived.note(rewrite.production.right, rewrite.where, nodes)
        final = form.rewrite(node, rewrite)
        derived.labels.append(rewrite.labels[0])
        for (other, pending), data in sorted(final.items(), key=lambda edge: edge[0][0]):
            derived.edges.append((other, node))
            derived.edge_labels.append(pending.label)
            derived.edge_data.append(data)
        node += 1
    return derived


def replay(tables: Tables, history: History) -> DerivedGraph:
    """The graph of a finished history, which may leave out the nodes that had no choice."""
    return derived_by(tables, {node: rewrite for node, rewrite, _ in backwards(history)})


def derived_by(tables: Tables, chosen: dict[int, Rewrite]) -> DerivedGraph:
    """The graph of the productions that are `chosen` for the nodes that have a choice."""
    derived = derive(tables, lambda node, symbol: chosen.get(node, symbol.rewrites[0]))
    assert derived is not None
    return derived


def owner_index(attribute: Attribute, nodes: Sequence[int], entering: Sequence[dict[int, int]]) -> int | None:
    """The index of the node or edge that has `attribute`, if it exists. Edges are counted after the nodes.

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
