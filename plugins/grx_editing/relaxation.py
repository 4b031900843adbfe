"""The linear relaxation of the problem, smoothed by entropy and solved by scaling.

x[i, k] is how far two nodes are paired, and y[e, b] how far link e lies along arc b. Rows and columns of x
sum to at most 1. An arc from i lies along the arcs from k no more than x[i, k] in all, and the other way
round. This is the programme F2 of Lerouge and others (Pattern Recognition 72, 2017), with oriented edges.
A sweep projects onto each constraint in turn (Benamou and others, "Iterative Bregman projections for
regularized transportation problems", SIAM J. Sci. Comput. 37, 2015). The logarithms of the scalings are the
multipliers for `bounds`, and those of x guide the `local_search`.
"""

import math

import numpy as np

from grx.values import Floats
from grx_editing.bounds import Multipliers
from grx_editing.problem import Arcs, Problem, degree
from grx_geometry import inlined, inner, kernel

_TINY = 1e-140  # its square is still a normal number
_BALANCING = 8  # rounds over the rows and columns of x at the start


class Relaxation:
    """All variables lie in one array, so that squaring it halves the temperature."""

    def __init__(self, problem: Problem, temperature: float) -> None:
        (n, m), p, q = problem.nodes.shape, len(problem.a.heads), len(problem.b.heads)
        self.problem, self.temperature, self.state = problem, temperature, np.ones(size_of(problem))
        views, start = [], 0
        for rows, columns in (n, m), (p // 2, q), (p, m), (n, q), (1, n + m):
            views.append(self.state[start : (start := start + rows * columns)].reshape(rows, columns))
        self.variables = tuple(views)
        _start(problem, np.exp(problem.links / (2 * temperature)), temperature, *views)

    def cool(self) -> None:
        """Halve the temperature. The multipliers stay as they are."""
        np.maximum(np.square(self.state, out=self.state), _TINY, out=self.state)
        self.temperature /= 2

    def sweep(self, count: int) -> None:
        _sweep(self.problem.a, self.problem.b, count, *self.variables)

    def multipliers(self) -> Multipliers:
        return Multipliers(*(-self.temperature * np.log(scalings) for scalings in self.variables[2:4]))

    def preferences(self) -> Floats:
        """The logarithms of x, in units of gain."""
        found: Floats = self.temperature * np.log(self.variables[0] + _TINY)
        return found


def size_of(problem: Problem) -> int:
    """The number of variables."""
    (n, m), p, q = problem.nodes.shape, len(problem.a.heads), len(problem.b.heads)
    return int(n * m + p // 2 * q + p * m + n * q + n + m)


@kernel
def _start(
    problem: Problem,
    halves: Floats,
    temperature: float,
    x: Floats,
    y: Floats,
    alpha: Floats,
    beta: Floats,
    margins: Floats,
) -> None:
    """Begin at the even split: of two nodes, the one with fewer arcs claims half of each arc's best gain.

    `halves` are the exponentials of the half gains. Without claims, a bound takes several times the sweeps.
    """
    (nodes, _, a, b), (n, m) = problem, x.shape
    for arc in range(len(a.heads)):
        for other in range(len(b.heads)):
            i, k, half = a.heads[arc ^ 1], b.heads[other ^ 1], halves[a.kinds[arc], b.kinds[other]]
            alpha[arc, k], beta[i, other] = max(alpha[arc, k], half), max(beta[i, other], half)
    for i in range(n):
        for k in range(m):
            surplus, claims = degree(b, k) - degree(a, i), 1.0
            for s in range(a.starts[i], a.starts[i + 1]):
                claim = _claim(alpha[a.leaving[s], k], surplus)
                alpha[a.leaving[s], k], claims = 1 / claim, min(claims * claim, 1 / _TINY)
            for t in range(b.starts[k], b.starts[k + 1]):
                claim = _claim(beta[i, b.leaving[t]], -surplus)
                beta[i, b.leaving[t]], claims = 1 / claim, min(claims * claim, 1 / _TINY)
            x[i, k] = claims * math.exp(nodes[i, k] / temperature) + _TINY
    for arc in range(0, len(a.heads), 2):
        i, j = a.heads[arc + 1], a.heads[arc]
        for other in range(len(b.heads)):
            ends = alpha[arc, b.heads[other ^ 1]] * alpha[arc + 1, b.heads[other]]
            y[arc // 2, other] = (
                halves[a.kinds[arc], b.kinds[other]] ** 2 * ends * beta[i, other] * beta[j, other ^ 1]
            )
    for _ in range(_BALANCING):
        _balance(x, margins[0])


@inlined
def _claim(half: float, surplus: int) -> float:
    return half if surplus > 0 else math.sqrt(half) if surplus == 0 else 1.0


@inlined
def _projected(room: float, load: float, scaling: float) -> tuple[float, float]:
    """The factor for a load, and the new room. They meet at their geometric mean, up to a scaling of 1."""
    mean = math.sqrt((room + _TINY) * (load + _TINY))
    factor = mean / (load + _TINY)
    return (factor, mean) if factor * scaling <= 1 else (1 / scaling, room * scaling)


@kernel
def _sweep(
    a: Arcs, b: Arcs, count: int, x: Floats, y: Floats, alpha: Floats, beta: Floats, margins: Floats
) -> None:
    (n, m), q = x.shape, len(b.heads)
    by_node, by_arc = np.zeros(m), np.zeros(q)
    for _ in range(count):
        for i in range(n):
            for other in range(q):
                by_arc[other] = 0.0
            for s in range(a.starts[i], a.starts[i + 1]):
                arc = a.leaving[s]
                link, flip = arc >> 1, arc & 1
                for k in range(m):
                    by_node[k] = 0.0
                for other in range(q):
                    by_node[b.heads[other ^ flip ^ 1]] += y[link, other]
                for k in range(m):
                    by_node[k], x[i, k] = _projected(x[i, k], by_node[k], alpha[arc, k])
                    alpha[arc, k] = max(alpha[arc, k] * by_node[k], _TINY)
                for other in range(q):
                    y[link, other] *= by_node[b.heads[other ^ flip ^ 1]]
                    by_arc[other ^ flip] += y[link, other]
            for other in range(q):
                k = b.heads[other ^ 1]
                by_arc[other], x[i, k] = _projected(x[i, k], by_arc[other], beta[i, other])
                beta[i, other] = max(beta[i, other] * by_arc[other], _TINY)
            for s in range(a.starts[i], a.starts[i + 1]):
                link, flip = a.leaving[s] >> 1, a.leaving[s] & 1
                for other in range(q):
                    y[link, other] *= by_arc[other ^ flip]
        _balance(x, margins[0])


@inner
def _balance(x: Floats, scalings: Floats) -> None:
    """Scale the rows and then the columns to sums of at most 1."""
    n, m = x.shape
    sums = np.zeros(m)
    for i in range(n):
        total = _TINY
        for k in range(m):
            total += x[i, k]
        factor = 1 / max(total, scalings[i])
        scalings[i] *= factor
        for k in range(m):
            x[i, k] *= factor
            sums[k] += x[i, k]
    for k in range(m):
        sums[k] = 1 / max(sums[k], scalings[n + k], _TINY)
        scalings[n + k] *= sums[k]
    for i in range(n):
        for k in range(m):
            x[i, k] *= sums[k]
