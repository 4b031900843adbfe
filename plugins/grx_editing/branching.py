"""Depth-first branch and bound (Land and Doig, 1960), in passes with a falling target (Korf's IDA*, 1985).

A pass looks only for mappings that gain at least its target. If it ends without one, the ceiling falls to the
highest bound that it passed over. So the proof improves with every pass, and not only at the very end.
"""

import numpy as np

from grx.values import Floats, Ints
from grx_editing.bounds import DELETED, FREE, Multipliers, ceiling
from grx_editing.problem import Problem
from grx_geometry import inner, kernel


class Pass:
    """One pass, which can be paused. `passed` is the highest bound of what it has left out."""

    def __init__(self, problem: Problem, target: float) -> None:
        n, m = problem.nodes.shape
        self.problem, self.target = problem, target
        self.partial, self.order, self.children = np.full(n, FREE), np.full(n, 0), np.empty((n, m + 1))
        self.depth, self.passed = 0, -np.inf

    @property
    def done(self) -> bool:
        return self.depth < 0

    def run(
        self, multipliers: Multipliers, gain: float, mapping: Ints, margin: float, steps: int
    ) -> tuple[float, Ints, int]:
        """The best gain and mapping, and the `steps` left. A better mapping gains at least `margin` more."""
        stack = self.partial, self.order, self.children
        self.depth, self.passed, gain, mapping, steps = _descend(
            self.problem,
            multipliers,
            stack,
            self.depth,
            self.target,
            self.passed,
            gain,
            mapping,
            margin,
            steps,
        )
        return gain, mapping, steps


@kernel
def _descend(
    problem: Problem,
    multipliers: Multipliers,
    stack: tuple[Ints, Ints, Floats],
    depth: int,
    target: float,
    passed: float,
    gain: float,
    mapping: Ints,
    margin: float,
    steps: int,
) -> tuple[int, float, float, Ints, int]:
    """For each depth, `order` has the node to decide, and `children` the bounds of its untried partners."""
    partial, order, children = stack
    m, deletes = children.shape[1] - 1, False
    for value in problem.nodes.flat:
        if value < 0:  # otherwise a node loses nothing by taking a spare partner
            deletes = True
    while steps > 0 and depth >= 0:
        steps -= 1
        bound, regrets, completion, reached = ceiling(problem, multipliers, partial)
        if reached > gain:
            gain, mapping = reached, completion
        wanted = max(target, gain + margin)
        i = _most_constrained(problem, partial, regrets, bound - wanted) if bound >= wanted else -1
        if i >= 0:
            order[depth] = i
            for k in range(m + 1):
                children[depth, k] = bound - regrets[i, k] if k < m or deletes else -np.inf
        else:
            passed, depth = max(passed, bound), depth - 1
        while depth >= 0:
            best = 0
            for k in range(m + 1):
                best = k if children[depth, k] > children[depth, best] else best
            if children[depth, best] >= wanted:
                partial[order[depth]], children[depth, best] = best if best < m else DELETED, -np.inf
                depth += 1
                break
            passed, partial[order[depth]] = max(passed, children[depth, best]), FREE
            depth -= 1
    return depth, passed, gain, mapping, steps


@inner
def _most_constrained(problem: Problem, partial: Ints, regrets: Floats, slack: float) -> int:
    """The node with few partners and many free neighbours; -1 if none has any, when the bound is met."""
    a, chosen, least = problem.a, -1, np.inf
    for i in range(len(partial)):
        if partial[i] == FREE:
            degree = partners = 0
            for s in range(a.starts[i], a.starts[i + 1]):
                degree += partial[a.heads[a.leaving[s]]] == FREE
            for k in range(regrets.shape[1]):
                partners += regrets[i, k] <= slack
            if degree and (partners - 0.9) / degree**2 < least:
                chosen, least = i, (partners - 0.9) / degree**2
    return chosen
