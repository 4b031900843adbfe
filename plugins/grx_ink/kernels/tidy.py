"""Removes what thinning adds: spurs at bumps and corners, and the second junction of a crossing."""

import numpy as np

from grx.jit import kernel
from grx.values.arrays import Floats, Ints
from grx_ink.kernels.paths import DOT, Net, Points, arc_lengths, arm, arms, norm, trace


@kernel
def _rebuild(net: Net, dropped: Ints, merged: Ints, kinds: Ints) -> Net:
    """The net without the dropped paths, with each point replaced by `merged`. A node left alone is a dot."""
    links, count = np.empty(2 * len(net.route), np.int64), 0
    for path in range(len(dropped)):
        if not dropped[path]:
            for i in range(net.starts[path], net.starts[path + 1] - 1):
                links[count], links[count + 1] = merged[net.route[i]], merged[net.route[i + 1]]
                count += 2
    rebuilt = trace(links[:count], kinds)
    for number in range(arms(net)):
        node = arm(net, number)[0]
        if net.degrees[node] > 2 and not rebuilt.degrees[merged[node]]:
            kinds[merged[node]] = DOT
    return rebuilt


@kernel
def _is_spur(points: Points, radii: Floats, path: Ints, spur: float) -> bool:
    """Whether the ink of a path stays near the disc of ink around its first point."""
    root, reach = path[0], radii[path[0]] + max(spur * 1.5 * radii[path[0]], 2 * spur)
    for point in path:
        if norm(points[point] - points[root]) + radii[point] >= reach:
            return False
    return True


@kernel
def tidy(net: Net, points: Points, radii: Floats, kinds: Ints, spur: float, merge: float) -> Net:
    """Prune spurs, turn stubs into dots, and merge junctions less than `merge` widths apart."""
    dropped, merged = np.zeros(arms(net) // 2, np.int64), np.arange(len(points))
    weights, changed = np.zeros(len(points)), False
    for number in range(arms(net)):
        path = arm(net, number)
        a, b, middle = path[0], path[-1], path[len(path) // 2]
        if dropped[number // 2]:
            continue
        if net.degrees[a] > 2 and net.degrees[b] == 1:
            dropped[number // 2] = _is_spur(points, radii, path, spur)
        elif net.degrees[a] == net.degrees[b] == 1:
            if len(path) < 9 * radii[middle] and arc_lengths(points, path)[-1] < spur * 2.4 * radii[middle]:
                dropped[number // 2], kinds[middle] = 1, DOT
                points[middle] = (points[a] + points[b]) / 2
        elif net.degrees[a] > 2 and net.degrees[b] > 2:
            reach = max(merge * (radii[a] + radii[b]), 1.5)
            while merged[a] != a or merged[b] != b:
                a, b = merged[a], merged[b]
            if a != b and norm(points[a] - points[b]) < reach and arc_lengths(points, path)[-1] < 1.3 * reach:
                share = (weights[b] + 1) / (weights[a] + weights[b] + 2)
                radii[a] = max(radii[a], radii[b])
                points[a] += share * (points[b] - points[a])
                dropped[number // 2], merged[b], weights[a] = 1, a, weights[a] + weights[b] + 1
        changed |= dropped[number // 2] > 0
    for point in range(len(points)):
        while merged[point] != merged[merged[point]]:
            merged[point] = merged[merged[point]]
    return _rebuild(net, dropped, merged, kinds) if changed else net
