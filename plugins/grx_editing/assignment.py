"""Linear assignment by shortest augmenting paths, with the dual variables that scipy's solver does not give.

R. Jonker and A. Volgenant, "A shortest augmenting path algorithm for dense and sparse linear assignment
problems", Computing 38, 1987.
"""

import numpy as np

from grx.values import Floats, Ints
from grx_geometry import inner


@inner
def assign(profits: Floats) -> tuple[float, Ints, Floats, Floats]:
    """The greatest total profit, each row's column, and duals u and v, for which u + v ≥ profit and v ≥ 0.

    There are no more rows than columns. A negative profit counts as 0, since the row can go without.
    """
    rows, columns = profits.shape
    u, v, distance = np.zeros(rows), np.zeros(columns), np.zeros(columns)
    chosen, owner = np.full(rows, -1), np.full(columns, -1)
    before, order = np.full(columns, -1), np.full(columns, -1)
    for start in range(rows):
        for k in range(columns):
            order[k], distance[k] = k, np.inf
        i, reached, unseen, k = start, 0.0, columns, 0
        while i >= 0:
            nearest, place, base = np.inf, 0, reached + u[i]
            for slot in range(unseen):
                k = order[slot]
                length = base + v[k] - max(profits[i, k], 0.0)
                if length < distance[k]:
                    distance[k], before[k] = length, i
                if distance[k] < nearest or (distance[k] == nearest and owner[k] < 0):
                    nearest, place = distance[k], slot
            unseen -= 1
            k, reached = order[place], nearest
            order[place], order[unseen], i = order[unseen], k, owner[k]
        u[start] -= reached
        for slot in range(unseen + 1, columns):
            seen = order[slot]
            u[owner[seen]] -= reached - distance[seen]
            v[seen] += reached - distance[seen]
        while k >= 0:
            owner[k] = i = before[k]
            chosen[i], k = k, chosen[i]
    total = 0.0
    for i in range(rows):
        total += max(profits[i, chosen[i]], 0.0)
    return total, chosen, u, v
