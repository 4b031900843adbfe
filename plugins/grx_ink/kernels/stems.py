"""Parts two strokes that thinning has made one stem: the tail of a sharp V, the waist of a shallow X."""

import numpy as np

from grx.values import Ints
from grx_geometry import inlined, inner
from grx_ink.kernels.paths import Line, Net, arm, arms, dot, leave, norm, unit

_OVERLAP = 10  # widths: how far two strokes may run into each other and still make one node
_WAIST, _TAIL = 1.1, 1.2  # widths: how wide a stem must be to hold two strokes


@inlined
def _width(line: Line, path: Ints, first: int, last: int) -> float:
    total = 0.0
    for point in path[first : last + 1]:
        total += line.widths[point] or 2 * line.radii[point]
    return total / (last + 1 - first)


@inner
def _forks(net: Net, line: Line, node_arms: Ints, number: int, longest: float) -> bool:
    """Whether an arm is the short, wide stem of a Y, whose strokes run on in it side by side."""
    points, stem = line.points, arm(net, number)
    along, radius = points[stem[-1]] - points[stem[0]], line.radii[stem[0]]
    stem_width, free = _width(line, stem, 0, len(stem) - 1), net.degrees[stem[-1]] == 1
    for other in node_arms[stem[0]]:
        if other != number:
            path = arm(net, other)
            anchor = leave(points, path, 0, 1.2 * radius + 1)
            heading = unit(points[path[leave(points, path, anchor, radius + 1)]] - points[path[anchor]])
            width = _width(line, path, anchor, leave(points, path, anchor, 3 * radius))
            is_wide = stem_width > (_TAIL if free else _WAIST) * width or (free and norm(along) < width)
            if not is_wide or norm(along) > longest * max(width, 2.0) or dot(heading, unit(along)) > -0.2:
                return False
    return True


@inlined
def _lead(line: Line, path: Ints, target: complex) -> None:
    """Bend the start of an arm towards `target`, along a parabola that joins the rest smoothly."""
    points, radius = line.points, line.radii[path[0]]
    anchor = min(leave(points, path, 0, 1.2 * radius + 1), len(path) // 2)
    at = points[path[anchor]]
    inward = unit(points[path[anchor - 1]] - points[path[leave(points, path, anchor, radius / 2 + 1)]])
    control = at + inward * (norm(target - at) / 2)
    for i in range(1, anchor):
        t = i / anchor
        points[path[i]] = (1 - t) ** 2 * target + 2 * t * (1 - t) * control + t**2 * at
        line.widths[path[i]] = 0.0


@inner
def unzip(net: Net, line: Line, merge: float) -> Net:
    """Shrink each stem to a point, for `tidy` to drop: a tail to its tip, and a waist to its middle."""
    points, longest = line.points, _OVERLAP * merge
    node_arms, found = np.empty((len(points), 3), np.int64), np.zeros(len(points), np.int64)
    for number in range(arms(net)):
        node = arm(net, number)[0]
        if net.degrees[node] == 3:
            node_arms[node, found[node]], found[node] = number, found[node] + 1
    for number in range(arms(net)):
        stem = arm(net, number)
        root, end, free = stem[0], stem[-1], net.degrees[stem[-1]] == 1
        if root == end or found[root] != 3 or not _forks(net, line, node_arms, number, longest):
            continue
        if free or (found[end] == 3 and _forks(net, line, node_arms, number ^ 1, longest)):
            target = points[end if free else stem[len(stem) // 2]]
            for node in (root, end):
                for other in node_arms[node, : found[node]]:
                    _lead(line, arm(net, other), target)
                found[node] = 0
            for point in stem:
                points[point] = target
                if free:
                    line.radii[point] = line.radii[end]
    return net
