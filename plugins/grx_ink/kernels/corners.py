"""Nodes where a path turns: corners, and the bends that keep rings and parallel arcs apart."""

import math

import numpy as np

from grx.jit import kernel
from grx.values.arrays import Floats, Ints
from grx_ink.kernels.paths import (
    BEND,
    CORNER,
    Net,
    Points,
    arc_lengths,
    arm,
    arms,
    dot,
    farthest,
    is_ring,
    norm,
)

_STEPS = 3  # samples of a path's heading for each stroke width
_BULGE = 0.35  # of its chord: a path that strays more, as an arc of 140° does, gets a bend


@kernel
def _headings(points: Points, path: Ints, lengths: Floats, count: int) -> Floats:
    """The direction of each of `count` equal pieces of a path, without jumps of 2π."""
    headings, before, heading, i = np.empty(count), points[path[0]], 0j, 1
    for piece in range(count):
        distance = lengths[-1] * (piece + 1) / count
        while i < len(path) - 1 and lengths[i] < distance:
            i += 1
        share = (lengths[i] - distance) / max(lengths[i] - lengths[i - 1], 1e-12)
        after = points[path[i]] + share * (points[path[i - 1]] - points[path[i]])
        turn = math.atan2(dot(after - before, 1j * heading), dot(after - before, heading))
        headings[piece] = headings[piece - 1] + turn if piece else 0.0
        before, heading = after, after - before
    return headings


@kernel
def _turn(headings: Floats, ring: bool, place: int, span: int) -> float:
    """How much a path turns within `span` pieces of where the piece `place` begins."""
    count, total = len(headings), 0.0
    for piece, sign in (
        (place - span - 1, -0.5),
        (place - span, -0.5),
        (place + span - 1, 0.5),
        (place + span, 0.5),
    ):
        if ring:
            total += sign * (
                headings[piece % count] + piece // count * math.copysign(2 * math.pi, headings[-1])
            )
        else:
            total += sign * headings[min(max(piece, 0), count - 1)]
    return total


@kernel
def _sharpness(headings: Floats, ring: bool, place: int, span: int) -> float:
    """The turn at a place, less the turn on either side: all of it at a corner, and none on a circle."""
    turn = _turn(headings, ring, place, span)
    flanks = _turn(headings, ring, place, 3 * span) - turn
    return abs(turn) - min(max(flanks * math.copysign(0.5, turn), 0.0), math.pi / 2)


@kernel
def mark_corners(net: Net, points: Points, radii: Floats, kinds: Ints, least: float) -> None:
    """Mark where a path turns by `least` radians more than it does nearby, within one or two widths."""
    for number in range(0, arms(net), 2):
        path, width = arm(net, number), 0.0
        for point in path:
            width += 2 * radii[point] / len(path)
        ring, lengths = is_ring(net, path), arc_lengths(points, path)
        count = int(lengths[-1] * _STEPS / max(width, 3.0) + 0.5)
        if count < 2 * _STEPS:
            continue
        headings, scores = _headings(points, path, lengths, count), np.zeros(count)
        for place in range(0 if ring else _STEPS, count if ring else count - _STEPS + 1):
            near = _sharpness(headings, ring, place, _STEPS)
            wide = _sharpness(headings, ring, place, 2 * _STEPS) if 12 * _STEPS < count or not ring else 0.0
            if max(near, wide / 1.5) > least:  # the closest turn then says where the corner is
                scores[place] = abs(_turn(headings, ring, place, 1)) + abs(_turn(headings, ring, place, 2))
        i = 0
        for place in range(count):
            best = scores[place] > 0
            for other in range(place - 2 * _STEPS + 1, place + 2 * _STEPS if best else 0):
                if other != place and (ring or 0 <= other < count):
                    rival = scores[other % count]
                    best &= rival < scores[place] or (rival == scores[place] and other % count >= place)
            if best:
                while lengths[i] + lengths[i + 1] < 2 * lengths[-1] * place / count and i < len(path) - 2:
                    i += 1
                kinds[path[i]] = CORNER if i or ring else kinds[path[i]]


@kernel
def _has_twin(net: Net, number: int, others: Ints, following: Ints) -> bool:
    """Whether another path that is no longer, or hardly longer, joins the same two nodes."""
    path = arm(net, number)
    other = others[path[0]] - 1
    while other >= 0:
        twin = arm(net, other)
        if other != number and twin[-1] == path[-1] and len(twin) < 1.2 * len(path):
            return True
        other = following[other] - 1
    return False


@kernel
def mark_bends(net: Net, points: Points, radii: Floats, kinds: Ints) -> None:
    """Split deep arcs where they bulge most, and likewise paths that would be one edge of a graph."""
    others, following = np.zeros(len(points), np.int64), np.empty(arms(net), np.int64)
    for number in range(arms(net)):  # chain the arms at each node, counted from 1
        following[number], others[arm(net, number)[0]] = others[arm(net, number)[0]], number + 1
    for number in range(0, arms(net), 2):
        path = arm(net, number)
        closed, forced = path[0] == path[-1], _has_twin(net, number, others, following)
        first, last = 0, len(path) - 1
        while first < len(path) - 1:
            place, bulge = farthest(points, path, first, last)
            deep = bulge > max(
                _BULGE * norm(points[path[last]] - points[path[first]]), 2 * radii[path[place]]
            )
            whole = last - first == len(path) - 1
            if last - first > 1 and (
                deep or (forced and whole) or (closed and halves(kinds, path, first, last))
            ):
                kinds[path[place]], last = BEND, place
                continue
            first, last = last, last + 1
            while last < len(path) - 1 and not kinds[path[last]]:
                last += 1


@kernel
def halves(kinds: Ints, path: Ints, first: int, last: int) -> bool:
    """Whether a closed path still has fewer than three nodes."""
    count = 0
    for i in range(1, len(path) - 1):
        count += kinds[path[i]] > 0
    return count < 2
