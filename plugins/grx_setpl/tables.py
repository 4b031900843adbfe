"""Static analyses of a grammar, each computed once: pending edges, FIRST sets and least derivation sizes."""

import heapq
import math
from collections import defaultdict
from functools import cache, cached_property

from grx import Grammar, Graph
from grx.values import BLANK, node_labels
from grx_setpl.lookahead import FirstSet, Lookahead
from grx_setpl.rewriting import Form, PendingEdge, Rewrite, Symbol, Vocabulary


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
        labels = node_labels(start) if isinstance(start, Graph) else [start]
        self.axiom = Rewrite(vocabulary, [BLANK, *labels])
        self.axiom.edges = self.axiom.edges_of(start, shift=1) if isinstance(start, Graph) else []
        self.symbols = list(vocabulary.symbols.values())

    def start(self) -> Form:
        form = Form(0, {-1: (self.axiom.symbols[0], {})})
        form.rewrite(-1, self.axiom)
        return form

    @cached_property
    def pending_edges(self) -> dict[Symbol, list[PendingEdge]]:
        """The edges that can be pending at each symbol, in some derivation."""
        found: dict[Symbol, dict[PendingEdge, None]] = defaultdict(dict)
        rewrites = self.axiom, *self.rewrites
        stack = [(r.symbols[holder], edge) for r in rewrites for holder, _, edge, _ in r.edges if holder]
        while stack:
            symbol, edge = stack.pop()
            if edge not in found[symbol]:
                found[symbol][edge] = None
                for rewrite in symbol.rewrites:
                    for holder, _, image, _ in rewrite.images[edge]:
                        holder_symbol = rewrite.symbols[holder] if holder >= 0 else edge.neighbour
                        stack += [(holder_symbol, image)] if holder and holder_symbol else []
        return {symbol: list(found[symbol]) for symbol in self.symbols}

    @cached_property
    def first_sets(self) -> dict[Rewrite, FirstSet | None]:
        """The labels of each production's new successors, or None where their number may vary."""
        late_successors = any(  # a node can gain a successor after its own rewriting
            holder > 0
            for symbol, pending_edges in self.pending_edges.items()
            for edge in pending_edges
            if edge.from_terminal and not edge.later
            for rewrite in symbol.rewrites
            for holder, *_ in rewrite.images[edge]
        )
        final_labels = cache(_final_labels)

        def first_set(rewrite: Rewrite) -> FirstSet | None:
            edges = {child: edge for child, other, edge, _ in rewrite.edges if child and not other}
            outcomes = [final_labels(rewrite.symbols[child], edges[child]) for child in sorted(edges)]
            return None if late_successors or None in outcomes else list(filter(None, outcomes))

        return {rewrite: first_set(rewrite) for symbol in self.symbols for rewrite in symbol.rewrites}

    @cached_property
    def lookaheads(self) -> dict[Symbol, Lookahead]:
        """For each nonterminal that has a choice of productions."""
        return {
            symbol: Lookahead([(set(r.log_probs), self.first_sets[r]) for r in symbol.rewrites])
            for symbol in self.symbols
            if len(symbol.rewrites) > 1
        }

    @cached_property
    def min_size(self) -> dict[Symbol, int]:
        """The fewest nodes that each symbol derives, smallest first. One that never ends is missing."""
        owners = [(symbol, rewrite) for symbol in self.symbols for rewrite in symbol.rewrites]
        users: dict[Symbol, list[int]] = defaultdict(list)
        for i, (_, rewrite) in enumerate(owners):
            for child in rewrite.children:
                users[child].append(i)
        missing = [len(rewrite.children) for _, rewrite in owners]
        sizes = [min(len(rewrite.labels), 1) for _, rewrite in owners]
        ready = sorted((sizes[i], i) for i, count in enumerate(missing) if not count)
        min_size: dict[Symbol, int] = {}
        while ready:  # Knuth's generalisation of Dijkstra's algorithm
            size, i = heapq.heappop(ready)
            if (symbol := owners[i][0]) not in min_size:
                min_size[symbol] = size
                for user in users[symbol]:
                    sizes[user] += size
                    missing[user] -= 1
                    if not missing[user]:
                        heapq.heappush(ready, (sizes[user], user))
        return min_size

    def min_yield(self, rewrite: Rewrite) -> float:
        """The fewest nodes that a production's children derive."""
        return sum(self.min_size.get(child, math.inf) for child in rewrite.children)

    @cached_property
    def deterministic(self) -> set[Symbol]:
        """The symbols that have one derivation."""
        deterministic: set[Symbol] = set()
        for symbol in self.min_size:
            if len(symbol.rewrites) == 1 and deterministic.issuperset(symbol.rewrites[0].children):
                deterministic.add(symbol)
        return deterministic

    @cached_property
    def deterministic_starts(self) -> dict[int, int]:
        """The productions of the first node that leave no further choice, as a bit mask for each size."""
        masks: dict[int, int] = defaultdict(int)
        for i, rewrite in enumerate(self.axiom.children[0].rewrites if self.axiom.growth == 1 else ()):
            if rewrite.labels and self.deterministic.issuperset(rewrite.children):
                masks[1 + int(self.min_yield(rewrite))] |= 1 << i
        return dict(masks)

    @cached_property
    def deterministic_mask(self) -> int:
        return sum(self.deterministic_starts.values())


def _final_labels(symbol: Symbol, edge: PendingEdge) -> tuple[set[str], set[str]] | None:
    """The labels that an edge from the root, and its child, can end up with. None if it may be dropped."""
    outcomes = [rewrite.images[edge] for rewrite in symbol.rewrites]
    if not all(outcomes):
        return None
    edge_labels = {outcome for images in outcomes for _, _, new, _ in images for outcome in new.log_probs}
    return edge_labels, {outcome for rewrite in symbol.rewrites for outcome in rewrite.log_probs}
