"""Pruning of the artefacts of thinning: spurs at bumps and corners, and the second junction of a crossing."""

import numpy as np

from grx.values import Ints
from grx_geometry import inlined, inner
from grx_ink.paths import DOT, CentreLine, Skeleton, arc_lengths, arm, arms, norm, retrace

_STUB = 0.6  # widths: a stroke whose centre line is shorter is a dot
_CORNER = 1.45  # radii: just over √2, the distance from the skeleton to the corner of a square end
_LEAST_WIDTH = 6.0  # pixels: the least width by which spurs are judged, as the pixels themselves make bumps


@inlined
def _stays_within(line: CentreLine, path: Ints, radius: float, scale: float, margin: float) -> bool:
    """Whether a path's ink protrudes by less than `margin` from the disc of `radius` at its first point.

    The path's ink is a disc at each point, of at most `radius`. All radii are multiplied by `scale`.
    """
    for point in path[:0:-1]:
        room = margin + scale * max(radius - line.radii[point], 0)
        if norm(line.points[point] - line.points[path[0]]) >= room:
            return False
    return True


@inner
def _prune_spurs(graph: Skeleton, line: CentreLine, dropped: Ints, spur: float, width: float) -> None:
    """Drop the free branches that hardly stand out of their junction's ink, and turn stubs into dots.

    Ink up to two pens wide is taken as merged strokes, so there a branch is compared with the pen's radius.
    """
    points, radii = line.points, line.radii
    for number in range(arms(graph)):
        path = arm(graph, number)
        root, middle, tip = path[0], path[len(path) // 2], path[-1]
        if graph.degrees[tip] != 1 or dropped[number // 2]:
            continue
        if graph.degrees[root] > 2:
            radius = min(radii[root], 0.55 * width) if radii[root] < width else radii[root]
            margin = spur * max(width, radius, _LEAST_WIDTH)
            dropped[number // 2] = _stays_within(line, path, radius, _CORNER, margin)
        elif _stays_within(line, path, radii[middle], 1.0, _STUB * max(2 * radii[middle], width, 3.0)):
            dropped[number // 2], line.kinds[middle] = 1, DOT
            points[middle] = (points[root] + points[tip]) / 2


@inner
def _merge_junctions(graph: Skeleton, line: CentreLine, dropped: Ints, merge: float, width: float) -> None:
    """Drop the short paths between junctions, and make one junction of their ends."""
    points, radii = line.points, line.radii
    into, absorbed = np.zeros(len(points), np.int64), np.zeros(len(points), np.int64)  # into: counted from 1
    for number in range(0, arms(graph), 2):
        path = arm(graph, number)
        a, b = path[0], path[-1]
        if graph.degrees[a] < 3 or graph.degrees[b] < 3:
            continue
        reach = max(merge * (radii[a] + radii[b]) - 0.7 * width, 1.5)
        while into[a] or into[b]:
            a, b = into[a] - 1 if into[a] else a, into[b] - 1 if into[b] else b
        if a != b and norm(points[a] - points[b]) < reach and arc_lengths(points, path)[-1] < 1.3 * reach:
            dropped[number // 2], into[b], radii[a] = 1, a + 1, max(radii[a], radii[b])
            absorbed[a] += absorbed[b] + 1
            points[a] += (points[b] - points[a]) * ((absorbed[b] + 1) / (absorbed[a] + 1))
    for number in range(arms(graph)):
        path = arm(graph, number)
        while into[path[0]]:
            path[0] = into[path[0]] - 1


@inner
def prune(graph: Skeleton, line: CentreLine, spur: float, merge: float, width: float) -> Skeleton:
    """The skeleton without spurs and split junctions. A junction that loses all its arms is a dot."""
    dropped = np.zeros(arms(graph) // 2, np.int64)
    _prune_spurs(graph, line, dropped, spur, width)
    _merge_junctions(graph, line, dropped, merge, width)
    if not dropped.any():
        return graph
    pruned = retrace(graph, line.kinds, dropped)
    for number in range(arms(graph)):
        node = arm(graph, number)[0]
        if graph.degrees[node] > 2 and not pruned.degrees[node]:
            line.kinds[node] = DOT
    return pruned
