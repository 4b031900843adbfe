"""One step of an edNLC derivation, which the parser, the sampler and the checks all share.

Nodes are visited in the order of their numbers. A sentential form holds only the nodes still to be visited,
and each edge waits at one of its ends: at the first nonterminal, or at the higher of two terminals. So every
edge of a node is at hand when its turn comes, and a step costs no more than the edges that it touches.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from grx import Directions, Distribution, Graph, Image, Nonterminal, Production
from grx.values import NO_ATTRIBUTES, Attributes, Label, Side

Course: TypeAlias = tuple[tuple[float, ...], ...]

_NEIGHBOUR = -1  # in an `Edge`, the far end of the edge that is being embedded


def log_chances(label: Label) -> dict[str, float]:
    if isinstance(label, Distribution):
        return {outcome: math.log(chance) for outcome, chance in label.items()}
    return {str(label): 0.0}


@dataclass(eq=False, slots=True)
class Symbol:
    """A node label. A terminal has one `Rewrite` too, which changes nothing."""

    label: Label
    terminal: bool
    rewrites: "list[Rewrite]" = field(default_factory=list)


@dataclass(frozen=True, eq=False, slots=True)
class Tie:
    """An edge as seen from the node at which it waits: all that a rule can ask. Ties are interned."""

    label: Label
    side: Side
    neighbour: Symbol | None  # None for a terminal that no rule names
    later: bool  # whether the neighbour has the higher number
    chances: dict[str, float]

    @property
    def from_terminal(self) -> bool:
        return self.neighbour is None or self.neighbour.terminal


class Detail(NamedTuple):
    """What an edge carries besides its label. The curve runs from the lower node to the higher."""

    attributes: Attributes = NO_ATTRIBUTES
    curve: Course = ()


PLAIN = Detail()

# An edge that a step makes: the node at which it waits, its other end, its tie, and its detail or None to
# inherit that. The root is 0, and the children count from 1.
Edge: TypeAlias = tuple[int, int, Tie, Detail | None]
Waiting: TypeAlias = dict[tuple[int, Tie], Detail]  # equal edges to one neighbour are one edge


class _Memo(dict[Tie, list[Edge]]):
    """A cache that is far lighter than that of functools, as every production has one."""

    __slots__ = ("build",)

    def __init__(self, build: Callable[[Tie], list[Edge]]) -> None:
        self.build = build

    def __missing__(self, tie: Tie) -> list[Edge]:
        return self.setdefault(tie, self.build(tie))


class Vocabulary:
    """The symbols and ties of one grammar."""

    def __init__(self, directions: Directions, named: set[Label | None]) -> None:
        self.directions, self.named = directions, named
        self.symbols: dict[Label, Symbol] = {}
        self._ties: dict[tuple[object, ...], Tie] = {}

    def symbol(self, label: Label) -> Symbol:
        if label not in self.symbols:
            symbol = self.symbols[label] = Symbol(label, not isinstance(label, Nonterminal))
            symbol.rewrites += [Rewrite(self, [label])] if symbol.terminal else []
        return self.symbols[label]

    def edge(
        self,
        low: tuple[int, Symbol | None],
        high: tuple[int, Symbol | None],
        label: Label,
        rising: bool,
        detail: Detail | None,
    ) -> Edge:
        """The edge between two nodes, each with its symbol, put at the end where it waits."""
        early = low[1] is not None and not low[1].terminal
        (holder, symbol), (other, neighbour) = (low, high) if early else (high, low)
        if neighbour and neighbour.terminal and neighbour.label not in self.named:
            neighbour = None
        if not early and (symbol is None or symbol.terminal):  # final, so it takes the form of an IE edge
            label, rising, neighbour = label if rising else self._inverse(label), True, None
        side: Side = "out" if rising == early else "in"
        if (key := (label, side, neighbour, early)) not in self._ties:
            self._ties.setdefault(key, Tie(*key, log_chances(label)))
        return holder, other, self._ties[key], detail

    def _inverse(self, label: Label) -> Label:
        """A carrier has no inverse, and no place in a finished graph either way."""
        known = log_chances(label).keys() <= self.directions.inverses.keys()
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
        self.chances = log_chances(labels[0]) if labels else {}
        self.symbols = [vocabulary.symbol(label) for label in labels]
        self.children = self.symbols[1:]
        self.growth = len(self.children)
        self.edges = self.edges_of(production.right) if production else []
        self.images = _Memo(self._embed)

    def edges_of(self, graph: Graph, shift: int = 0) -> list[Edge]:
        edges = []
        parts = zip(graph.edges.tolist(), graph.edge_labels, graph.edge_attributes, graph.curves, strict=True)
        for (u, v), label, attributes, curve in parts:
            assert label is not None
            course = () if curve is None else tuple(map(tuple, curve.tolist()))
            low, high = ((node + shift, self.symbols[node + shift]) for node in sorted((u, v)))
            detail = Detail(attributes, course if u <= v else course[::-1])
            edges.append(self.vocabulary.edge(low, high, label, u <= v, detail))
        return edges

    def _embed(self, tie: Tie) -> list[Edge]:
        """What the embedding transformation makes of an edge of the rewritten node."""
        if self.production is None:
            return [(0, _NEIGHBOUR, tie, None)]
        neighbour = tie.neighbour and tie.neighbour.label
        rules = [r for r in self.production.rules if r.side == tie.side and r.label in (None, tie.label)]
        images = [image for rule in rules for image in rule.images if image.neighbour in (None, neighbour)]
        if not images and tie.side in self.production.keep and all(rule.images for rule in rules):
            return [self._joined(0, tie, tie.label, tie.side, None)]
        return [
            self._image(node, tie, image)
            for image in images
            for node, label in enumerate(self.labels)
            if image.node in (None, label)
        ]

    def _image(self, node: int, tie: Tie, image: Image) -> Edge:
        rising = (image.side == "out") == (node == 0 and tie.later)
        own = Detail(image.attributes, image.curve if rising else image.curve[::-1])
        label = tie.label if image.label is None else image.label
        return self._joined(node, tie, label, image.side, own if any(own) else None)

    def _joined(self, node: int, tie: Tie, label: Label, side: Side, detail: Detail | None) -> Edge:
        new, old = (node, self.symbols[node]), (_NEIGHBOUR, tie.neighbour)
        if node == 0 and tie.later:
            return self.vocabulary.edge(new, old, label, side == "out", detail)
        return self.vocabulary.edge(old, new, label, side == "in", detail)


@dataclass(slots=True)
class Form:
    """A sentential form: its size, and the nodes still to be visited, each with the edges that wait there."""

    size: int
    pending: dict[int, tuple[Symbol, Waiting]]

    def rewrite(self, node: int, rewrite: Rewrite) -> Waiting:
        """Apply a production to the first pending node, and give its edges from lower nodes, now final."""
        pending = self.pending
        waiting = pending.pop(node)[1]
        final: Waiting = {}
        numbers, places = [node], [final]
        for symbol in rewrite.children:
            numbers.append(self.size)
            edges: Waiting = {}
            places.append(edges)
            pending[self.size] = symbol, edges
            self.size += 1
        for holder, other, tie, detail in rewrite.edges:
            places[holder][numbers[other], tie] = detail or PLAIN
        for (neighbour, old), inherited in waiting.items():
            for holder, other, tie, detail in rewrite.images[old]:
                if holder == _NEIGHBOUR:
                    pending[neighbour][1][numbers[other], tie] = detail or inherited
                else:
                    places[holder][neighbour, tie] = detail or inherited
        return final

    def copy(self) -> "Form":
        return Form(
            self.size, {node: (symbol, edges.copy()) for node, (symbol, edges) in self.pending.items()}
        )

    def glance(self) -> tuple[int, Symbol | None]:
        """Equal wherever `key` is, and cheap."""
        last = self.pending.get(self.size - 1)
        return self.size, last[0] if last else None

    def key(self) -> tuple[object, ...]:
        """Equal for forms that have the same futures."""
        return tuple((symbol, frozenset(edges)) for symbol, edges in self.pending.values())
