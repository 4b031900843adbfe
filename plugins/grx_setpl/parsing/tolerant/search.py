"""Beam search for the derivation, and the places of its nodes, with the highest score."""

import cmath
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from grx.values import Bools, Ints
from grx_setpl.parsing.tolerant.automaton import UNPLACED, Automaton
from grx_setpl.parsing.tolerant.beam import HYPOTHESIS, SEEN, Bits, Records, Scoring, advance
from grx_setpl.parsing.tolerant.constraints import Constraint
from grx_setpl.parsing.tolerant.lattice import Lattice
from grx_setpl.rewriting import Rewrite

Trace: TypeAlias = "tuple[Trace, Records] | None"  # the earlier beams, newest first

_DOUBLING = 25  # steps; the beam widens up to fourfold, as the variants of a tree's earlier branches add up
_EARLY = 5  # the steps after which a first place has shown its worth
_LONG, _RESTARTS = 24, 8  # the nodes of a member that calls for restarts, and the first places to consider
_TRACE = np.dtype([("parent", "i4"), ("move", "i4"), ("place", "i4")])
_FIRST_PLACES = (
    4  # at first the beam is wider by this many hypotheses a place, and then by a half, a third...
)


@dataclass(frozen=True)
class Placement:
    """A derivation laid on the input. Nodes have the numbers that the derivation gives them."""

    score: float
    rewrites: list[Rewrite]  # of each node
    places: list[int]
    constraints: list[tuple[Constraint, list[int]]]  # each with its nodes
    turn: complex  # from the grammar's directions to the input's, once that is mirrored
    mirrored: bool


class _Beam(NamedTuple):
    hypotheses: Records
    stacks: Ints
    used: Bits
    trace: Trace
    step: int

    def only(self, rows: Bools) -> "_Beam":
        return self._replace(hypotheses=self.hypotheses[rows], stacks=self.stacks[rows], used=self.used[rows])


class Search:
    """`complete` stays true until a hypothesis is left out for want of room."""

    def __init__(self, automaton: Automaton, lattice: Lattice, scoring: Scoring, mirror: bool) -> None:
        self.automaton, self.lattice, self.scoring, self.mirror = automaton, lattice, scoring, mirror
        self.complete, self._width, self._margin = True, 0, 0.0
        self._best: Placement | None = None
        self._cost = cache(self._constraint_cost)

    def run(self, width: int, margin: float) -> Placement | None:
        """The best that a beam of `width` finds, if it drops hypotheses that trail by `margin`.

        In a long member, ranks drift apart by chance, and a derivation that set out from the middle may crowd
        out the true one. So the best early hypotheses whose first place stays unexplained are resumed alone.
        """
        self.complete, self._best, self._width, self._margin = True, None, width, margin
        if self.automaton.tables.min_yield(self.automaton.tables.axiom) == np.inf:
            return None
        early = self._follow(self._start(), _EARLY)
        self._follow(early)
        if self._best and len(self._best.places) > _LONG:
            origins = early.hypotheses["origin"][np.argsort(-early.hypotheses["rank"])].tolist()
            for origin in list(dict.fromkeys(origins))[:_RESTARTS]:
                if origin not in self._best.places:
                    self._follow(early.only(early.hypotheses["origin"] == origin))
        return self._best

    def _start(self) -> _Beam:
        hypotheses = np.zeros(1 + self.mirror, HYPOTHESIS)
        stack = [UNPLACED] * self.automaton.states[0].size + [0]
        hypotheses["depth"], hypotheses["origin"] = len(stack), UNPLACED
        hypotheses["unexplained"] = self.scoring.values.sum()
        hypotheses["mirrored"][1:] = True
        hypotheses["score"][1:] = -1e-6  # of two equal readings, the plain one wins
        used = np.zeros((len(hypotheses), len(self.lattice.values) // 8 + 1), np.uint8)
        return _Beam(hypotheses, np.array([stack] * len(hypotheses)), used, None, 0)

    def _follow(self, beam: _Beam, steps: int | None = None) -> _Beam:
        """Advance by so many `steps`, or until no hypothesis is left, and note the best that ends."""
        automaton, size = self.automaton, len(self.lattice.points)
        seen = np.zeros(min(32 * (self._width + size), 2**20) + 1, SEEN)
        best, winner = self._best.score if self._best else -np.inf, None
        # A member may have more nodes than there are places, and a node may take two moves.
        most = 2 * int(2 * size + automaton.tables.min_yield(automaton.tables.axiom))
        while len(beam.hypotheses) and beam.step < (steps or most):
            tops = _tops(beam.hypotheses, beam.stacks)
            for state in set(tops[automaton.arrays()[0]["first_move"][tops] < 0].tolist()):
                automaton.expand(state)
            width = self._width * (1 + min(beam.step / _DOUBLING, 3)) + _FIRST_PLACES * size / (beam.step + 1)
            bounds = int(width), self._margin, best
            hypotheses, stacks, used, cut = advance(
                beam[:3], automaton.arrays(), self.lattice.routes, self.scoring, seen, bounds
            )
            self.complete &= not cut
            self._test(hypotheses, stacks)
            trace = beam.trace, beam.hypotheses[["parent", "move", "place"]].astype(_TRACE)
            beam = _Beam(hypotheses, stacks, used, trace, beam.step + 1)
            if (ended := hypotheses["depth"] == 0).any():
                if (last := hypotheses[ended][hypotheses["score"][ended].argmax()])["score"] > best:
                    best, winner = float(last["score"]), (last, trace)
                beam = beam.only(~ended)
        self._best = self._placement(*winner) if winner else self._best
        return beam

    def _test(self, hypotheses: Records, stacks: Ints) -> None:
        """Pay for the constraints that lie on top of the stacks, and take them off."""
        while self.automaton.constrained and stacks.size:
            tops = _tops(hypotheses, stacks)
            rows = np.flatnonzero(self.automaton.arrays()[0]["tests"][tops] & (hypotheses["depth"] > 0))
            if not len(rows):
                return
            depths = hypotheses["depth"][rows] - 1
            bases = depths - self.automaton.arrays()[0]["size"][tops[rows]]
            spans = zip(rows.tolist(), bases.tolist(), depths.tolist(), strict=True)
            prices = [self._cost(*stacks[row, base : depth + 1].tolist()) for row, base, depth in spans]
            hypotheses["score"][rows] -= prices
            hypotheses["rank"][rows] -= prices
            hypotheses["depth"][rows] = bases

    def _constraint_cost(self, *frame: int) -> float:
        return sum(one.cost(self.lattice, frame) for one, _ in self.automaton.states[frame[-1]].constraints)

    def _placement(self, winner: Records, trace: Trace) -> Placement:
        """Replay the winner's moves, and number its nodes in the order in which a derivation makes them."""
        automaton, path, entry = self.automaton, [], winner
        while trace:
            trace, earlier = trace
            path.append((automaton.moves[entry["move"]], int(entry["place"])))
            entry = earlier[entry["parent"]]
        order = list(range(count := automaton.states[0].size))
        stack, places, constraints = [order.copy()], {}, []
        rewritten: dict[int, tuple[Rewrite, range]] = {}
        for move, place in reversed(path):
            nodes = stack.pop()
            if move.rewrite:
                children, count = range(count, count + move.rewrite.growth), count + move.rewrite.growth
                rewritten[nodes[move.root]] = move.rewrite, children
                nodes += children
            if move.placed >= 0:
                places[nodes[move.placed]] = place
            for number, part in move.parts:
                own, state = [nodes[node] for node in part], automaton.states[number]
                if state.done:
                    constraints += [(one, own) for one, _ in state.constraints]
                else:
                    stack.append(own)
        for node in order:
            order += rewritten[node][1]
        numbers = {node: number for number, node in enumerate(order)}
        return Placement(
            float(winner["score"]),
            [rewritten[node][0] for node in order],
            [places[node] for node in order],
            [(one, [numbers[node] for node in own]) for one, own in constraints],
            cmath.rect(1, cmath.phase(complex(winner["resultant"]))) if self.scoring.rotate else 1,
            bool(winner["mirrored"]),
        )


def _tops(hypotheses: Records, stacks: Ints) -> Ints:
    tops: Ints = stacks[np.arange(len(stacks)), hypotheses["depth"] - 1] * (hypotheses["depth"] > 0)
    return tops
