"""What is worked out once a grammar."""

import heapq
import math
from collections import defaultdict
from functools import cache, cached_property

from grx import Grammar, Graph
from grx.values import BLANK, node_labels
from grx_setpl.lookahead import Lookahead, Outlook
from grx_setpl.rewriting import Form, Rewrite, Symbol, Tie, Vocabulary


class Tables:
    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        named = {i.neighbour for p in grammar.productions for rule in p.rules for i in rule.images}
        vocabulary = Vocabulary(grammar.directions, named)
        self.rewrites = [
            Rewrite(vocabulary, node_labels(production.right), production, index)
            for index, production in enumerate(grammar.productions)
        ]
        for production, rewrite in zip(grammar.productions, self.rewrites, strict=True):
            vocabulary.symbol(production.left).rewrites.append(rewrite)
        start = grammar.start
        self.axiom = Rewrite(
            vocabulary, [BLANK, *(node_labels(start) if isinstance(start, Graph) else [start])]
        )
        self.axiom.edges = self.axiom.edges_of(start, shift=1) if isinstance(start, Graph) else []
        self.symbols = list(vocabulary.symbols.values())
        self.structures: dict[int, list[tuple[list[int], int]]] = {}  # filled by `structures.py`

    def start(self) -> Form:
        form = Form(0, {-1: (self.axiom.symbols[0], {})})
        form.rewrite(-1, self.axiom)
        return form

    @cached_property
    def ties(self) -> dict[Symbol, list[Tie]]:
        """The edges that can wait at each symbol, in some derivation."""
        found: dict[Symbol, dict[Tie, None]] = defaultdict(dict)
        rewrites = self.axiom, *self.rewrites
        stack = [(r.symbols[holder], tie) for r in rewrites for holder, _, tie, _ in r.edges if holder]
        while stack:
            symbol, tie = stack.pop()
            if tie not in found[symbol]:
                found[symbol][tie] = None
                for rewrite in symbol.rewrites:
                    for holder, _, image, _ in rewrite.images[tie]:
                        waits_at = rewrite.symbols[holder] if holder >= 0 else tie.neighbour
                        stack += [(waits_at, image)] if holder and waits_at else []
        return {symbol: list(found[symbol]) for symbol in self.symbols}

    @cached_property
    def outlooks(self) -> dict[Rewrite, Outlook | None]:
        """The root's new successors, for each production that leaves no doubt of them."""
        adopts = any(  # a node can gain a successor after its own rewriting
            holder > 0
            for symbol, ties in self.ties.items()
            for tie in ties
            if tie.from_terminal and not tie.later
            for rewrite in symbol.rewrites
            for holder, *_ in rewrite.images[tie]
        )
        fate = cache(_fate)

        def outlook(rewrite: Rewrite) -> Outlook | None:
            ties = {child: tie for child, other, tie, _ in rewrite.edges if child and not other}
            fates = [fate(rewrite.symbols[child], ties[child]) for child in sorted(ties)]
            return None if adopts or None in fates else list(filter(None, fates))

        return {rewrite: outlook(rewrite) for symbol in self.symbols for rewrite in symbol.rewrites}

    @cached_property
    def lookaheads(self) -> dict[Symbol, Lookahead]:
        """For each nonterminal that has a choice of productions."""
        return {
            symbol: Lookahead([(set(r.chances), self.outlooks[r]) for r in symbol.rewrites])
            for symbol in self.symbols
            if len(symbol.rewrites) > 1
        }

    @cached_property
    def least(self) -> dict[Symbol, int]:
        """The fewest nodes that each symbol derives, smallest first. One that never ends is missing."""
        owners = [(symbol, rewrite) for symbol in self.symbols for rewrite in symbol.rewrites]
        users: dict[Symbol, list[int]] = defaultdict(list)
        for i, (_, rewrite) in enumerate(owners):
            for child in rewrite.children:
                users[child].append(i)
        missing = [len(rewrite.children) for _, rewrite in owners]
        sizes = [min(len(rewrite.labels), 1) for _, rewrite in owners]
        ready = sorted((sizes[i], i) for i, count in enumerate(missing) if not count)
        least: dict[Symbol, int] = {}
        while ready:  # Knuth's generalisation of Dijkstra's algorithm
            size, i = heapq.heappop(ready)
            if (symbol := owners[i][0]) not in least:
                least[symbol] = size
                for user in users[symbol]:
                    sizes[user] += size
                    missing[user] -= 1
                    if not missing[user]:
                        heapq.heappush(ready, (sizes[user], user))
        return least

    def least_below(self, rewrite: Rewrite) -> float:
        """The fewest nodes that a production's children derive."""
        least = self.least
        return (
            sum(least[c] for c in rewrite.children) if all(c in least for c in rewrite.children) else math.inf
        )

    @cached_property
    def settled(self) -> set[Symbol]:
        """The symbols that have one derivation."""
        settled: set[Symbol] = set()
        for symbol in self.least:
            if len(symbol.rewrites) == 1 and settled.issuperset(symbol.rewrites[0].children):
                settled.add(symbol)
        return settled

    @cached_property
    def forced(self) -> dict[int, int]:
        """The productions of the first node that leave no further choice, as a bit mask for each size."""
        masks: dict[int, int] = defaultdict(int)
        for i, rewrite in enumerate(self.axiom.children[0].rewrites if self.axiom.growth == 1 else ()):
            if rewrite.labels and self.settled.issuperset(rewrite.children):
                masks[1 + int(self.least_below(rewrite))] |= 1 << i
        return dict(masks)

    @cached_property
    def all_forced(self) -> int:
        return sum(self.forced.values())


def _fate(symbol: Symbol, tie: Tie) -> tuple[set[str], set[str]] | None:
    """The labels that an edge from the root and its child can come to have, if the edge must last."""
    fates = [rewrite.images[tie] for rewrite in symbol.rewrites]
    if not all(fates):
        return None
    edge_labels = {outcome for images in fates for _, _, new, _ in images for outcome in new.chances}
    return edge_labels, {outcome for rewrite in symbol.rewrites for outcome in rewrite.chances}
