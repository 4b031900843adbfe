"""Best-first enumeration of a language up to a size, the likeliest graph first.

One queue holds unfinished derivations, and the next outcomes of finished ones, by probability. Where every
graph has one derivation, that is the order wanted. Otherwise the parser sums a graph's derivations, and the
graph is held back until nothing in the queue could add up to more.
"""

import heapq
import math
from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple, TypeAlias

import numpy as np

from grx import Graph, GrxError
from grx.values import Label
from grx_setpl.derivation import DerivedGraph, History, replay
from grx_setpl.generation.attributes import satisfy
from grx_setpl.labels import log_probs
from grx_setpl.parsing.parser import Parser
from grx_setpl.rewriting import Adjacency, Form
from grx_setpl.statistics import measured
from grx_setpl.tables import Tables

Changes: TypeAlias = "tuple[Changes, int, int] | None"  # earlier ones, a label, and the rank of its outcome


class _Unfinished(NamedTuple):
    form: Form
    node: int
    min_size: float  # the size of the smallest graph that it can give
    history: History
    parent: int  # the first parent of the last node


class _Outcome(NamedTuple):
    derived: DerivedGraph
    ranked: list[list[tuple[str, float]]]  # the outcomes of each label, the likeliest first
    changes: Changes  # from the likeliest outcome of all


class Enumeration:
    def __init__(self, tables: Tables, max_nodes: int, limit: int) -> None:
        self.tables, self.max_nodes, self.limit, self.steps = tables, max_nodes, limit, limit
        self.queue: list[tuple[float, int, _Unfinished | _Outcome]] = []
        self.order = count()
        self.unfinished = 0
        if (min_size := tables.min_yield(tables.axiom)) <= max_nodes:
            self.push(0.0, _Unfinished(tables.start(), 0, min_size, None, -1))

    def random_graphs(self) -> Iterator[tuple[Graph, float]]:
        """The graph of each derivation, as the grammar has it."""
        directions = self.tables.grammar.directions
        while self.queue:
            weight, item = self.pop()
            derived = self.advance(weight, item) if isinstance(item, _Unfinished) else None
            if derived and all(
                log_probs(label).keys() <= directions.order.keys() for label in set(derived.edge_labels)
            ):
                labels = derived.labels + derived.edge_labels
                yield derived.graph(directions, labels, derived.attributes()), weight

    def outcomes(self) -> Iterator[tuple[Graph, float]]:
        """Each graph once, with its probability summed over derivations and predicates ignored."""
        ambiguous = not all(lookahead.decides for lookahead in self.tables.lookaheads.values())
        held: list[tuple[float, int, Graph]] = []
        seen: set[object] = set()
        structures: Counter[object] = Counter()
        ambiguity = 0  # the most derivations that have given one structure
        while self.queue:
            weight, item = self.pop()
            if isinstance(item, _Outcome):
                labels = self.next_outcomes(weight, item)
                if (key := (tuple(labels), tuple(item.derived.edges))) not in seen:
                    seen.update([key] if ambiguous else [])
                    graph = self.graph(item.derived, labels)
                    if ambiguous:
                        parser = Parser(self.tables, graph, self.limit, predicates=False)
                        weight = parser.run().log_probability
                    heapq.heappush(held, (-weight, next(self.order), graph))
            elif derived := self.advance(weight, item):
                structures[structure := tuple(derived.edges)] += 1
                ambiguity = max(ambiguity, structures[structure])
                self.push_likeliest(weight, derived)
            slack = math.log(max(self.unfinished + ambiguity, 1)) if ambiguous else 0.0
            while held and (not self.queue or held[0][0] <= self.queue[0][0] - slack + 1e-12):
                cost, _, graph = heapq.heappop(held)
                yield graph, -cost

    def advance(self, weight: float, item: _Unfinished) -> DerivedGraph | None:
        """Go on to the next choice and queue its alternatives, or to the end and give the graph."""
        form, node, min_size, history, parent = item
        while node < form.size and len((symbol := form.unvisited[node][0]).rewrites) == 1:
            if (next_parent := _first_parent(form.rewrite(node, symbol.rewrites[0]), node, parent)) is None:
                return None
            node, parent = node + 1, next_parent
        if node >= form.size:
            derived = replay(self.tables, history)
            if not derived.problem() and all(map(self.is_edge_label, set(derived.edge_labels))):
                return derived
            self.steps -= form.size  # work that gives no graph must reach the limit in good time
            return None
        others = min_size - self.tables.min_size[symbol]
        for rewrite in symbol.rewrites:
            smallest = others + bool(rewrite.labels) + self.tables.min_yield(rewrite)
            if smallest <= self.max_nodes:
                self.steps -= len(form.unvisited)
                after = form.copy()
                if (next_parent := _first_parent(after.rewrite(node, rewrite), node, parent)) is not None:
                    longer = history, node, rewrite, form.size
                    self.push(
                        weight + rewrite.weight, _Unfinished(after, node + 1, smallest, longer, next_parent)
                    )
        return None

    def is_edge_label(self, label: Label) -> bool:
        """Whether it has an outcome that is no carrier."""
        return not log_probs(label).keys().isdisjoint(self.tables.grammar.directions.order)

    def push_likeliest(self, weight: float, derived: DerivedGraph) -> None:
        """Queue the likeliest outcome of a derivation, among those with no carrier."""
        known = self.tables.grammar.directions.order
        weights = [log_probs(label) for label in derived.labels]
        weights += [
            {o: w for o, w in log_probs(label).items() if o in known} for label in derived.edge_labels
        ]
        ranked = [sorted(outcomes.items(), key=lambda outcome: -outcome[1]) for outcomes in weights]
        self.push(weight + math.fsum(outcomes[0][1] for outcomes in ranked), _Outcome(derived, ranked, None))

    def next_outcomes(self, weight: float, item: _Outcome) -> list[str]:
        """The labels of an outcome. Queues each that differs by one rank, at its last change or later."""
        ranks, changes = [0] * len(item.ranked), item.changes
        while changes:
            changes, place, rank = changes
            ranks[place] = max(ranks[place], rank)
        self.steps -= len(ranks)
        for place in range(item.changes[1] if item.changes else 0, len(ranks)):
            outcomes, rank = item.ranked[place], ranks[place]
            if rank + 1 < len(outcomes):
                change = outcomes[rank + 1][1] - outcomes[rank][1]
                self.push(weight + change, item._replace(changes=(item.changes, place, rank + 1)))
        return [outcomes[rank][0] for outcomes, rank in zip(item.ranked, ranks, strict=True)]

    def graph(self, derived: DerivedGraph, labels: list[str]) -> Graph:
        """Attributes have their means, or where these fail a predicate, values that pass if any are found."""
        values = [{name: part[name] for name in measured(part)} for part in derived.attributes()]
        if derived.predicates:
            satisfy(derived, values, np.random.default_rng(0))
        return derived.graph(self.tables.grammar.directions, labels, values)

    def push(self, weight: float, item: _Unfinished | _Outcome) -> None:
        self.steps -= 1
        self.unfinished += isinstance(item, _Unfinished)
        heapq.heappush(self.queue, (-weight, next(self.order), item))

    def pop(self) -> tuple[float, _Unfinished | _Outcome]:
        if self.steps < 0:
            raise GrxError(
                f"listing the language reached its limit of {self.limit:,} steps; "
                "lower max_nodes= or count=, or raise limit="
            )
        cost, _, item = heapq.heappop(self.queue)
        self.unfinished -= isinstance(item, _Unfinished)
        return -cost, item


def _first_parent(final: Adjacency, node: int, previous: int) -> int | None:
    """That of a node with these edges. None if the numbering is not breadth first, which nothing can mend."""
    parent = min((other for other, _ in final), default=node)
    return parent if not node or previous <= parent < node else None
