"""Ceilings on the gain of any mapping, which are lower bounds on the edit distance.

The gain of a pair of links is split between its two ends. A pair of nodes then profits at most by the best
pairing of their arcs, and a linear assignment of the profits is a ceiling. An even split gives the bound
BRANCH (Blumenthal and Gamper, "Improved lower bounds for graph edit distance", IEEE TKDE 30(3), 2018). Any
split is valid, so the `relaxation` that chooses a better one need not converge.
"""

from typing import NamedTuple

import numpy as np

from grx.values import Floats, Ints
from grx_editing.assignment import assign
from grx_editing.problem import Problem, degree, gain_of
from grx_geometry import inner, kernel

FREE, DELETED = -1, -2  # in a partial mapping
_FEW_ARCS = 4  # up to which a node's arcs are paired exactly, through all their subsets


class Multipliers(NamedTuple):
    """What an arc claims at its tail if that is paired with a given node. All 0 for an even split."""

    a: Floats  # (arcs of a, m)
    b: Floats  # (n, arcs of b)


@kernel
def ceiling(problem: Problem, multipliers: Multipliers, partial: Ints) -> tuple[float, Floats, Ints, float]:
    """The most that a completion of the mapping `partial` gains; regrets; one completion and its gain.

    Pairing the free nodes i and k lowers the ceiling by `regrets[i, k]` or more. The last column is deletion.
    """
    n, m = problem.nodes.shape
    rows, columns, owner, count, width = np.full(n, -1), np.full(m, -1), np.full(m, -1), 0, 0
    for i in range(n):
        if partial[i] == FREE:
            rows[count], count = i, count + 1
        elif partial[i] >= 0:
            owner[partial[i]] = i
    for k in range(m):
        if owner[k] < 0:
            columns[width], width = k, width + 1
    profits = _profits(problem, multipliers, partial, owner, rows[:count], columns[:width])
    total, chosen, u, v = assign(profits)
    regrets, completion = np.full((n, m + 1), np.inf), np.full(n, -1)
    for i in range(n):
        completion[i] = max(partial[i], -1)
    total += gain_of(problem, completion)
    for row in range(count):
        completion[rows[row]] = columns[chosen[row]] if profits[row, chosen[row]] >= 0 else -1
        regrets[rows[row], m] = u[row]
        for column in range(width):
            regrets[rows[row], columns[column]] = u[row] + v[column] - profits[row, column]
    return total, regrets, completion, gain_of(problem, completion)


@inner
def _profits(
    problem: Problem, multipliers: Multipliers, partial: Ints, owner: Ints, rows: Ints, columns: Ints
) -> Floats:
    """For free nodes: their own gain, that of their links to paired nodes, and their share of the rest."""
    (nodes, links, a, b), (alpha, beta) = problem, multipliers
    profits = np.full((len(rows), len(columns)), 0.0)
    best, shares, subsets = np.zeros(len(b.heads)), np.zeros(len(b.heads)), np.zeros(1 << _FEW_ARCS)
    for row, i in enumerate(rows):
        for column, k in enumerate(columns):
            first, width = b.starts[k], degree(b, k)
            full = (1 << width) - 1 if 1 < width <= _FEW_ARCS and degree(a, i) > 1 else 0
            for t in range(width):
                best[t] = 0.0
            for subset in range(full + 1):
                subsets[subset] = 0.0
            certain, by_rows, covered = nodes[i, k], 0.0, 0.0
            for s in range(a.starts[i], a.starts[i + 1]):
                arc = a.leaving[s]
                j, most, excess = a.heads[arc], 0.0, 0.0
                for t in range(width):
                    other = b.leaving[first + t]
                    far, gain, share = b.heads[other], links[a.kinds[arc], b.kinds[other]], 0.0
                    if partial[j] == FREE and owner[far] < 0:
                        lead = alpha[arc, k] + beta[i, other] - alpha[arc ^ 1, far] - beta[j, other ^ 1]
                        share = min(max((gain + lead) / 2, 0.0), gain)
                    elif partial[j] == far:
                        certain += gain
                    most, excess = max(most, share), max(excess, share - beta[i, other])
                    best[t], shares[t] = max(best[t], share), share
                by_rows, covered = by_rows + most, covered + excess
                for subset in range(full if most else 0, 0, -1):
                    value = subsets[subset]
                    for t in range(_FEW_ARCS):
                        value = max(value, subsets[subset & ~(1 << t)] + shares[t] * (subset >> t & 1))
                    subsets[subset] = value
            by_columns = 0.0
            for t in range(width):
                by_columns += best[t]
                covered += min(best[t], beta[i, b.leaving[first + t]])
            # Past a few arcs, the least of three solutions of the pairing's dual stands in for it.
            profits[row, column] = certain + (subsets[full] if full else min(by_rows, by_columns, covered))
    return profits
