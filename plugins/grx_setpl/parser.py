"""The top-down parser (Fig. 8), which visits each node of the input once, in the order of their numbers.

At each node it chooses a production by lookahead, tests its predicate, applies it, and checks contextual
identity: the node's label and its edges from lower nodes, which are then final, must be the input's. Edges
that still end at nonterminals are the potential part. They wait in the form and are checked in their turn.

Where lookahead does not decide, every viable production is followed in step. Threads whose forms have become
equal are joined, so that the verdict is exact and the probability is summed over all derivations.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TypeAlias

import numpy as np

from grx import Graph, GrxError, Parse
from grx.values.labels import Label
from grx.values.parse import Step
from grx.values.predicates import Expression, Undefined, holds
from grx.values.productions import BLANK
from grx_setpl import reasons, structures
from grx_setpl.derivation import Trail, replay, unwound
from grx_setpl.lookahead import members
from grx_setpl.rewriting import Form, Placed, Rewrite, Symbol, log_chances
from grx_setpl.subject import Subject, best_outcome
from grx_setpl.tables import Tables

FEW = 6  # threads that are cheap to follow: more are narrowed by structure, or dropped once all must fail
STEPS_A_PART = 50  # allowed on top of the limit, for each node, edge and production

Failure: TypeAlias = Callable[[], reasons.Mismatch]  # put into words only if it is the last


@dataclass(slots=True)
class Thread:
    """The derivations that agree with the input so far and have led to one form."""

    form: Form
    total: float = 0.0  # the log-probability of them all
    best: float = 0.0  # that of the likeliest, whose steps `trail` holds
    trail: Trail = None


Move: TypeAlias = tuple[Thread, Rewrite, float, Placed]


def parse(tables: Tables, graph: Graph, limit: int, *, predicates: bool = True) -> Parse:
    return _Parser(tables, Subject(graph), limit, predicates).run()


class _Parser:
    def __init__(self, tables: Tables, subject: Subject, limit: int, predicates: bool) -> None:
        self.tables, self.subject, self.limit, self.predicates = tables, subject, limit, predicates
        self.outlooks, self.lookaheads = tables.outlooks, tables.lookaheads
        self.steps = limit + STEPS_A_PART * (subject.size + len(subject.edges) + len(tables.rewrites))
        self.failures: list[tuple[Thread, Failure]] = []
        self.doomed = False  # lookahead has ruled everything out; parsing goes on only to find the reason

    def run(self) -> Parse:
        subject, first = self.subject, Thread(self.tables.start())
        if not subject.size:
            return self.empty()
        if first.form.size > subject.size:
            return self.rejected(subject.size, [(first, partial(reasons.too_small, subject))])
        if failure := self.test(self.tables.grammar.where, range(first.form.size)):  # TestAxiomAP
            return self.rejected(0, [(first, failure)])
        threads = [first]
        for node in range(subject.size):
            if not (moves := self.moves(threads, node)):
                return self.rejected(node, self.failures)
            threads = [self.advance(moves[0], node)] if len(moves) == 1 else self.fork(moves, node)
            if self.steps < 0:
                raise GrxError(
                    f"the parser reached its limit of {self.limit:,} steps at {subject.name(node)}, with "
                    f"{len(threads):,} derivations open; raise limit=, "
                    "or mend the conflicts that `grx check` shows"
                )
        return self.accepted(threads[0])  # nothing is pending, so all have been joined

    def moves(self, threads: list[Thread], node: int) -> list[Move]:
        """Every way to take a thread past `node`."""
        moves: list[Move] = []
        near_misses: list[tuple[Thread, list[Rewrite]]] = []
        self.failures = []
        for thread in threads:
            if node >= thread.form.size:
                self.failures.append((thread, partial(reasons.too_large, self.subject, node)))
                continue
            symbol = thread.form.pending[node][0]
            rewrites, viable = (
                self.choose(symbol, node, thread.form.size)
                if len(symbol.rewrites) > 1
                else (symbol.rewrites, True)
            )
            if viable:
                self.attempt(thread, rewrites, node, moves)
            else:
                near_misses.append((thread, rewrites))
        if not moves:
            self.doomed = True
            for thread, rewrites in near_misses[:FEW]:
                self.attempt(thread, rewrites, node, moves)
        return moves

    def choose(self, symbol: Symbol, node: int, size: int) -> tuple[list[Rewrite], bool]:
        """ChooseProduction: the viable productions and True, or a few that came near and False."""
        subject = self.subject
        mask, viable = self.lookaheads[symbol].choose(subject.labels[node], subject.two_level(node, size))
        if not mask & (mask - 1):
            return [symbol.rewrites[mask.bit_length() - 1]], viable
        if not node and mask.bit_count() > FEW and mask & self.tables.all_forced:
            mask, found = structures.narrowed(
                self.tables, mask, subject.size, structures.structure(subject.edges)
            )
            viable = viable and found
        return [symbol.rewrites[i] for i in islice(members(mask), None if viable else FEW)], viable

    def attempt(self, thread: Thread, rewrites: Sequence[Rewrite], node: int, moves: list[Move]) -> None:
        for rewrite in rewrites:
            result = self.move(thread, rewrite, node)
            if isinstance(result, tuple):
                moves.append(result)
            else:
                self.failures.append((thread, result))

    def move(self, thread: Thread, rewrite: Rewrite, node: int) -> Move | Failure:
        """Try a production, leaving the thread as it is, and check contextual identity at `node`."""
        subject, form = self.subject, thread.form
        if (weight := _agreement(rewrite.chances, subject.labels[node])) is None:
            return partial(reasons.wrong_label, subject, node, rewrite)
        final, placed = rewrite.apply(node, form.size, form.pending[node][1])
        self.steps -= 1 + len(placed)
        unmatched = subject.entering[node].copy()
        for other, tie in final:
            row = unmatched.pop(other, None)
            if row is None or (agreement := _agreement(tie.chances, subject.edge_labels[row])) is None:
                return partial(reasons.wrong_edge, subject, node, other, tie, final)
            weight += agreement
        if unmatched:
            return partial(reasons.extra_edge, subject, min(unmatched.values()))
        outlook = self.outlooks[rewrite]
        if outlook is not None and len(outlook) != len(subject.successors(node, form.size)):
            return partial(reasons.wrong_successors, subject, node, form.size, outlook)
        if form.size + rewrite.growth > subject.size:
            return partial(reasons.too_small, subject)
        if rewrite.where and (
            failure := self.test(rewrite.where, [node, *range(form.size, form.size + rewrite.growth)])
        ):
            return failure
        return thread, rewrite, weight + rewrite.weight, placed

    def test(self, predicate: Expression | None, nodes: Sequence[int]) -> Failure | None:
        if predicate is None or not self.predicates:
            return None
        lookup = self.subject.lookup(nodes)
        try:
            if holds(predicate, lookup):
                return None
        except Undefined:
            pass
        return partial(reasons.false_predicate, predicate, lookup)

    def advance(self, move: Move, node: int) -> Thread:
        thread, rewrite, weight, placed = move
        if rewrite.production:
            thread.trail = thread.trail, node, rewrite, thread.form.size
        thread.form.advance(node, rewrite, placed)
        thread.total += weight
        thread.best += weight
        return thread

    def fork(self, moves: list[Move], node: int) -> list[Thread]:
        """Make all of the moves, and join the threads that end in equal forms."""
        joined: dict[object, Thread] = {}
        if self.doomed:
            moves = sorted(moves, key=lambda move: -move[0].best - move[2])[:FEW]
        for old, rewrite, weight, placed in moves:
            new = self.advance(
                (Thread(old.form.copy(), old.total, old.best, old.trail), rewrite, weight, placed), node
            )
            self.steps -= len(new.form.pending)
            if (twin := joined.setdefault(new.form.key(), new)) is not new:
                twin.total = float(np.logaddexp(twin.total, new.total))
                if new.best > twin.best:
                    twin.best, twin.trail = new.best, new.trail
            if self.steps < 0:
                break
        return list(joined.values())

    def empty(self) -> Parse:
        """The graph of no nodes comes from an empty start graph, or from the start symbol in one step."""
        start = self.tables.axiom.children
        ways = [rewrite for symbol in start for rewrite in symbol.rewrites if not rewrite.labels]
        if start and not ways:
            return self.rejected(0, [(Thread(self.tables.start()), partial(reasons.too_small, self.subject))])
        total = float(np.logaddexp.reduce([way.weight for way in ways] or [0.0]))
        return Parse(True, total, _steps((None, 0, ways[0], 1) if ways else None), graph=self.subject.graph)

    def accepted(self, thread: Thread) -> Parse:
        subject = self.subject
        if not subject.random:
            return Parse(True, min(thread.total, 0.0), _steps(thread.trail), graph=subject.graph)
        derived = replay(self.tables, thread.trail)
        expected = dict(zip(derived.edges, derived.edge_labels, strict=True))
        labels = map(_outcome, derived.labels, subject.labels)
        outcome = subject.graph.replace(
            labels=[None if label == BLANK else label for label in labels],
            edge_labels=list(map(_outcome, map(expected.__getitem__, subject.edges), subject.edge_labels)),
        )
        return Parse(True, thread.best, _steps(thread.trail), graph=outcome)

    def rejected(self, node: int, failures: list[tuple[Thread, Failure]]) -> Parse:
        failures = sorted(failures, key=lambda failure: -failure[0].best)
        reason = reasons.summary(self.subject, node, [failure() for _, failure in failures[: FEW * FEW]])
        return Parse(False, -math.inf, _steps(failures[0][0].trail), reason, node + 1, self.subject.graph)


def _agreement(expected: dict[str, float], found: Label) -> float | None:
    if type(found) is str:
        return expected.get(found)
    best = best_outcome(expected, found)
    return best[0] if best else None


def _outcome(expected: Label, found: Label) -> str:
    best = best_outcome(log_chances(expected), found)
    assert best is not None
    return best[1]


def _steps(trail: Trail) -> tuple[Step, ...]:
    return tuple(
        Step(
            node + 1, rewrite.production.left.name, rewrite.index, range(size + 1, size + 1 + rewrite.growth)
        )
        for node, rewrite, size in unwound(trail)
        if rewrite.production
    )
