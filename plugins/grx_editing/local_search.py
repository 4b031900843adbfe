"""Good mappings by iterated greedy search (Ruiz and Stützle, Eur. J. Oper. Res. 177, 2007).

A trial frees a few connected pieces, pairs their nodes again one by one, and then swaps partners while that
gains. Regrowing a piece moves a whole branch at once, which swaps alone cannot.
"""

from typing import Any, NamedTuple

import numpy as np

from grx.values import Floats, Ints
from grx_editing.colours import mixed
from grx_editing.problem import Problem, gain_of
from grx_geometry import inner, kernel

_NONE: Any = np.int64(-1)  # for a literal -1, numba would compile `_pair` again
_PIECES, _PIECE = 3, 24  # the most pieces that a trial frees, and the most nodes of each


class _State(NamedTuple):
    mapping: Ints
    owner: Ints
    gains: Floats  # what pairing i with k gains, given the other pairs


@kernel
def improve(
    problem: Problem, hints: Floats, start: Ints, trials: int, enough: float, noise: float, seed: int
) -> tuple[float, Ints]:
    """The best gain and mapping after `trials` from `start`, or once one gains `enough`.

    `hints` are added to the gains when a partner is chosen, and so is up to `noise` at random.
    """
    n, m = problem.nodes.shape
    state = _State(np.full(n, -1), np.full(m, -1), problem.nodes.copy())
    best, current, queue = start.copy(), start.copy(), np.full(n, 0)
    most = now = gain_of(problem, start)
    for trial in range(trials):
        if most >= enough:
            break
        seed = mixed(seed + trial)
        for i in range(n):
            if state.mapping[i] != current[i]:
                _pair(problem, state, i, _NONE)
        for i in range(n):
            if state.mapping[i] != current[i]:
                _pair(problem, state, i, current[i])
        for piece in range(1 + (seed >> 40) % _PIECES):
            _free(problem, state, queue, mixed(seed + piece))
        _regrow(problem, state, hints, noise, seed)
        _swap(problem, state, noise * 1e-9)
        gain = gain_of(problem, state.mapping)
        if gain >= now or (gain >= most - 4 * noise and (seed >> 20) % 4 == 0):
            now, current = gain, state.mapping.copy()
        if gain > most:
            most, best = gain, current
    return most, best


@inner
def _pair(problem: Problem, state: _State, i: int, partner: int) -> None:
    """Give i the free node `partner`, or none."""
    (_, links, a, b), (mapping, owner, gains) = problem, state
    for k, sign in (mapping[i], -1.0), (partner, 1.0):
        if k >= 0:
            owner[k] = i if sign > 0 else -1
            for s in range(a.starts[i], a.starts[i + 1]):
                arc = a.leaving[s]
                for t in range(b.starts[k], b.starts[k + 1]):
                    other = b.leaving[t]
                    gains[a.heads[arc], b.heads[other]] += sign * links[a.kinds[arc], b.kinds[other]]
    mapping[i] = partner


@inner
def _free(problem: Problem, state: _State, queue: Ints, seed: int) -> None:
    """Unpair a random number of nodes, breadth first from a random one."""
    a, n = problem.a, len(queue)
    queue[0], size, count, done = seed % n, 1 + (seed >> 20) % min(n, _PIECE), 1, 0
    _pair(problem, state, queue[0], _NONE)
    while done < count:
        for s in range(a.starts[queue[done]], a.starts[queue[done] + 1]):
            j = a.heads[a.leaving[s]] + 0  # signed
            if state.mapping[j] >= 0 and count < size:
                _pair(problem, state, j, _NONE)
                queue[count], count = j, count + 1
        done += 1


@inner
def _regrow(problem: Problem, state: _State, hints: Floats, noise: float, seed: int) -> None:
    """Pair the free nodes, always the most promising pair next."""
    a, (mapping, owner, gains), (n, m) = problem.a, state, hints.shape
    rows, columns, count, width = np.full(n, 0), np.full(m, 0), 0, 0
    for i in range(n):
        if mapping[i] < 0:
            rows[count], count = i, count + 1
    for k in range(m):
        if owner[k] < 0:
            columns[width], width = k, width + 1
    favourite, promise = np.full(n, -1), np.zeros(n)
    for left in range(count, 0, -1):
        leader = 0
        for row in range(left):
            i = rows[row]
            if favourite[i] < 0 or owner[favourite[i]] >= 0:
                promise[i], salt = -np.inf, mixed(seed + i)
                for k in columns[:width]:
                    value = (
                        gains[i, k] + hints[i, k] + noise / 1024 * ((salt * (k + 1) * (k + 7) >> 24) & 1023)
                    )
                    if value > promise[i]:
                        promise[i], favourite[i] = value, k
            if promise[i] > promise[rows[leader]]:
                leader = row
        i, rows[leader] = rows[leader], rows[left - 1]
        _pair(problem, state, i, favourite[i])
        width -= 1
        for column in range(width):
            if columns[column] == mapping[i]:
                columns[column] = columns[width]
        for s in range(a.starts[i], a.starts[i + 1]):
            favourite[a.heads[a.leaving[s]]] = -1


@inner
def _swap(problem: Problem, state: _State, least: float) -> None:
    """Move, swap or unpair nodes until no such step gains over `least`."""
    (_, links, a, b), (mapping, owner, gains), (n, m) = problem, state, state.gains.shape
    shared, arc_to, calm, i = np.zeros(m), np.full(n, -1), 0, 0
    while calm < n:
        i, calm = (i + 1) % n, calm + 1
        old = mapping[i]
        if old >= 0:  # a link between the two nodes of a swap is in both their gains, and is turned round
            for s in range(a.starts[i], a.starts[i + 1]):
                arc_to[a.heads[a.leaving[s]]] = a.leaving[s]
            for t in range(b.starts[old], b.starts[old + 1]):
                other = b.leaving[t]
                j = owner[b.heads[other]]
                if j >= 0 and arc_to[j] >= 0:
                    row = a.kinds[arc_to[j]]
                    shared[b.heads[other]] = links[row, b.kinds[other]] + links[row, b.kinds[other ^ 1]]
            for s in range(a.starts[i], a.starts[i + 1]):
                arc_to[a.heads[a.leaving[s]]] = -1
        top, new = 0.0, -1
        for k in range(m):
            value, j = gains[i, k], owner[k]
            if j >= 0:
                value += (gains[j, old] if old >= 0 else 0.0) + shared[k] - gains[j, k]
            shared[k] = 0.0
            if value > top:
                top, new = value, k
        if new != old and top > (gains[i, old] if old >= 0 else 0.0) + least:
            j, calm = owner[new] if new >= 0 else -1, 0
            _pair(problem, state, i, _NONE)
            if j >= 0:
                _pair(problem, state, j, old)
            _pair(problem, state, i, new)
