"""The top-down parser (Fig. 8), which visits each node of the input once, in the order of their numbers.

At each node it chooses a production by lookahead, tests its predicate, applies it, and checks contextual
identity: the node's label and its edges from lower nodes, which are then final, must be the input's. Edges
that still end at nonterminals are the potential part. They wait in the form and are checked in their turn.

Where lookahead does not decide, every viable production is followed in step. Threads whose forms have become
equal are joined, so that the verdict is exact and the probability is summed over all derivations.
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
from grx_setpl import reasons, structures
from grx_setpl.choice import EVERY, FEW, Choice, Chooser
from grx_setpl.derivation import Trail, backwards, replay
from grx_setpl.rehearsal import Rehearsals
from grx_setpl.rewriting import Form, Rewrite, log_chances
from grx_setpl.subject import Subject, agreement, best_outcome
from grx_setpl.tables import Tables

STEPS_A_PART = 50  # allowed on top of the limit, for each node, edge and production


@dataclass(eq=False, slots=True)
class Thread:
    """The derivations that agree with the input so far and have led to one form."""

    form: Form
    best: float = 0.0  # the log-probability of the likeliest, whose steps `trail` holds
    surplus: float = 0.0  # by how much that of them all is higher
    trail: Trail = None

    def absorb(self, twin: "Thread") -> None:
        if twin is not self:
            total = float(np.logaddexp(self.best + self.surplus, twin.best + twin.surplus))
            if twin.best > self.best:
                self.best, self.trail = twin.best, twin.trail
            self.surplus = total - self.best


Move: TypeAlias = tuple[Thread, Rewrite, float]  # with the log-probability of the production and its root


def parse(tables: Tables, graph: Graph, limit: int, *, predicates: bool = True) -> Parse:
    return _Parser(tables, Subject(graph), limit, predicates).run()


class _Parser:
    def __init__(self, tables: Tables, subject: Subject, limit: int, predicates: bool) -> None:
        self.tables, self.subject, self.limit, self.predicates = tables, subject, limit, predicates
        self.choose = tables.grammar.derived(Chooser).choose
        self.rehearsals = tables.grammar.derived(Rehearsals)
        self.furthest = 0
        self.steps = limit + STEPS_A_PART * (subject.size + len(subject.edges) + len(tables.rewrites))
        self.failures: list[tuple[Thread, Callable[[], reasons.Mismatch]]] = []
        self.doomed = False  # lookahead has ruled everything out; parsing goes on only to find the reason

    def run(self) -> Parse:
        subject, first = self.subject, Thread(self.tables.start())
        if not subject.size:
            return self.empty()
        if first.form.size > subject.size:
            self.fail(subject.size, first, reasons.too_small)
            return self.rejected()
        if not self.holds(first, self.tables.grammar.where, range(first.form.size)):  # TestAxiomAP
            return self.rejected()
        threads, node = [first], 0
        while node < subject.size:
            moves = self.moves(threads, node, EVERY) if node else self.first_moves(first)
            moves = moves or self.last_moves(threads, node, EVERY)
            if len(moves) == 1:
                if not node:
                    first.form = self.rehearsals.start(moves[0][1], subject.size) or first.form
                node = self.follow(*moves[0], node, subject.size)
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
        return self.accepted(threads[0])  # nothing is pending, so all have been joined

    def choice(self, thread: Thread, node: int, among: int) -> Choice:
        form, subject = thread.form, self.subject
        return self.choose(
            form.pending[node][0], subject.labels[node], subject.two_level(node, form.size), among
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
        if self.tables.all_forced.bit_count() < 2:
            return self.moves([first], 0, EVERY)
        moves = self.moves([first], 0, structures.possible(self.tables, self.subject))
        return moves or self.last_moves([first], 0, structures.nearest(self.tables, self.subject))

    def last_moves(self, threads: list[Thread], node: int, among: int) -> list[Move]:
        """The graph is rejected. Note why each production fails here, or follow it to where it does."""
        self.doomed, moves = True, []
        for thread in threads[: FEW * FEW]:
            if node >= (size := thread.form.size):
                self.fail(node, thread, reasons.too_large)
                continue
            fitting, near, unfit = self.choice(thread, node, among)
            for rewrite in unfit:
                self.fail(node, thread, reasons.unfit, size, rewrite, self.tables.outlooks[rewrite])
            moves += [
                (thread, r, w)
                for r, w in (fitting + near)[:FEW]
                if not r.where or self.applies(thread, r, node)
            ]
        return moves

    def applies(self, thread: Thread, rewrite: Rewrite, node: int) -> bool:
        size = thread.form.size
        return self.holds(thread, rewrite.where, [node, *range(size, size + rewrite.growth)])

    def holds(self, thread: Thread, predicate: Expression | None, nodes: Sequence[int]) -> bool:
        try:
            if not (predicate and self.predicates) or holds(predicate, self.subject.lookup(nodes)):
                return True
        except Undefined:
            pass
        self.fail(nodes[0] if nodes else 0, thread, reasons.false_predicate, predicate, nodes)
        return False

    def follow(self, thread: Thread, rewrite: Rewrite, weight: float, node: int, stop: int) -> int:
        """Make a move, and go on while there is no choice. Gives the node reached, or 0 on failure."""
        subject, form, choose = self.subject, thread.form, self.choose
        pending, entering, found = form.pending, subject.entering, subject.edge_labels
        while True:
            size = form.size
            self.steps -= len(pending[node][1])
            final = form.rewrite(node, rewrite)  # ApplyProduction
            unmatched = entering[node].copy()
            for other, tie in final:  # CheckCI, and TestPCI for the edges that have waited
                row = unmatched.pop(other, None)
                if row is None or (share := agreement(tie.chances, found[row])) is None:
                    return self.fail(node, thread, reasons.wrong_edge, other, final)
                weight += share
            if unmatched:
                return self.fail(node, thread, reasons.extra_edge, min(unmatched.values()))
            if form.size > subject.size:
                return self.fail(node, thread, reasons.too_small)
            if rewrite.production:
                thread.trail = thread.trail, node, rewrite, size
            thread.best += weight
            node += 1
            if node == stop or node == form.size or self.steps < 0:
                return node
            successors = subject.two_level(node, form.size)
            fitting = choose(pending[node][0], subject.labels[node], successors, EVERY).fitting
            if len(fitting) != 1:
                return node
            rewrite, weight = fitting[0]
            if rewrite.where and not self.applies(thread, rewrite, node):
                return 0

    def fork(self, moves: list[Move], node: int) -> list[Thread]:
        """Make all of the moves. A thread is copied for each of its moves but the last."""
        if self.doomed:
            moves = sorted(moves, key=lambda move: -move[0].best - move[2])[:FEW]
        threads, last = [], {move[0]: move for move in moves}
        for move in moves:
            thread, rewrite, weight = move
            if move is not last[thread]:
                self.steps -= len(thread.form.pending)
                thread = Thread(thread.form.copy(), thread.best, thread.surplus, thread.trail)
            self.steps -= 1
            if self.follow(thread, rewrite, weight, node, node + 1):
                threads.append(thread)
            if self.steps < 0:
                break
        return self.joined(threads)

    def joined(self, threads: list[Thread]) -> list[Thread]:
        """One thread for each form. Forms are compared in full only if they look alike at a glance."""
        glances = [thread.form.glance() for thread in threads]
        counts = Counter(glances)
        kept: dict[object, Thread] = {}
        for thread, glance in zip(threads, glances, strict=True):
            if counts[glance] == 1:
                kept[thread] = thread
            else:
                self.steps -= len(thread.form.pending)
                kept.setdefault(thread.form.key(), thread).absorb(thread)
        return list(kept.values())

    def fail(self, node: int, thread: Thread, reason: Callable[..., reasons.Mismatch], *facts: object) -> int:
        """Note a failure, and give 0. Only those at the furthest node are kept, to be put into words."""
        if node > self.furthest:
            self.furthest, self.failures = node, []
        self.failures.append((thread, partial(reason, self.subject, node, *facts)))
        return 0

    def empty(self) -> Parse:
        """The graph of no nodes comes from an empty start graph, or from the start symbol in one step."""
        start = self.tables.axiom.children
        ways = [rewrite for symbol in start for rewrite in symbol.rewrites if not rewrite.labels]
        if start and not ways:
            self.fail(0, Thread(self.tables.start()), reasons.too_small)
            return self.rejected()
        total = float(np.logaddexp.reduce([way.weight for way in ways] or [0.0]))
        return Parse(True, total, _steps((None, 0, ways[0], 1) if ways else None), graph=self.subject.graph)

    def accepted(self, thread: Thread) -> Parse:
        subject = self.subject
        if not subject.random:
            return Parse(
                True, min(thread.best + thread.surplus, 0.0), _steps(thread.trail), graph=subject.graph
            )
        derived = replay(self.tables, thread.trail)
        expected = dict(zip(derived.edges, derived.edge_labels, strict=True))
        labels = map(_outcome, derived.labels, subject.labels)
        outcome = subject.graph.replace(
            labels=[None if label == BLANK else label for label in labels],
            edge_labels=list(map(_outcome, map(expected.__getitem__, subject.edges), subject.edge_labels)),
        )
        return Parse(True, thread.best, _steps(thread.trail), graph=outcome)

    def rejected(self) -> Parse:
        node = self.furthest
        failures = sorted(self.failures, key=lambda failure: -failure[0].best)
        reason = reasons.summary(self.subject, node, [failure() for _, failure in failures[: FEW * FEW]])
        return Parse(False, -math.inf, _steps(failures[0][0].trail), reason, node + 1, self.subject.graph)


def _outcome(expected: Label, found: Label) -> str:
    best = best_outcome(log_chances(expected), found)
    assert best is not None
    return best[1]


def _steps(trail: Trail) -> tuple[Step, ...]:
    make = tuple.__new__  # twice as fast as Step(...)
    steps = [
        make(Step, (node + 1, rewrite.left, rewrite.index, range(size + 1, size + 1 + rewrite.growth)))
        for node, rewrite, size in backwards(trail)
    ]
    return tuple(reversed(steps))
