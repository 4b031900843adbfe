"""One step of an edNLC derivation, which the parser, the sampler and the checks all share.

Nodes are visited in the order of their numbers. A sentential form holds only the unvisited nodes. Each edge
is stored as a pending edge at one of its ends: at the first nonterminal, or at the higher of two terminals.
So a node holds all the edges that rewriting it needs, and a step takes time in proportion to them.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from grx import Directions, Graph, Image, Nonterminal, Production
from grx.values import NO_ATTRIBUTES, Attributes, Label, Side
from grx_setpl.labels import log_probs

Polyline: TypeAlias = tuple[tuple[float, ...], ...]

_NEIGHBOUR = -1  # in a `NewEdge`, the far end of the edge that is being embedded


@dataclass(eq=False, slots=True)
class Symbol:
    """A node label. A terminal has one `Rewrite` too, which changes nothing."""

    label: Label
    terminal: bool
    rewrites: "list[Rewrite]" = field(default_factory=list)


@dataclass(frozen=True, eq=False, slots=True)
class PendingEdge:
    """An edge as seen from the node that holds it, with all that an embedding rule can test. Interned."""

    label: Label
    side: Side
    neighbour: Symbol | None  # None for a terminal that no rule names
    later: bool  # whether the neighbour has the higher number
    log_probs: dict[str, float]

    @property
    def from_terminal(self) -> bool:
        return self.neighbour is None or self.neighbour.terminal


class EdgeData(NamedTuple):
    """What an edge carries besides its label. The curve runs from the lower node to the higher."""

    attributes: Attributes = NO_ATTRIBUTES
    curve: Polyline = ()


NO_DATA = EdgeData()

# An edge that a step makes: the node that holds it, its other end, the pending edge, and its data or None to
# inherit that of the embedded edge. The root is 0, and the children count from 1.
NewEdge: TypeAlias = tuple[int, int, PendingEdge, EdgeData | None]
Adjacency: TypeAlias = dict[tuple[int, PendingEdge], EdgeData]  # equal edges to one neighbour are one edge


class _Memo(dict[PendingEdge, list[NewEdge]]):
    """A cache that is far lighter than that of functools, as every production has one."""

    __slots__ = ("build",)

    def __init__(self, build: Callable[[PendingEdge], list[NewEdge]]) -> None:
        self.build = build

    def __missing__(self, edge: PendingEdge) -> list[NewEdge]:
        return self.setdefault(edge, self.build(edge))


class Vocabulary:
    """The symbols and pending edges of one grammar."""

    def __init__(self, directions: Directions, named: set[Label | None]) -> None:
        self.directions, self.named = directions, named
        self.symbols: dict[Label, Symbol] = {}
        self._interned: dict[tuple[object, ...], PendingEdge] = {}

    def symbol(self, label: Label) -> Symbol:
        if label not in self.symbols:
            symbol = self.symbols[label] = Symbol(label, not isinstance(label, Nonterminal))
            symbol.rewrites += [Rewrite(self, [label])] if symbol.terminal else []
        return self.symbols[label]

    def new_edge(
        self,
        low: tuple[int, Symbol | None],
        high: tuple[int, Symbol | None],
        label: Label,
        rising: bool,
        data: EdgeData | None,
    ) -> NewEdge:
        """The edge between two nodes, each with its symbol, assigned to the end that holds it."""
        early = low[1] is not None and not low[1].terminal
        (holder, symbol), (other, neighbour) = (low, high) if early else (high, low)
        if neighbour and neighbour.terminal and neighbour.label not in self.named:
            neighbour = None
        if not early and (symbol is None or symbol.terminal):  # final, so it takes the form of an IE edge
            label, rising, neighbour = label if rising else self._inverse(label), True, None
        side: Side = "out" if rising == early else "in"
        if (key := (label, side, neighbour, early)) not in self._interned:
            self._interned.setdefault(key, PendingEdge(*key, log_probs(label)))
        return holder, other, self._interned[key], data

    def _inverse(self, label: Label) -> Label:
        """A carrier has no inverse, and no place in a finished graph either way."""
        known = log_probs(label).keys() <= self.directions.inverses.keys()
        return self.directions.inverse(label) if known else label


class Rewrite:
    """A production, ready to apply. The start graph is one whose root is not a node."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        labels: list[Label],
        production: Production | None = None,
        index: int = -1,
    ) -> None:
        self.vocabulary, self.production, self.index = vocabulary, production, index
        self.probability = production.probability if production else 1.0
        self.weight = math.log(self.probability)
        self.left = production.left.name if production else ""
        self.where = production.where if production else None
        self.labels = labels
        self.log_probs = log_probs(labels[0]) if labels else {}
        self.symbols = [vocabulary.symbol(label) for label in labels]
        self.children = self.symbols[1:]
        self.growth = len(self.children)
        self.edges = self.edges_of(production.right) if production else []
        self.images = _Memo(self._embed)

    def edges_of(self, graph: Graph, shift: int = 0) -> list[NewEdge]:
        edges = []
        parts = zip(graph.edges.tolist(), graph.edge_labels, graph.edge_attributes, graph.curves, strict=True)
        for (u, v), label, attributes, curve in parts:
            assert label is not None
            polyline = () if curve is None else tuple(map(tuple, curve.tolist()))
            low, high = ((node + shift, self.symbols[node + shift]) for node in sorted((u, v)))
            data = EdgeData(attributes, polyline if u <= v else polyline[::-1])
            edges.append(self.vocabulary.new_edge(low, high, label, u <= v, data))
        return edges

    def _embed(self, edge: PendingEdge) -> list[NewEdge]:
        """What the embedding transformation makes of an edge of the rewritten node."""
        if self.production is None:
            return [(0, _NEIGHBOUR, edge, None)]
        neighbour = edge.neighbour and edge.neighbour.label
        rules = [r for r in self.production.rules if r.side == edge.side and r.label in (None, edge.label)]
        images = [image for rule in rules for image in rule.images if image.neighbour in (None, neighbour)]
        if not images and edge.side in self.production.keep and all(rule.images for rule in rules):
            return [self._joined(0, edge, edge.label, edge.side, None)]
        return [
            self._image(node, edge, image)
            for image in images
            for node, label in enumerate(self.labels)
            if image.node in (None, label)
        ]

    def _image(self, node: int, edge: PendingEdge, image: Image) -> NewEdge:
        rising = (image.side == "out") == (node == 0 and edge.later)
        own = EdgeData(image.attributes, image.curve if rising else image.curve[::-1])
        label = edge.label if image.label is None else image.label
        return self._joined(node, edge, label, image.side, own if any(own) else None)

    def _joined(
        self, node: int, edge: PendingEdge, label: Label, side: Side, data: EdgeData | None
    ) -> NewEdge:
        new, old = (node, self.symbols[node]), (_NEIGHBOUR, edge.neighbour)
        if node == 0 and edge.later:
            return self.vocabulary.new_edge(new, old, label, side == "out", data)
        return self.vocabulary.new_edge(old, new, label, side == "in", data)


@dataclass(slots=True)
class Form:
    """A sentential form: its size, and the nodes still to be visited, each with its pending edges."""

    size: int
    unvisited: dict[int, tuple[Symbol, Adjacency]]

    def rewrite(self, node: int, rewrite: Rewrite) -> Adjacency:
        """Apply a production to the first unvisited node, and give its edges from lower nodes, now final."""
        unvisited = self.unvisited
        embedded = unvisited.pop(node)[1]
        final: Adjacency = {}
        numbers, places = [node], [final]
        for symbol in rewrite.children:
            numbers.append(self.size)
            edges: Adjacency = {}
            places.append(edges)
            unvisited[self.size] = symbol, edges
            self.size += 1
        for holder, other, edge, data in rewrite.edges:
            places[holder][numbers[other], edge] = data or NO_DATA
        for (neighbour, old), inherited in embedded.items():
            for holder, other, edge, data in rewrite.images[old]:
                if holder == _NEIGHBOUR:
                    unvisited[neighbour][1][numbers[other], edge] = data or inherited
                else:
                    places[holder][neighbour, edge] = data or inherited
        return final

    def copy(self) -> "Form":
        unvisited = {node: (symbol, edges.copy()) for node, (symbol, edges) in self.unvisited.items()}
        return Form(self.size, unvisited)

    def fingerprint(self) -> tuple[int, Symbol | None]:
        """A cheap value that is equal whenever `key` is."""
        last = self.unvisited.get(self.size - 1)
        return self.size, last[0] if last else None

    def key(self) -> tuple[object, ...]:
        """Equal for forms from which the same derivations continue."""
        return tuple((symbol, frozenset(edges)) for symbol, edges in self.unvisited.values())
