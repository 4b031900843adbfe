"""Removes what thinning adds: spurs at bumps and corners, and the second junction of a crossing."""

import numpy as np

from grx.values import Ints
from grx_geometry import inlined, inner
from grx_ink.kernels.paths import DOT, Line, Net, arc_lengths, arm, arms, norm, retrace

_STUB = 0.6  # widths: a stroke whose centre line is shorter is a dot
_CORNER = 1.45  # radii: how far the corner of a square end lies from the skeleton
_GRAIN = 6.0  # pixels: the least width by which spurs are judged, as the pixels themselves make bumps


@inlined
def _stays_within(line: Line, path: Ints, radius: float, swell: float, margin: float) -> bool:
    """Whether a path's ink stands out of a disc at its first point by less than `margin`.

    The discs of both count `swell` times as wide, and none of the path's is wider than that disc.
    """
    for point in path[:0:-1]:
        room = margin + swell * max(radius - line.radii[point], 0)
        if norm(line.points[point] - line.points[path[0]]) >= room:
            return False
    return True


@inner
def _prune(net: Net, line: Line, dropped: Ints, spur: float, width: float) -> None:
    """Drop the free branches that hardly stand out of their junction's ink, and turn stubs into dots.

    Ink up to two pens wide is strokes that ran together, so there a branch need only stand out of the pen.
    """
    points, radii = line.points, line.radii
    for number in range(arms(net)):
        path = arm(net, number)
        root, middle, tip = path[0], path[len(path) // 2], path[-1]
        if net.degrees[tip] != 1 or dropped[number // 2]:
            continue
        if net.degrees[root] > 2:
            radius = min(radii[root], 0.55 * width) if radii[root] < width else radii[root]
            margin = spur * max(width, radius, _GRAIN)
            dropped[number // 2] = _stays_within(line, path, radius, _CORNER, margin)
        elif _stays_within(line, path, radii[middle], 1.0, _STUB * max(2 * radii[middle], width, 3.0)):
            dropped[number // 2], line.kinds[middle] = 1, DOT
            points[middle] = (points[root] + points[tip]) / 2


@inner
def _merge(net: Net, line: Line, dropped: Ints, merge: float, width: float) -> None:
    """Drop the short paths between junctions, and make one junction of their ends."""
    points, radii = line.points, line.radii
    into, absorbed = np.zeros(len(points), np.int64), np.zeros(len(points), np.int64)  # into: counted from 1
    for number in range(0, arms(net), 2):
        path = arm(net, number)
        a, b = path[0], path[-1]
        if net.degrees[a] < 3 or net.degrees[b] < 3:
            continue
        reach = max(merge * (radii[a] + radii[b]) - 0.7 * width, 1.5)
        while into[a] or into[b]:
            a, b = into[a] - 1 if into[a] else a, into[b] - 1 if into[b] else b
        if a != b and norm(points[a] - points[b]) < reach and arc_lengths(points, path)[-1] < 1.3 * reach:
            dropped[number // 2], into[b], radii[a] = 1, a + 1, max(radii[a], radii[b])
            absorbed[a] += absorbed[b] + 1
            points[a] += (points[b] - points[a]) * ((absorbed[b] + 1) / (absorbed[a] + 1))
    for number in range(arms(net)):
        path = arm(net, number)
        while into[path[0]]:
            path[0] = into[path[0]] - 1


@inner
def tidy(net: Net, line: Line, spur: float, merge: float, width: float) -> Net:
    """The net without spurs and split junctions. A junction that loses all its arms is a dot."""
    dropped, changes = np.zeros(arms(net) // 2, np.int64), 0
    _prune(net, line, dropped, spur, width)
    _merge(net, line, dropped, merge, width)
    for drop in dropped:
        changes += int(drop)
    if not changes:
        return net
    tidied = retrace(net, line.kinds, dropped)
    for number in range(arms(net)):
        node = arm(net, number)[0]
        if net.degrees[node] > 2 and not tidied.degrees[node]:
            line.kinds[node] = DOT
    return tidied
