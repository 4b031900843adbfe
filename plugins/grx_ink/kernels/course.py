"""The whole way from darkness to centre lines with few points."""

import numpy as np

from grx.jit import kernel
from grx.values.arrays import Floats, Ints
from grx.values.ink import Grey
from grx_ink.kernels.corners import mark_bends, mark_corners
from grx_ink.kernels.fit import centre, fit_ends, fit_nodes
from grx_ink.kernels.mask import ink_mask
from grx_ink.kernels.paths import (
    BEND,
    DOT,
    END,
    JUNCTION,
    Net,
    Points,
    arc_lengths,
    arm,
    arms,
    farthest,
    trace,
)
from grx_ink.kernels.skeleton import skeleton
from grx_ink.kernels.tidy import tidy

_TOLERANCE, _FINEST = 0.06, 0.2  # how far a curve may stray from the centre line: in widths, in pixels
_PIECE = 2.0  # widths: the length of the pieces in an edge's profile


@kernel
def _retrace(net: Net, kinds: Ints) -> Net:
    links, count = np.empty(2 * len(net.route), np.int64), 0
    for path in range(len(net.starts) - 1):
        for i in range(net.starts[path], net.starts[path + 1] - 1):
            links[count], links[count + 1], count = net.route[i], net.route[i + 1], count + 2
    return trace(links[:count], kinds)


@kernel
def follow(
    dark: Grey, level: float, noise: float, spur: float, merge: float, corner: float, bends: bool
) -> tuple[Ints, Ints, Ints, Points, Floats, Ints, Floats, Floats]:
    mask, pixels = ink_mask(dark.reshape(-1), dark.shape[1], level, noise)
    points, radii, links = skeleton(mask, pixels, dark.shape[1])
    kinds = np.zeros(len(points), np.int64)
    net = trace(links, kinds)
    for point in range(len(points)):
        kinds[point] = 0 if net.degrees[point] else DOT
    net = tidy(net, points, radii, kinds, spur, 0.0)
    net = tidy(net, points, radii, kinds, spur, merge)
    widths, shades = centre(net, points, radii, dark)
    fit_ends(net, points, radii, widths, dark)
    fit_nodes(net, points, radii, kinds, widths, dark, net.degrees is None)
    net = tidy(net, points, radii, kinds, spur, merge)
    mark_corners(net, points, radii, kinds, corner)
    net = _retrace(net, kinds)
    fit_nodes(net, points, radii, kinds, widths, dark, net.degrees is not None)
    if bends:
        mark_bends(net, points, radii, kinds)
        net = _retrace(net, kinds)
    return net.route, net.starts, net.degrees, points, radii, kinds, widths, shades


@kernel
def _simplify(points: Points, path: Ints, tolerance: float, kept: Ints, count: int) -> int:
    """Append the inner points that the Douglas-Peucker method keeps. Returns the new count."""
    ends, pending, first = np.empty(len(path), np.int64), 1, 0
    ends[0] = len(path) - 1
    while pending:
        place, stray = farthest(points, path, first, ends[pending - 1])
        if stray > tolerance:
            ends[pending], pending = place, pending + 1
        else:
            first, pending = ends[pending - 1], pending - 1
            if pending:
                kept[count], count = path[first], count + 1
    return count


@kernel
def _profile(
    points: Points, path: Ints, values: Floats, widths: Floats, means: Floats, default: float
) -> float:
    """Fill `means` with the mean of `values` on equal pieces of a path, and return the mean of all.

    Only points with a width count. A piece that has none takes the mean of all.
    """
    lengths, counts, total, count = arc_lengths(points, path), np.zeros(len(means)), 0.0, 0
    for i in range(1, len(path) - 1):
        if widths[path[i]]:
            piece = min(int(lengths[i] / max(lengths[-1], 1e-9) * len(means)), len(means) - 1)
            means[piece], counts[piece] = means[piece] + values[path[i]], counts[piece] + 1
            total, count = total + values[path[i]], count + 1
    mean = total / count if count else default
    for piece in range(len(means)):
        means[piece] = means[piece] / counts[piece] if counts[piece] else mean
    return mean


@kernel
def summarise(
    route: Ints,
    starts: Ints,
    degrees: Ints,
    points: Points,
    radii: Floats,
    kinds: Ints,
    widths: Floats,
    shades: Floats,
) -> tuple[Ints, Ints, Ints, Floats, Floats]:
    net = Net(route, starts, degrees)
    paths = arms(net) // 2
    for number in range(arms(net)):
        node = arm(net, number)[0]
        kinds[node] = END if degrees[node] == 1 else JUNCTION if degrees[node] > 2 else kinds[node] or BEND
    kept, numbers, count = np.empty(len(points), np.int64), np.empty(len(points), np.int64), 0
    for point in range(len(points)):
        if kinds[point]:
            kept[count], numbers[point], count = point, count, count + 1
    edges, bounds = np.empty((paths, 2), np.int64), np.zeros((2, paths + 1), np.int64)
    means, profiles = np.empty(paths), np.zeros((2, len(route)))
    bounds[0, 0] = count
    for edge in range(paths):
        path = arm(net, 2 * edge)
        middle, start = path[len(path) // 2], bounds[1, edge]
        stop = start + max(
            1,
            min(int(arc_lengths(points, path)[-1] / (_PIECE * 2 * max(radii[middle], 1.5)) + 0.5), len(path)),
        )
        means[edge] = _profile(points, path, widths, widths, profiles[0, start:stop], 2 * radii[middle])
        _profile(points, path, shades, widths, profiles[1, start:stop], max(shades[middle], 1.0))
        count = _simplify(points, path, max(_TOLERANCE * means[edge], _FINEST), kept, count)
        edges[edge, 0], edges[edge, 1] = numbers[path[0]], numbers[path[-1]]
        bounds[0, edge + 1], bounds[1, edge + 1] = count, stop
    return kept[:count], edges, bounds, means, profiles[:, : bounds[1, paths]]
