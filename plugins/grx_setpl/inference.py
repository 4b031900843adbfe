"""Grammatical inference (section III): aggregate the examples, reduce each structure, and merge the results.

Each structure is one production of the start symbol and weighs its share of the examples. Only nonterminals
with identical productions are shared, so merging changes neither the language nor its probabilities.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from grx import Directions, Distribution, Grammar, Graph, Image, Nonterminal, Production, Rule
from grx.values import BLANK, NO_ATTRIBUTES, Attributes, Label, Side, as_attributes, as_label, frozen
from grx.values.predicates import Expression, InEdge, joined
from grx_setpl import tolerance
from grx_setpl.aggregation import aggregate, count, shared_directions
from grx_setpl.folding import Choices, fold
from grx_setpl.reduction import Piece, reduce
from grx_setpl.statistics import pooled_label
from grx_setpl.tables import Tables

_START = Nonterminal("S")


def infer(graphs: Sequence[Graph], smoothing: float, tolerance: float | None, folded: bool) -> Grammar:
    structures = aggregate(graphs)
    if smoothing:
        structures = [_smoothed(graph, smoothing) for graph in structures]
    return _grammar(structures, _Style(tolerance, verbatim=False), folded)


def transcribe(graphs: Sequence[Graph]) -> Grammar:
    """A grammar that derives exactly these graphs, with their positions, curves and attributes."""
    return _grammar(graphs, _Style(None, verbatim=True), folded=False)


def _smoothed(graph: Graph, share: float) -> Graph:
    names = graph.directions.names if graph.directions else ()
    neighbours = {name: [name, names[i - 1], names[(i + 1) % len(names)]] for i, name in enumerate(names)}

    @cache
    def blurred(label: Label) -> Label:
        if isinstance(label, Distribution):
            return pooled_label(list(map(blurred, label)), list(label.values()))
        return (
            pooled_label(neighbours[label], [1 - share, share / 2, share / 2])
            if label in neighbours
            else label
        )

    return graph.replace(edge_labels=list(map(blurred, graph.edge_labels)))


def _grammar(structures: Sequence[Graph], style: "_Style", folded: bool) -> Grammar:
    directions = shared_directions(structures)
    carriers: dict[int, str] = {}
    carrier = partial(_carrier, carriers, directions)
    pieces: list[Piece] = []
    weights: list[float] = []
    roots = []
    for graph in filter(len, structures):
        roots.append(len(pieces))
        pieces += reduce(graph, carrier, len(pieces), geometry=style.verbatim)
        weights += [count(graph)] * len(graph)
    if folded and roots:
        choices = fold(pieces, weights, roots, set(carriers.values()))
    else:
        choices = {i: [(weights[i], piece)] for i, piece in enumerate(pieces)}
        choices[0] = [choices.pop(root)[0] for root in roots]
    blank = sum(count(graph) for graph in structures if not graph)
    productions = _productions(_shared(choices), blank, style)
    start: Graph | Nonterminal = _START
    where = None
    if sum(production.left == _START for production in productions) == 1:  # NCTL(1) is the axiom
        start, where, productions = productions[0].right, productions[0].where, productions[1:]
    grammar = Grammar(start, productions, directions=directions, carriers=carriers.values(), where=where)
    if folded or len(structures) > 1:
        k = max((lookahead.least_k for lookahead in Tables(grammar).lookaheads.values()), default=1)
        return grammar.replace(k=k) if k > 1 else grammar
    return grammar


def _carrier(named: dict[int, str], directions: Directions, rank: int) -> str:
    if rank not in named:
        named[rank] = f"c{rank}"
        while named[rank] in directions.order:
            named[rank] += "_"
    return named[rank]


def _shared(choices: Choices) -> Choices:
    """Nonterminals with identical productions become one. The start symbol is 0."""
    same: dict[int, int] = {}
    first: dict[object, int] = {}

    def renamed(symbol: int) -> list[tuple[float, Piece]]:
        return [
            (w, p._replace(children=tuple(same.get(c, c) for c in p.children))) for w, p in choices[symbol]
        ]

    for symbol in sorted(choices.keys() - {0}, reverse=True):
        total = sum(weight for weight, _ in choices[symbol])
        same[symbol] = first.setdefault(tuple((weight / total, p) for weight, p in renamed(symbol)), symbol)
    return {symbol: renamed(symbol) for symbol in (0, *first.values())}


def _productions(choices: Choices, blank: float, style: "_Style") -> list[Production]:
    """Those of the start symbol, then those of A1, A2, ... in the order of their first use."""
    names = {(0, 0): _START}
    agenda, productions = [(0, 0)], []
    for symbol in agenda:
        total = sum(weight for weight, _ in choices[symbol[0]]) + (blank if symbol == (0, 0) else 0)
        for weight, piece in choices[symbol[0]]:
            children = _told_apart(piece)
            for child in children:
                if child not in names:
                    names[child] = Nonterminal(f"A{len(names)}")
                    agenda.append(child)
            productions.append(
                style.production(names[symbol], weight / total, piece, [names[c] for c in children])
            )
        if blank and symbol == (0, 0):
            productions.append(Production(_START, Graph(), blank / total))
    return productions


def _told_apart(piece: Piece) -> list[tuple[int, int]]:
    """Each child's nonterminal and which copy of it: a child that a rule names needs a name of its own."""
    named = {place for _, place, _ in piece.images}
    unnamed = {child for place, child in enumerate(piece.children, 1) if place not in named}
    copies: Counter[int] = Counter(unnamed)
    children = []
    for place, child in enumerate(piece.children, 1):
        children.append((child, copies[child] if place in named else 0))
        copies[child] += place in named
    return children


@dataclass(frozen=True)
class _Style:
    """What a production says of attributes."""

    tolerance: float | None
    verbatim: bool

    def production(
        self, left: Nonterminal, chance: float, piece: Piece, children: list[Nonterminal]
    ) -> Production:
        """ComposeProduction."""
        root, labels = piece.root, [piece.root.label, *children]
        edges = [edge for _, _, edge in piece.edges]
        right = Graph.unchecked(  # its parts are those of valid graphs
            len(labels),
            np.array([edge[:2] for edge in piece.edges], np.int64).reshape(-1, 2),
            points=frozen(np.array(root.course)) if root.course else None,
            labels=(None if root.label == BLANK else as_label(root.label), *children),
            attributes=(self.stored(root.attributes), *[NO_ATTRIBUTES] * len(children)),
            edge_labels=tuple([as_label(edge.label) for edge in edges]),
            edge_attributes=tuple([self.stored(edge.attributes) for edge in edges]),
            curves=tuple([frozen(np.array(edge.course)) if edge.course else None for edge in edges]),
        )
        images = defaultdict(list)
        for carrier, node, (label, attributes, curve) in piece.images:
            side: Side = "in" if node else "out"
            images[carrier].append(Image(labels[node], None, label, side, self.stored(attributes), curve))
        rules = [Rule(carrier, "out", tuple(found)) for carrier, found in images.items()]
        keep: tuple[Side, ...] = () if left == _START else ("in", "out")
        return Production(left, right, chance, rules, keep, self.where(piece))

    def stored(self, attributes: Attributes) -> Attributes:
        return attributes if self.verbatim or not attributes else as_attributes(tolerance.stored(attributes))

    def where(self, piece: Piece) -> Expression | None:
        """An edge from a first parent is tested there, and any other at its target."""
        if self.tolerance is None:
            return None
        owners: list[tuple[Attributes, int | tuple[int, int] | InEdge]] = [(piece.root.attributes, 1)]
        owners += [(edge.attributes, (1, v + 1)) for u, v, edge in piece.edges if not u]
        owners += [(attributes, InEdge(rank)) for rank, attributes in enumerate(piece.entering, 2)]
        parts = [part for owner in owners for part in tolerance.conditions(*owner, self.tolerance)]
        return joined("and", parts) if parts else None
