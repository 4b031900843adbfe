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
from grx_setpl.inference import predicates
from grx_setpl.inference.aggregation import aggregate, count, shared_directions
from grx_setpl.inference.folding import Choices, fold
from grx_setpl.inference.reduction import Fragment, reduce
from grx_setpl.statistics import pooled_label
from grx_setpl.tables import Tables

_START = Nonterminal("S")


def infer(graphs: Sequence[Graph], smoothing: float, tolerance: float | None, folded: bool) -> Grammar:
    structures = aggregate(graphs)
    if smoothing:
        structures = [_smoothed(graph, smoothing) for graph in structures]
    return _grammar(structures, _Composer(tolerance, verbatim=False), folded)


def transcribe(graphs: Sequence[Graph]) -> Grammar:
    """A grammar that derives exactly these graphs, with their positions, curves and attributes."""
    return _grammar(graphs, _Composer(None, verbatim=True), folded=False)


def _smoothed(graph: Graph, share: float) -> Graph:
    names = graph.directions.names if graph.directions else ()
    neighbours = {name: [name, names[i - 1], names[(i + 1) % len(names)]] for i, name in enumerate(names)}

    @cache
    def blurred(label: Label) -> Label:
        if isinstance(label, Distribution):
            return pooled_label(list(map(blurred, label)), list(label.values()))
        if label not in neighbours:
            return label
        return pooled_label(neighbours[label], [1 - share, share / 2, share / 2])

    return graph.replace(edge_labels=list(map(blurred, graph.edge_labels)))


def _grammar(structures: Sequence[Graph], composer: "_Composer", folded: bool) -> Grammar:
    directions = shared_directions(structures)
    carriers: dict[int, str] = {}
    carrier = partial(_carrier, carriers, directions)
    fragments: list[Fragment] = []
    weights: list[float] = []
    roots = []
    for graph in filter(len, structures):
        roots.append(len(fragments))
        fragments += reduce(graph, carrier, len(fragments), geometry=composer.verbatim)
        weights += [count(graph)] * len(graph)
    if folded and roots:
        choices = fold(fragments, weights, roots, set(carriers.values()))
    else:
        choices = {i: [(weights[i], fragment)] for i, fragment in enumerate(fragments)}
        choices[0] = [choices.pop(root)[0] for root in roots]
    blank = sum(count(graph) for graph in structures if not graph)
    productions = _productions(_deduplicated(choices), blank, composer)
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


def _deduplicated(choices: Choices) -> Choices:
    """Nonterminals with identical productions become one. The start symbol is 0."""
    same: dict[int, int] = {}
    first: dict[object, int] = {}

    def renamed(symbol: int) -> list[tuple[float, Fragment]]:
        return [
            (w, p._replace(children=tuple(same.get(c, c) for c in p.children))) for w, p in choices[symbol]
        ]

    for symbol in sorted(choices.keys() - {0}, reverse=True):
        total = sum(weight for weight, _ in choices[symbol])
        same[symbol] = first.setdefault(tuple((weight / total, p) for weight, p in renamed(symbol)), symbol)
    return {symbol: renamed(symbol) for symbol in (0, *first.values())}


def _productions(choices: Choices, blank: float, composer: "_Composer") -> list[Production]:
    """Those of the start symbol, then those of A1, A2, ... in the order of their first use."""
    names = {(0, 0): _START}
    agenda, productions = [(0, 0)], []
    for symbol in agenda:
        total = sum(weight for weight, _ in choices[symbol[0]]) + (blank if symbol == (0, 0) else 0)
        for weight, fragment in choices[symbol[0]]:
            children = _distinct_children(fragment)
            for child in children:
                if child not in names:
                    names[child] = Nonterminal(f"A{len(names)}")
                    agenda.append(child)
            labels = [names[child] for child in children]
            productions.append(composer.production(names[symbol], weight / total, fragment, labels))
        if blank and symbol == (0, 0):
            productions.append(Production(_START, Graph(), blank / total))
    return productions


def _distinct_children(fragment: Fragment) -> list[tuple[int, int]]:
    """Each child's nonterminal and which copy of it: a child that a rule names needs a name of its own."""
    named = {place for _, place, _ in fragment.images}
    unnamed = {child for place, child in enumerate(fragment.children, 1) if place not in named}
    copies: Counter[int] = Counter(unnamed)
    children = []
    for place, child in enumerate(fragment.children, 1):
        children.append((child, copies[child] if place in named else 0))
        copies[child] += place in named
    return children


@dataclass(frozen=True)
class _Composer:
    """Turns fragments into productions, with attributes and predicates as the options ask."""

    tolerance: float | None
    verbatim: bool

    def production(
        self, left: Nonterminal, chance: float, fragment: Fragment, children: list[Nonterminal]
    ) -> Production:
        """ComposeProduction."""
        root, labels = fragment.root, [fragment.root.label, *children]
        edges = [edge for _, _, edge in fragment.edges]
        right = Graph.unchecked(  # its parts are those of valid graphs
            len(labels),
            np.array([edge[:2] for edge in fragment.edges], np.int64).reshape(-1, 2),
            points=frozen(np.array(root.polyline)) if root.polyline else None,
            labels=(None if root.label == BLANK else as_label(root.label), *children),
            attributes=(self.stored(root.attributes), *[NO_ATTRIBUTES] * len(children)),
            edge_labels=tuple([as_label(edge.label) for edge in edges]),
            edge_attributes=tuple([self.stored(edge.attributes) for edge in edges]),
            curves=tuple([frozen(np.array(edge.polyline)) if edge.polyline else None for edge in edges]),
        )
        images = defaultdict(list)
        for carrier, node, (label, attributes, curve) in fragment.images:
            side: Side = "in" if node else "out"
            images[carrier].append(Image(labels[node], None, label, side, self.stored(attributes), curve))
        rules = [Rule(carrier, "out", tuple(found)) for carrier, found in images.items()]
        keep: tuple[Side, ...] = () if left == _START else ("in", "out")
        return Production(left, right, chance, rules, keep, self.where(fragment))

    def stored(self, attributes: Attributes) -> Attributes:
        return attributes if self.verbatim or not attributes else as_attributes(predicates.stored(attributes))

    def where(self, fragment: Fragment) -> Expression | None:
        """An edge from a first parent is tested there, and any other at its target."""
        if self.tolerance is None:
            return None
        owners: list[tuple[Attributes, int | tuple[int, int] | InEdge]] = [(fragment.root.attributes, 1)]
        owners += [(edge.attributes, (1, v + 1)) for u, v, edge in fragment.edges if not u]
        owners += [(attributes, InEdge(rank)) for rank, attributes in enumerate(fragment.entering, 2)]
        parts = [part for owner in owners for part in predicates.conditions(*owner, self.tolerance)]
        return joined("and", parts) if parts else None
