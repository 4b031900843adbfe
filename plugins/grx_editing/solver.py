"""Narrows the gap between the best mapping and the ceiling, in short steps and in a fixed order.

The steps depend on the problem alone, never on a clock or a cut-off. A caller may stop after any of them.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import count, islice

import numpy as np

from grx.values import Floats, Ints
from grx_editing.bounds import FREE, Multipliers, ceiling
from grx_editing.branching import Pass
from grx_editing.colours import likeness
from grx_editing.isomorphism import attempts
from grx_editing.local_search import improve
from grx_editing.parts import Parts
from grx_editing.problem import Prices, problem_of
from grx_editing.relaxation import Relaxation, size_of

_ROUNDING = 1e-10  # as a share of the greatest possible gain
_DEAREST_NODE = 8  # in units; the exponential of a far greater gain would overflow
_STEP = 2_000_000  # variables that one step visits: some hundredths of a second
_LARGE = 100_000  # variables, past which a first mapping should not wait for the relaxation
_MOST_VARIABLES = 16_000_000  # of a relaxation

# One round of work. The temperature, the noise and the hints are in units of what an edge costs.
_TEMPERATURE, _SWEEPS = 0.19, (5, 7, 7)  # at each halving of the temperature
_NOISE, _HINT, _ALIKE = 0.5, 2.0, 0.5
_TRIALS = 20
_BRANCHES, _NARROW = 4, 1  # the first round branches only if the gap is this narrow
_ATTEMPTS = 20  # a node, at an isomorphism
_SMALL, _SMALL_WORK = 12, 100_000_000  # graphs of up to so many nodes get this many visits for a proof
_CLOSE, _CLOSE_FACTOR = 5, 8  # so few edits apart, graphs get this many times the trials and branches


class Solver:
    """`mapping` leads from a, which has no more nodes than b, and has the `gain`. None has over `ceiling`."""

    def __init__(self, a: Parts, b: Parts, prices: Prices) -> None:
        self.a, self.b = a, b
        self.problem, self.whole = problem_of(a, b, prices)
        self.unit = max(prices.edge, prices.node / _DEAREST_NODE) / 2 or 1.0
        self.tolerance = min(_ROUNDING * max(prices.edge, prices.node) * len(a.words), 0.01)
        self.margin = 1 - self.tolerance if self.whole else self.tolerance  # the least gain that is better
        self.inside = prices.node * a.size + prices.edge * len(a.edges)  # the gain if all of a is kept
        self.size = size_of(self.problem) + 1
        self.gain, self.mapping, self.ceiling = 0.0, np.full(a.size, -1), math.inf
        p, q = len(self.problem.a.heads), len(self.problem.b.heads)
        self.multipliers = Multipliers(np.zeros((p, b.size)), np.zeros((a.size, q)))
        self.lowest, self.regrets = math.inf, np.empty((0, 0))  # of those multipliers, before rounding
        self.hints: Floats = np.empty((0, 0))
        self.seeds = count()
        self.current: Pass | None = None

    @property
    def solved(self) -> bool:
        return self.gain + self.margin > self.ceiling

    def steps(self, effort: float, total: float) -> Iterator[None]:
        """Rounds of doubling work, up to `effort` times the first. `total` is the cost of no mapping."""
        self._bound(self.multipliers)
        yield
        if self._close(total) or self.size > _LARGE:
            self.hints = 2 * self._alike - self.regrets[:, :-1] / 2
            yield from self._improve(1)
        if total - self.ceiling <= self.tolerance and self.a.size == self.b.size:
            yield from self._isomorphism()
        work = 1
        while work <= effort:
            if self.size <= _MOST_VARIABLES:
                yield from self._relax(work)
            close = _CLOSE_FACTOR if self._close(total) else 1
            for _ in range(close):
                yield from self._improve(_TRIALS * work)
            small = _SMALL_WORK // self.size if self.b.size <= _SMALL else 0
            hopeful = work > 1 or close > 1 or self.ceiling - self.gain <= _NARROW * self.unit
            usual = min(_BRANCHES * close**2, _SMALL_WORK // self.size) * hopeful
            yield from self._branch(work * max(usual, small))
            work *= 2

    def _close(self, total: float) -> bool:
        """Whether a may be a few edits from b, or lie whole inside it."""
        return total - self.ceiling <= _CLOSE * self.unit or self.ceiling + self.tolerance >= self.inside

    @cached_property
    def _alike(self) -> Floats:
        return self.unit * likeness(self.a, self.b)

    def _bound(self, multipliers: Multipliers) -> None:
        top, regrets, mapping, gain = ceiling(self.problem, multipliers, np.full(self.a.size, FREE))
        if top < self.lowest:
            self.lowest, self.multipliers, self.regrets = top, multipliers, regrets
        self._lower(top)
        self._offer(gain, mapping)

    def _lower(self, top: float) -> None:
        self.ceiling = min(self.ceiling, math.floor(top + self.tolerance) if self.whole else top)

    def _offer(self, gain: float, mapping: Ints) -> None:
        if gain > self.gain:
            self.gain, self.mapping = gain, mapping

    def _isomorphism(self) -> Iterator[None]:
        for mapping in islice(attempts(self.a, self.b), _ATTEMPTS * self.a.size):
            if mapping is not None:
                self._offer(ceiling(self.problem, self.multipliers, mapping)[3], mapping)
            yield

    def _relax(self, work: int) -> Iterator[None]:
        relaxation = Relaxation(self.problem, _TEMPERATURE * self.unit)
        for stage, sweeps in enumerate(_SWEEPS + _SWEEPS[-1:] * ((work > 1) + (work > 8))):
            if stage:
                relaxation.cool()
            for some in _portions(sweeps * min(work, 64), _STEP // self.size):
                relaxation.sweep(some)
                yield
            self._bound(relaxation.multipliers())
            yield
        self.hints = _ALIKE * self._alike + _HINT * relaxation.preferences()

    def _improve(self, trials: int) -> Iterator[None]:
        gain, mapping = 0.0, np.full(self.a.size, -1)
        for some in _portions(trials, _STEP // (self.problem.nodes.size + self.size // self.a.size)):
            enough, noise = self.ceiling - self.margin, _NOISE * self.unit
            gain, mapping = improve(self.problem, self.hints, mapping, some, enough, noise, next(self.seeds))
            self._offer(gain, mapping)
            yield

    def _branch(self, branches: int) -> Iterator[None]:
        for left in _portions(branches, _STEP // self.size):
            while left:
                if self.current is None or self.current.done:
                    target = self.ceiling - (self.ceiling - self.gain) / 3 * (not self.whole) - self.tolerance
                    self.current = Pass(self.problem, target)
                gain, mapping, left = self.current.run(
                    self.multipliers, self.gain, self.mapping, self.margin, left
                )
                self._offer(gain, mapping)
                if self.current.done:
                    self._lower(max(self.current.passed, self.gain))
                yield


def _portions(amount: int, most: int) -> Iterator[int]:
    return (min(amount - done, most or 1) for done in range(0, amount, most or 1))
