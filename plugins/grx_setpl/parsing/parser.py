"""The top-down parser (Fig. 8), which visits each node of the input once, in the order of their numbers.

At each node it chooses a production by lookahead, tests its predicate, applies it, and checks contextual
identity: the node's label and its edges from lower nodes, which are then final, must be the input's. Edges
that still end at nonterminals are the potential part. They stay pending, and are checked later.

Where lookahead does not decide, every viable production is followed in lockstep. Threads whose forms become
equal are merged, so that the verdict is exact and the probability is summed over all derivations.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np

from grx import Graph, GrxError, Parse, Step
from grx.values import BLANK, Label
from grx.values.predicates import Expression, Undefined, holds
from grx_setpl.derivation import History, backwards, replay
from grx_setpl.labels import best_outcome, log_likelihood, log_probs
from grx_setpl.parsing import reasons
from grx_setpl.parsing.choice import ALL, BEAM, Choice, Chooser
from grx_setpl.parsing.input_graph import InputGraph
from grx_setpl.parsing.precomputed import Precomputed
from grx_setpl.rewriting import Form, Rewrite
from grx_setpl.tables import Tables

STEPS_PER_ELEMENT = 50  # allowed on top of the limit, for each node, edge and production


@dataclass(eq=False, slots=True)
class Thread:
    """The derivations that agree with the input so far and have led to one form."""

    form: Form
    best: float = 0.0  # the log-probability of the likeliest, whose steps `history` holds
    surplus: float = 0.0  # the log-probability of all of them together, less `best`
    history: History = None

    def merge(self, other: "Thread") -> None:
        if other is not self:
            total = float(np.logaddexp(self.best + self.surplus, other.best + other.surplus))
            if other.best > self.best:
                self.best, self.history = other.best, other.history
            self.surplus = total - self.best


Move: TypeAlias = tuple[Thread, Rewrite, float]  # with the log-probability of the production and its root


class Parser:
    """One parse of one graph."""

    def __init__(self, tables: Tables, graph: Graph, limit: int, *, predicates: bool = True) -> None:
        self.tables, self.graph, self.limit, self.predicates = tables, InputGraph(graph), limit, predicates
        self.choose = tables.grammar.derived(Chooser).choose
        self.precomputed = tables.grammar.derived(Precomputed)
        self.furthest = 0
        self.steps = limit + STEPS_PER_ELEMENT * (len(graph) + len(graph.edges) + len(tables.rewrites))
        self.failures: list[tuple[Thread, Callable[[], reasons.Mismatch]]] = []
        self.diagnosing = False  # lookahead has ruled everything out; parsing goes on only to find the reason

    def run(self) -> Parse:
        graph, first = self.graph, Thread(self.tables.start())
        if not graph.size:
            return self.empty()
        if first.form.size > graph.size:
            self.fail(graph.size, first, reasons.too_small)
            return self.rejected()
        if not self.holds(first, self.tables.grammar.where, range(first.form.size)):  # TestAxiomAP
            return self.rejected()
        threads, node = [first], 0
        while node < graph.size:
            moves = self.moves(threads, node, ALL) if node else self.first_moves(first)
            moves = moves or self.diagnostic_moves(threads, node, ALL)
            if len(moves) == 1:
                if not node:
                    first.form = self.precomputed.start(moves[0][1], graph.size) or first.form
                node = self.follow(*moves[0], node, graph.size)
                threads = [moves[0][0]] if node else []
            else:
                threads, node = self.fork(moves, node), node + 1
            if self.steps < 0:
                raise GrxError(
                    f"the parser reached its limit of {self.limit:,} steps; "
                    "raise limit=, or mend the conflicts that `grx check` shows"
                )
            if not threads:
                return self.rejected()
        return self.accepted(threads[0])  # nothing is pending, so all threads have been merged

    def choice(self, thread: Thread, node: int, among: int) -> Choice:
        form, graph = thread.form, self.graph
        return self.choose(
            form.unvisited[node][0], graph.labels[node], graph.two_level(node, form.size), among
        )

    def moves(self, threads: list[Thread], node: int, among: int) -> list[Move]:
        """Each production that a thread may apply at `node`."""
        moves = []
        for thread in threads:
            if node < thread.form.size:
                for rewrite, weight in self.choice(thread, node, among).fitting:
                    if not rewrite.where or self.applies(thread, rewrite, node):
                        moves.append((thread, rewrite, weight))
        return moves

    def first_moves(self, first: Thread) -> list[Move]:
        if self.tables.deterministic_mask.bit_count() < 2:
            return self.moves([first], 0, ALL)
        moves = self.moves([first], 0, self.precomputed.possible(self.graph))
        return moves or self.diagnostic_moves([first], 0, self.precomputed.nearest(self.graph))

    def diagnostic_moves(self, threads: list[Thread], node: int, among: int) -> list[Move]:
        """The graph is rejected. Note why each production fails here, or follow it to where it does."""
        self.diagnosing, moves = True, []
        for thread in threads[: BEAM**2]:
            if node >= (size := thread.form.size):
                self.fail(node, thread, reasons.too_large)
                continue
            fitting, near, unfit = self.choice(thread, node, among)
            for rewrite in unfit:
                self.fail(node, thread, reasons.unfit, size, rewrite, self.tables.first_sets[rewrite])
            for rewrite, weight in (fitting + near)[:BEAM]:
                if not rewrite.where or self.applies(thread, rewrite, node):
                    moves.append((thread, rewrite, weight))
        return moves

    def applies(self, thread: Thread, rewrite: Rewrite, node: int) -> bool:
        size = thread.form.size
        return self.holds(thread, rewrite.where, [node, *range(size, size + rewrite.growth)])

    def holds(self, thread: Thread, predicate: Expression | None, nodes: Sequence[int]) -> bool:
        try:
            if not (predicate and self.predicates) or holds(predicate, self.graph.lookup(nodes)):
                return True
        except Undefined:
            pass
        self.fail(nodes[0] if nodes else 0, thread, reasons.false_predicate, predicate, nodes)
        return False

    def follow(self, thread: Thread, rewrite: Rewrite, weight: float, node: int, stop: int) -> int:
        """Make a move, and go on while there is no choice. Gives the node reached, or 0 on failure."""
        graph, form, choose = self.graph, thread.form, self.choose
        unvisited, entering, found = form.unvisited, graph.entering, graph.edge_labels
        while True:
            size = form.size
            self.steps -= len(unvisited[node][1])
            final = form.rewrite(node, rewrite)  # ApplyProduction
            unmatched = entering[node].copy()
            for other, edge in final:  # CheckCI, and TestPCI for the edges that were pending
                row = unmatched.pop(other, None)
                if row is None or (share := log_likelihood(edge.log_probs, found[row])) is None:
                    return self.fail(node, thread, reasons.wrong_edge, other, final)
                weight += share
            if unmatched:
                return self.fail(node, thread, reasons.extra_edge, min(unmatched.values()))
            if form.size > graph.size:
                return self.fail(node, thread, reasons.too_small)
            if rewrite.production:
                thread.history = thread.history, node, rewrite, size
            thread.best += weight
            node += 1
            if node == stop or node == form.size or self.steps < 0:
                return node
            successors = graph.two_level(node, form.size)
            fitting = choose(unvisited[node][0], graph.labels[node], successors, ALL).fitting
            if len(fitting) != 1:
                return node
            rewrite, weight = fitting[0]
            if rewrite.where and not self.applies(thread, rewrite, node):
                return 0

    def fork(self, moves: list[Move], node: int) -> list[Thread]:
        """Make all of the moves. A thread is copied for each of its moves but the last."""
        if self.diagnosing:
            moves = sorted(moves, key=lambda move: -move[0].best - move[2])[:BEAM]
        threads, last = [], {move[0]: move for move in moves}
        for move in moves:
            thread, rewrite, weight = move
            if move is not last[thread]:
                self.steps -= len(thread.form.unvisited)
                thread = Thread(thread.form.copy(), thread.best, thread.surplus, thread.history)
            self.steps -= 1
            if self.follow(thread, rewrite, weight, node, node + 1):
                threads.append(thread)
            if self.steps < 0:
                break
        return self.merged(threads)

    def merged(self, threads: list[Thread]) -> list[Thread]:
        """One thread for each form. Forms are compared in full only if their fingerprints are equal."""
        fingerprints = [thread.form.fingerprint() for thread in threads]
        counts = Counter(fingerprints)
        kept: dict[object, Thread] = {}
        for thread, fingerprint in zip(threads, fingerprints, strict=True):
            if counts[fingerprint] == 1:
                kept[thread] = thread
            else:
                self.steps -= len(thread.form.unvisited)
                kept.setdefault(thread.form.key(), thread).merge(thread)
        return list(kept.values())

    def fail(self, node: int, thread: Thread, reason: Callable[..., reasons.Mismatch], *facts: object) -> int:
        """Note a failure, and give 0. Only those at the furthest node are kept for the message."""
        if node > self.furthest:
            self.furthest, self.failures = node, []
        self.failures.append((thread, partial(reason, self.graph, node, *facts)))
        return 0

    def empty(self) -> Parse:
        """The graph of no nodes comes from an empty start graph, or from the start symbol in one step."""
        start = self.tables.axiom.children
        ways = [rewrite for symbol in start for rewrite in symbol.rewrites if not rewrite.labels]
        if start and not ways:
            self.fail(0, Thread(self.tables.start()), reasons.too_small)
            return self.rejected()
        total = float(np.logaddexp.reduce([way.weight for way in ways] or [0.0]))
        return Parse(True, total, _steps((None, 0, ways[0], 1) if ways else None), graph=self.graph.original)

    def accepted(self, thread: Thread) -> Parse:
        graph, steps = self.graph, _steps(thread.history)
        if not graph.random:
            return Parse(True, min(thread.best + thread.surplus, 0.0), steps, graph=graph.original)
        derived = replay(self.tables, thread.history)
        expected = dict(zip(derived.edges, derived.edge_labels, strict=True))
        labels = map(_outcome, derived.labels, graph.labels)
        outcome = graph.original.replace(
            labels=[None if label == BLANK else label for label in labels],
            edge_labels=list(map(_outcome, map(expected.__getitem__, graph.edges), graph.edge_labels)),
        )
        return Parse(True, thread.best, steps, graph=outcome)

    def rejected(self) -> Parse:
        node = self.furthest
        failures = sorted(self.failures, key=lambda failure: -failure[0].best)
        reason = reasons.summary(self.graph, node, [failure() for _, failure in failures[: BEAM**2]])
        return Parse(False, -math.inf, _steps(failures[0][0].history), reason, node + 1, self.graph.original)


def _outcome(expected: Label, found: Label) -> str:
    best = best_outcome(log_probs(expected), found)
    assert best is not None
    return best[1]


def _steps(history: History) -> tuple[Step, ...]:
    make = tuple.__new__  # twice as fast as Step(...)
    steps = [
        make(Step, (node + 1, rewrite.left, rewrite.index, range(size + 1, size + 1 + rewrite.growth)))
        for node, rewrite, size in backwards(history)
    ]
    return tuple(reversed(steps))
