"""Removes what thinning adds: spurs at bumps and corners, and the second junction of a crossing."""

import numpy as np

from grx.jit import inner, leaf
from grx.values.arrays import Floats, Ints
from grx_ink.kernels.paths import DOT, Line, Net, Points, arc_lengths, arm, arms, norm, retrace

_STUB = 0.6  # widths: a stroke whose centre line is shorter is a dot


@leaf
def _stays_within(points: Points, radii: Floats, path: Ints, reach: float) -> bool:
    """Whether all the ink of a path is within `reach` of its first point."""
    i = len(path) - 1
    while i and norm(points[path[i]] - points[path[0]]) + radii[path[i]] < reach:
        i -= 1
    return not i


@inner
def _prune(net: Net, line: Line, dropped: Ints, spur: float, width: float) -> None:
    """Drop the free branches that hardly stand out of their junction's ink, and turn stubs into dots."""
    points, radii = line.points, line.radii
    for number in range(arms(net)):
        path = arm(net, number)
        root, middle, tip = path[0], path[len(path) // 2], path[-1]
        if net.degrees[tip] != 1 or dropped[number // 2]:
            continue
        if net.degrees[root] > 2:
            reach = radii[root] + spur * max(width, 1.3 * radii[root], 5.0)
            dropped[number // 2] = _stays_within(points, radii, path, reach)
        elif _stays_within(points, radii, path, radii[middle] + _STUB * max(2 * radii[middle], width, 3.0)):
            dropped[number // 2], line.kinds[middle] = 1, DOT
            points[middle] = (points[root] + points[tip]) / 2


@inner
def _merge(net: Net, line: Line, dropped: Ints, merge: float) -> None:
    """Drop the short paths between junctions, and make one junction of their ends."""
    points, radii = line.points, line.radii
    into, absorbed = np.zeros(len(points), np.int64), np.zeros(len(points), np.int64)  # into: counted from 1
    for number in range(0, arms(net), 2):
        path = arm(net, number)
        a, b = path[0], path[-1]
        if net.degrees[a] < 3 or net.degrees[b] < 3:
            continue
        reach = max(merge * (radii[a] + radii[b]), 1.5)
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
    _merge(net, line, dropped, merge)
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
