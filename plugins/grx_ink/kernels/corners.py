"""Nodes where a path turns: corners, and the bends that keep rings and parallel arcs apart."""

import math

import numpy as np

from grx.values import Floats, Ints
from grx_geometry import inlined, inner
from grx_ink.kernels.paths import (
    BEND,
    CORNER,
    Line,
    Net,
    Points,
    arc_lengths,
    arm,
    arms,
    dot,
    farthest,
    is_ring,
    mean_on,
    norm,
    retrace,
)

_STEPS = 3  # samples of a path's heading for each stroke width
_MARGIN = 6 * _STEPS + 1  # samples before and after a path
_TIP = 5  # samples: so near a free end, a turn is only the shape of the tip
_BULGE = 0.35  # of its chord: a path that strays more, as an arc of 140° does, gets a bend


@inner
def _headings(points: Points, path: Ints, lengths: Floats, count: int, ring: bool) -> Floats:
    """The direction at `count` + 1 even places along a path, without jumps of 2π, and in a margin around."""
    pieces, before, heading, i = np.zeros(count + 2 * _MARGIN), points[path[0]], 0j, 1
    for piece in range(_MARGIN, _MARGIN + count):
        distance = lengths[-1] * (piece - _MARGIN + 1) / count
        while i < len(path) - 1 and lengths[i] < distance:
            i += 1
        share = (lengths[i] - distance) / max(lengths[i] - lengths[i - 1], 1e-12)
        after = points[path[i]] + share * (points[path[i - 1]] - points[path[i]])
        if piece > _MARGIN:
            turn = math.atan2(dot(after - before, 1j * heading), dot(after - before, heading))
            pieces[piece] = pieces[piece - 1] + turn
        before, heading = after, after - before
    lap = math.copysign(2 * math.pi, pieces[_MARGIN + count - 1])
    for i in range(_MARGIN):  # a ring goes round again; another path goes straight on
        early, late = _MARGIN - 1 - i, _MARGIN + count + i
        pieces[early] = pieces[early + count] - lap if ring else 0.0
        pieces[late] = pieces[late - count] + lap if ring else pieces[late - 1]
    for i in range(len(pieces) - 1, 0, -1):
        pieces[i] = (pieces[i] + pieces[i - 1]) / 2
    return pieces


@inlined
def _sharpness(headings: Floats, place: int, span: int, ring: bool) -> float:
    """The turn at a place, less the turn on either side: all of it at a corner, and none on a circle."""
    at, after = place + _MARGIN, len(headings) - 2 * _MARGIN - place
    turn = headings[at + span] - headings[at - span]
    flanks = headings[at + 3 * span] - headings[at - 3 * span] - turn
    if not ring:  # the path may end within the flanks
        flanks *= 4 * span / max(min(place, 3 * span) + min(after, 3 * span) - 2 * span, span)
    return float(abs(turn) - min(max(flanks * math.copysign(0.5, turn), 0.0), math.pi / 2))


@inner
def _scores(headings: Floats, ring: bool, least: float) -> Floats:
    """How closely the path turns at each place that is sharp within one or two widths; elsewhere 0."""
    count = len(headings) - 2 * _MARGIN
    scores = np.zeros(count)
    for place in range(0 if ring else _STEPS, count if ring else count - _STEPS + 1):
        at = place + _MARGIN
        near, wide = _sharpness(headings, place, _STEPS, ring), _sharpness(headings, place, 2 * _STEPS, ring)
        lasts = abs(headings[at + 2 * _STEPS] - headings[at - 2 * _STEPS]) > least  # unlike a wobble
        if (lasts and near > least) or max(near, wide) > 1.7 * least:
            scores[place] = abs(headings[at + 1] + headings[at + 2] - headings[at - 1] - headings[at - 2])
    return scores


@inlined
def _is_peak(scores: Floats, place: int, ring: bool) -> bool:
    for other in range(place - 2 * _STEPS + 1, place + 2 * _STEPS):
        if ring or 0 <= other < len(scores):
            rival = scores[other % len(scores)]
            if rival > scores[place] or (rival == scores[place] and other % len(scores) < place):
                return False
    return True


@inner
def with_corners(net: Net, line: Line, least: float) -> Net:
    """The net with a node wherever a path turns by `least` radians more than it does nearby."""
    for number in range(0, arms(net), 2):
        path = arm(net, number)
        ring, lengths = is_ring(net, path), arc_lengths(line.points, path)
        count = int(lengths[-1] * _STEPS / max(2 * mean_on(line.radii, path), 3.0) + 0.5)
        if count < 2 * _STEPS:
            continue
        scores, i = _scores(_headings(line.points, path, lengths, count, ring), ring, least), 1 - ring
        for place in range(_TIP * (net.degrees[path[0]] == 1), count - _TIP * (net.degrees[path[-1]] == 1)):
            if scores[place] and _is_peak(scores, place, ring):
                while i < len(path) - 2 and lengths[i] + lengths[i + 1] < 2 * lengths[-1] * place / count:
                    i += 1
                line.kinds[path[i]] = CORNER
    return retrace(net, line.kinds, np.zeros(arms(net) // 2, np.int64))


@inner
def _twinned(net: Net) -> Ints:
    """Which paths a graph cannot hold whole: closed ones, and the longer of two with the same ends."""
    first, following = np.zeros(len(net.degrees), np.int64), np.empty(arms(net), np.int64)
    twinned = np.zeros(arms(net) // 2, np.int64)
    for number in range(arms(net)):
        path = arm(net, number)
        other = following[number] = first[path[0]]  # the arms so far at this node, counted from 1
        first[path[0]] = number + 1
        while other:
            twin = arm(net, other - 1)
            if twin[-1] == path[-1]:
                twinned[number // 2] |= len(twin) < 1.2 * len(path)
                twinned[(other - 1) // 2] |= len(path) < 1.2 * len(twin) and len(twin) > 2
            other = following[other - 1]
    return twinned


@inner
def with_bends(net: Net, line: Line) -> Net:
    """The net with deep arcs split where they bulge most, until no two paths join the same nodes."""
    points = line.points
    while True:
        twinned, changed = _twinned(net), False
        for number in range(0, arms(net), 2):
            path = arm(net, number)
            place, bulge = farthest(points, path, 0, len(path) - 1)
            chord = norm(points[path[-1]] - points[path[0]])
            if twinned[number // 2] or bulge > max(_BULGE * chord, 2 * line.radii[path[place]]):
                changed = True
                if place:  # else it is a mere link beside another, and is dropped
                    line.kinds[path[place]], twinned[number // 2] = BEND, 0
        if not changed:
            return net
        net = retrace(net, line.kinds, twinned)
