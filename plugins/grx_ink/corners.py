"""Corner detection, and the bend nodes that split loops, parallel paths and deep arcs."""

import math

import numpy as np

from grx.values import Complexes, Floats, Ints
from grx_geometry import inlined, inner
from grx_ink.paths import (
    BEND,
    CORNER,
    CentreLine,
    Skeleton,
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

_STEPS = 3  # samples of a path's tangent angle for each stroke width
_MARGIN = 6 * _STEPS + 1  # samples before and after a path: `_sharpness` looks 3 spans of 2 widths each way
_TIP = 5  # samples: so near a free end, a turn is only the shape of the tip
_BULGE = 0.35  # of its chord: a deeper path gets a bend. An arc of 140° is tan(140° / 4) / 2 deep.


@inner
def _tangent_angles(points: Complexes, path: Ints, lengths: Floats, count: int, ring: bool) -> Floats:
    """The unwrapped tangent angle at `count` + 1 evenly spaced points of a path, with a margin around."""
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
def _sharpness(angles: Floats, place: int, span: int, ring: bool) -> float:
    """The turn at a place, less the turn on either side: all of it at a corner, and none on a circle."""
    at, after = place + _MARGIN, len(angles) - 2 * _MARGIN - place
    turn = angles[at + span] - angles[at - span]
    flanks = angles[at + 3 * span] - angles[at - 3 * span] - turn
    if not ring:  # the path may end within the flanks
        flanks *= 4 * span / max(min(place, 3 * span) + min(after, 3 * span) - 2 * span, span)
    return float(abs(turn) - min(max(flanks * math.copysign(0.5, turn), 0.0), math.pi / 2))


@inner
def _corner_response(angles: Floats, ring: bool, least: float) -> Floats:
    """The corner response: the local turn where the path is sharp within one or two widths, else 0."""
    count = len(angles) - 2 * _MARGIN
    scores = np.zeros(count)
    for place in range(0 if ring else _STEPS, count if ring else count - _STEPS + 1):
        at = place + _MARGIN
        near, wide = _sharpness(angles, place, _STEPS, ring), _sharpness(angles, place, 2 * _STEPS, ring)
        persists = abs(angles[at + 2 * _STEPS] - angles[at - 2 * _STEPS]) > least  # a wobble turns back
        if (persists and near > least) or max(near, wide) > 1.7 * least:
            scores[place] = abs(angles[at + 1] + angles[at + 2] - angles[at - 1] - angles[at - 2])
    return scores


@inlined
def _is_local_maximum(scores: Floats, place: int, ring: bool) -> bool:
    for other in range(place - 2 * _STEPS + 1, place + 2 * _STEPS):
        if ring or 0 <= other < len(scores):
            neighbour = scores[other % len(scores)]
            if neighbour > scores[place] or (neighbour == scores[place] and other % len(scores) < place):
                return False
    return True


@inner
def with_corners(graph: Skeleton, line: CentreLine, least: float) -> Skeleton:
    """The skeleton with a node wherever a path turns by `least` radians more than it does nearby."""
    for number in range(0, arms(graph), 2):
        path = arm(graph, number)
        ring, lengths = is_ring(graph, path), arc_lengths(line.points, path)
        count = int(lengths[-1] * _STEPS / max(2 * mean_on(line.radii, path), 3.0) + 0.5)
        if count < 2 * _STEPS:
            continue
        scores = _corner_response(_tangent_angles(line.points, path, lengths, count, ring), ring, least)
        head, tail, i = _TIP * (graph.degrees[path[0]] == 1), _TIP * (graph.degrees[path[-1]] == 1), 1 - ring
        for place in range(head, count - tail):
            if scores[place] and _is_local_maximum(scores, place, ring):
                while i < len(path) - 2 and lengths[i] + lengths[i + 1] < 2 * lengths[-1] * place / count:
                    i += 1
                line.kinds[path[i]] = CORNER
    return retrace(graph, line.kinds, np.zeros(arms(graph) // 2, np.int64))


@inner
def _loops_and_parallels(graph: Skeleton) -> Ints:
    """The paths that a simple graph cannot hold: closed ones, and the longer of two with the same ends."""
    first, following = np.zeros(len(graph.degrees), np.int64), np.empty(arms(graph), np.int64)
    must_split = np.zeros(arms(graph) // 2, np.int64)
    for number in range(arms(graph)):
        path = arm(graph, number)
        other = following[number] = first[path[0]]  # the arms so far at this node, counted from 1
        first[path[0]] = number + 1
        while other:
            parallel = arm(graph, other - 1)
            if parallel[-1] == path[-1]:
                must_split[number // 2] |= len(parallel) < 1.2 * len(path)
                must_split[(other - 1) // 2] |= len(path) < 1.2 * len(parallel) and len(parallel) > 2
            other = following[other - 1]
    return must_split


@inner
def with_bends(graph: Skeleton, line: CentreLine) -> Skeleton:
    """The skeleton with deep arcs split where they bulge most, until no two paths join the same nodes."""
    points = line.points
    while True:
        must_split, changed = _loops_and_parallels(graph), False
        for number in range(0, arms(graph), 2):
            path = arm(graph, number)
            place, bulge = farthest(points, path, 0, len(path) - 1)
            chord = norm(points[path[-1]] - points[path[0]])
            if must_split[number // 2] or bulge > max(_BULGE * chord, 2 * line.radii[path[place]]):
                changed = True
                if place:  # else it is a single link parallel to another path, and is dropped
                    line.kinds[path[place]], must_split[number // 2] = BEND, 0
        if not changed:
            return graph
        graph = retrace(graph, line.kinds, must_split)
