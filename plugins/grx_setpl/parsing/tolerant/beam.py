"""One step of the beam search, compiled: every hypothesis makes every move, and the best are kept.

A hypothesis has a `score`, which the search maximises, and a `rank`, by which it stays in the beam. The rank
discounts the ink gained, or the beam would favour long leaps, and it anticipates the arms that a node leaves
over. The pose is not searched for: the headings of the edges, each relative to its label, are summed, and the
length of that resultant is their von Mises log-likelihood under the best rotation.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from grx.values import Bools, Complexes, Floats, Ints
from grx_geometry import inlined, kernel
from grx_setpl.parsing.tolerant.lattice import Routes

Records: TypeAlias = NDArray[Any]
Bits: TypeAlias = NDArray[np.uint8]

HYPOTHESIS = np.dtype(
    [
        ("score", "f8"),
        ("rank", "f8"),
        ("unexplained", "f8"),  # the value of the items that are left
        ("resultant", "c16"),
        *[(name, "i4") for name in ("depth", "parent", "move", "place", "origin")],
        ("mirrored", "?"),
    ],
    align=True,
)
SEEN = np.dtype([("key", "i8"), ("score", "f8"), ("rank", "f8")])

_POSES = 12  # rotations that count as different when hypotheses are merged
_ASKEW, _STEEPER = 4.0, 3.0  # von Mises tails are too heavy: past this cost, it grows so much faster
_FEW_BYTES = 2  # in a larger drawing, hypotheses are merged even if they have explained other items
_ACROSS = 0.2  # the cosine below which a route is not tried
_TIE = 1e-9
_ENDED = 1e9  # added to the priority of a finished derivation, so that the beam never drops it


class Scoring(NamedTuple):
    """One grammar against one input. Labels go by their numbers in the automaton and in the lattice."""

    values: Floats  # (items,)
    place_costs: Floats
    mismatch: Floats
    kinds: Ints  # (places,) the column of `node_fit`
    node_fit: Floats  # (expected labels, found labels) log-probabilities
    edge_fit: Floats
    outcomes: Complexes  # (expected labels, outcomes) the directions of an edge label, padded with 0
    outcome_weights: Floats
    free: Bools  # (expected labels,) whether an edge needs no ink
    drawn: bool
    rotate: bool
    wrong_direction: float  # the most that a direction costs
    missing_edge: float
    tip_costs: Floats
    merged_nodes: float
    reused_place: float
    discount: float  # the share of the ink gained that the rank leaves out


@kernel
def advance(
    beam: tuple[Records, Ints, Bits],
    automaton: tuple[Records, Records, Records, Records],
    routes: Routes,
    scoring: Scoring,
    seen: Records,
    bounds: tuple[int, float, float],
) -> tuple[Records, Ints, Bits, bool]:
    """The next beam, and whether it had to leave a hypothesis out.

    A beam is its hypotheses, their stacks and the items that they have explained, as bits. On a stack, each
    state lies on top of its nodes' places. `seen` is a hash table of the stacks so far. `bounds` are the
    width of the beam, its margin in rank, and the score to beat.
    """
    (hypotheses, stacks, used), (states, moves, edges, cells), (width, margin, best) = beam, automaton, bounds
    top, deepest, cut, places = -np.inf, 0, False, np.zeros(2 * len(scoring.kinds) + 2, np.int64)
    candidates, priorities = [(0, 0, 0)][:0], [0.0][:0]
    for parent in range(len(hypotheses)):
        old = hypotheses[parent]
        state = states[stacks[parent, old.depth - 1]]
        base = old.depth - 1 - state.size
        for number in range(state.first_move, state.end_move):
            move = moves[number]
            deepest = max(deepest, base + move.end_cell - move.first_cell)
            ends = move.ends and base == 0
            for place in places[: _options(old, move, edges, stacks[parent, base:], routes, scoring, places)]:
                cost, gain, _, guess = _placing(
                    old, move, edges, place, stacks, parent, base, used, parent, False, routes, scoring
                )
                if old.score + old.unexplained - cost <= best:
                    continue
                rank = old.rank + (1 - scoring.discount) * gain - cost - guess
                if ends and old.score + gain - cost > best:
                    priorities.append(-_ENDED - old.score - gain + cost)
                    candidates.append((parent, number, place))
                elif not ends and rank > top - margin:
                    top = max(top, rank)
                    priorities.append(-rank)
                    candidates.append((parent, number, place))
                else:
                    cut = cut or not ends

    room, count, kept = min(2 * width, len(candidates)), 0, 0
    following = np.empty(room, hypotheses.dtype)
    new_stacks, new_used = np.zeros((room, deepest), np.int64), np.empty((room, used.shape[1]), np.uint8)
    for index in np.argsort(np.array(priorities)):
        ends = priorities[index] < -_ENDED / 2
        if ends and count == width:
            continue
        if not ends and (kept == width or -priorities[index] <= top - margin):
            cut = True
            break
        parent, number, place = candidates[index]
        old, move, new = hypotheses[parent], moves[number], following[count]
        base = old.depth - 1 - states[stacks[parent, old.depth - 1]].size
        for byte in range(used.shape[1]):
            new_used[count, byte] = used[parent, byte]
        cost, gain, new.resultant, guess = _placing(
            old, move, edges, place, stacks, parent, base, new_used, count, True, routes, scoring
        )
        new.score, new.unexplained = old.score + gain - cost, old.unexplained - gain
        new.rank = old.rank + (1 - scoring.discount) * gain - cost - guess
        new.parent, new.move, new.place, new.mirrored = parent, number, place, old.mirrored
        new.origin = place if old.origin < 0 else old.origin
        new.depth = base + move.end_cell - move.first_cell
        key = (
            1
            + new.mirrored
            + 2 * int((np.angle(new.resultant) / np.pi + 1) * _POSES / 2 if scoring.rotate else 0)
        )
        for at in range(new.depth):
            if at < base:
                value = stacks[parent, at]
            else:
                cell = cells[move.first_cell + at - base]
                value = cell.constant if cell.source < 0 else stacks[parent, base + cell.source]
                value = place if cell.source == move.node >= 0 else value
            new_stacks[count, at] = value
            key = _mixed(key, value)
        for byte in range(used.shape[1] if used.shape[1] <= _FEW_BYTES or not scoring.drawn else 0):
            key = _mixed(key, new_used[count, byte])
        if _is_new(seen[(key >> 24) % len(seen)], key, new):
            count, kept = count + 1, kept + (not ends)
    return following[:count], new_stacks[:count], new_used[:count], cut


@inlined
def _options(
    old: Any, move: Any, edges: Records, frame: Ints, routes: Routes, scoring: Scoring, places: Ints
) -> int:
    """List the `places` where a move may put its node, and give their number.

    They are those that its first neighbour reaches. Without geometry, the routes hold few missing edges, so
    the second neighbour is tried as well. A node with no placed neighbour may be anywhere.
    """
    count = anchors = 0
    for index in range(move.first_edge, move.end_edge):
        edge = edges[index]
        if edge.other == move.node or scoring.free[edge.label] or anchors == (1 if scoring.drawn else 2):
            continue
        anchor, anchors = frame[edge.other], anchors + 1
        places[count], count = anchor, count + 1
        for route in range(routes.first[anchor], routes.first[anchor + 1]):
            if not (scoring.drawn and _astray(old, routes.heading[route], edge.label, scoring)):
                places[count], count = routes.target[route], count + 1
    for place in range(0 if anchors else 1 if move.node < 0 else len(scoring.kinds)):
        places[count], count = place, count + 1
    return count


@inlined
def _astray(old: Any, heading: complex, label: int, scoring: Scoring) -> bool:
    """A quick test for a route that runs across or against its label, and would cost too much to be kept."""
    pose = old.resultant if scoring.rotate else 1 + 0j
    if _length(heading) < _ASKEW or scoring.outcomes[label, 0] == 0:
        return False
    relative = (-heading.conjugate() if old.mirrored else heading) * pose.conjugate()
    for outcome in range(scoring.outcomes.shape[1]):
        way = scoring.outcomes[label, outcome]
        if way != 0 and (relative * way.conjugate()).real >= _ACROSS * _length(relative):
            return False
    return True


@inlined
def _mixed(key: int, value: int) -> int:
    """A step of a multiplicative hash, with the multiplier of xorshift64*."""
    return ((key ^ (key >> 29)) + value + 2) * 0x2545F4914F6CDD1D


@inlined
def _is_new(entry: Any, key: int, new: Any) -> bool:
    """Whether no earlier hypothesis with this stack was as good, by score and by rank. Notes this one."""
    if entry.key != key:
        entry.key, entry.score, entry.rank = key, -np.inf, -np.inf
    better: bool = new.score > entry.score + _TIE or new.rank > entry.rank + _TIE
    entry.score, entry.rank = max(entry.score, new.score), max(entry.rank, new.rank)
    return better


@inlined
def _placing(
    old: Any,
    move: Any,
    edges: Records,
    place: int,
    stacks: Ints,
    parent: int,
    base: int,
    used: Bits,
    row: int,
    mark: bool,
    routes: Routes,
    scoring: Scoring,
) -> tuple[float, float, complex, float]:
    """The cost and gain of a move that puts its node on `place`, the new resultant, and the costs to come."""
    cost, gain, resultant, merged = -move.weight, 0.0, old.resultant, False
    guess = 0.0
    if move.node < 0:
        return cost, gain, resultant, 0.0
    for index in range(move.first_edge, move.end_edge):
        edge = edges[index]
        source = place if edge.other == move.node else stacks[parent, base + edge.other]
        if source == place and edge.other != move.node:
            cost, merged = cost + (scoring.tip_costs[place] if edge.pendant else scoring.merged_nodes), True
            continue
        if scoring.free[edge.label]:
            continue
        route, end = routes.first[source], routes.first[source + 1]
        while route < end:  # a binary search
            middle = (route + end) // 2
            route, end = (middle + 1, end) if routes.target[middle] < place else (route, middle)
        if route == routes.first[source + 1] or routes.target[route] != place:
            cost += scoring.missing_edge
            continue
        guess += routes.forfeit[route]
        cost += routes.cost[route] - scoring.edge_fit[edge.label, routes.label[route]]
        for entry in range(routes.first_item[route], routes.first_item[route + 1]):
            item = routes.item[entry]
            if _explained(used, row, item, mark):
                cost += routes.reuse[entry]
            elif item >= len(scoring.kinds):
                gain += scoring.values[item]
        heading = -routes.heading[route].conjugate() if old.mirrored else routes.heading[route]
        if heading != 0 and scoring.outcomes[edge.label, 0] != 0:
            fit, before = -np.inf, resultant
            for outcome in range(scoring.outcomes.shape[1]):
                after = before + heading * scoring.outcomes[edge.label, outcome].conjugate()
                own = scoring.outcome_weights[edge.label, outcome] + (
                    _length(after) if scoring.rotate else after.real
                )
                if own > fit:
                    fit, resultant = own, after
            askew = _length(heading) + (_length(before) if scoring.rotate else before.real) - fit
            cost += min(askew + _STEEPER * max(askew - _ASKEW, 0), scoring.wrong_direction)
    if merged:
        return cost, gain, resultant, guess
    if _explained(used, row, place, mark):
        cost += scoring.reused_place
    else:
        gain += scoring.values[place]
    cost += scoring.place_costs[place] - scoring.node_fit[move.label, scoring.kinds[place]]
    return (
        cost,
        gain,
        resultant,
        guess + scoring.mismatch[place, min(move.degree, scoring.mismatch.shape[1] - 1)],
    )


@inlined
def _explained(used: Bits, row: int, item: int, mark: bool) -> bool:
    before = used[row, item >> 3]
    if mark:
        used[row, item >> 3] = before | 1 << (item & 7)
    return bool(before >> (item & 7) & 1)


@inlined
def _length(vector: complex) -> float:
    """Several times as fast as `abs`, which guards against overflow."""
    return float(np.sqrt(vector.real**2 + vector.imag**2))
