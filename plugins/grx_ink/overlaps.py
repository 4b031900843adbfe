"""Separates strokes that thinning has merged into one path: the tip of a sharp V, the middle of a flat X.

The shared path is called an overlap. It is short, and wider than either stroke.
"""

import numpy as np

from grx.values import Ints
from grx_geometry import inlined, inner
from grx_ink.paths import CentreLine, Skeleton, advance, arm, arms, dot, norm, unit

_LONGEST = 10  # widths: how far two strokes may run into each other and still make one node
_X_WIDTH, _V_WIDTH = 1.1, 1.2  # widths: the least width of an overlap in an X and in a V


@inlined
def _width(line: CentreLine, path: Ints, first: int, last: int) -> float:
    total = 0.0
    for point in path[first : last + 1]:
        total += line.widths[point] or 2 * line.radii[point]
    return total / (last + 1 - first)


@inner
def _is_overlap(graph: Skeleton, line: CentreLine, node_arms: Ints, number: int, longest: float) -> bool:
    """Whether an arm is short and wide, and the two other arms at its node run into it side by side."""
    points, overlap = line.points, arm(graph, number)
    along, radius = points[overlap[-1]] - points[overlap[0]], line.radii[overlap[0]]
    overlap_width, free = _width(line, overlap, 0, len(overlap) - 1), graph.degrees[overlap[-1]] == 1
    for other in node_arms[overlap[0]]:
        if other != number:
            path = arm(graph, other)
            anchor = advance(points, path, 0, 1.2 * radius + 1)
            heading = unit(points[path[advance(points, path, anchor, radius + 1)]] - points[path[anchor]])
            width = _width(line, path, anchor, advance(points, path, anchor, 3 * radius))
            least = (_V_WIDTH if free else _X_WIDTH) * width
            is_wide = overlap_width > least or (free and norm(along) < width)
            if not is_wide or norm(along) > longest * max(width, 2.0) or dot(heading, unit(along)) > -0.2:
                return False
    return True


@inlined
def _bend_arm(line: CentreLine, path: Ints, target: complex) -> None:
    """Bend the start of an arm towards `target`, along a parabola that joins the rest smoothly."""
    points, radius = line.points, line.radii[path[0]]
    anchor = min(advance(points, path, 0, 1.2 * radius + 1), len(path) // 2)
    at = points[path[anchor]]
    inward = unit(points[path[anchor - 1]] - points[path[advance(points, path, anchor, radius / 2 + 1)]])
    control = at + inward * (norm(target - at) / 2)
    for i in range(1, anchor):
        t = i / anchor
        points[path[i]] = (1 - t) ** 2 * target + 2 * t * (1 - t) * control + t**2 * at
        line.widths[path[i]] = 0.0


@inner
def separate_overlaps(graph: Skeleton, line: CentreLine, merge: float) -> Skeleton:
    """Shrink each overlap to a point, for `prune` to drop: to its tip in a V, to its middle in an X."""
    points, longest = line.points, _LONGEST * merge
    node_arms, found = np.empty((len(points), 3), np.int64), np.zeros(len(points), np.int64)
    for number in range(arms(graph)):
        node = arm(graph, number)[0]
        if graph.degrees[node] == 3:
            node_arms[node, found[node]], found[node] = number, found[node] + 1
    for number in range(arms(graph)):
        overlap = arm(graph, number)
        root, end, free = overlap[0], overlap[-1], graph.degrees[overlap[-1]] == 1
        if root == end or found[root] != 3 or not _is_overlap(graph, line, node_arms, number, longest):
            continue
        if free or (found[end] == 3 and _is_overlap(graph, line, node_arms, number ^ 1, longest)):
            target = points[end if free else overlap[len(overlap) // 2]]
            for node in (root, end):
                for other in node_arms[node, : found[node]]:
                    _bend_arm(line, arm(graph, other), target)
                found[node] = 0
            for point in overlap:
                points[point] = target
                if free:
                    line.radii[point] = line.radii[end]
    return graph
