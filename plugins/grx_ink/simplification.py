"""Simplifies the centre lines to few points, and converts them to the ink's own coordinates."""

import math
from typing import TypeAlias

import numpy as np

from grx.values import Complexes, Floats, Ints
from grx_geometry import inlined, inner
from grx_ink.paths import BEND, END, JUNCTION, CentreLine, Skeleton, arc_lengths, arm, arms, farthest, mean_on

# The places of the nodes and then of the curves' points. The nodes' kinds and widths. The edges, and where
# each begins among the places and among the pieces. Each edge's width. Each piece's width and shade.
Simplified: TypeAlias = tuple[Floats, Ints, Floats, Ints, Ints, Floats, Floats]

_TOLERANCE, _FINEST = 0.06, 0.2  # how far a curve may stray from the centre line: in widths, in pixels
_PIECE = 2.0  # widths: the length of the pieces in an edge's profile


@inner
def _douglas_peucker(points: Complexes, path: Ints, tolerance: float, kept: Ints) -> int:
    """Put in `kept` the inner points that the Douglas-Peucker method keeps, and count them."""
    ends, pending, first, count = np.empty(len(path), np.int64), 1, 0, 0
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


@inner
def _profile(line: CentreLine, path: Ints, profile: Floats) -> tuple[int, float]:
    """Put in `profile` the mean width and shade of equal pieces of a path. Returns their count and its width.

    A piece without a measured point takes the path's means.
    """
    lengths, rough = arc_lengths(line.points, path), 2 * mean_on(line.radii, path)
    pieces = max(1, min(int(lengths[-1] / (_PIECE * max(rough, 3.0)) + 0.5), len(path)))
    sums = np.zeros((pieces + 1, 3))
    for i in range(1, len(path) - 1):
        if line.widths[path[i]]:
            for row in (min(int(lengths[i] / max(lengths[-1], 1e-9) * pieces), pieces - 1), pieces):
                sums[row, 0] += line.widths[path[i]]
                sums[row, 1] += line.shades[path[i]]
                sums[row, 2] += 1
    if not sums[pieces, 2]:
        sums[pieces, 0], sums[pieces, 1], sums[pieces, 2] = rough, line.shades[path[len(path) // 2]], 1
    for piece in range(pieces):
        row = piece if sums[piece, 2] else pieces
        profile[piece, 0], profile[piece, 1] = sums[row, 0] / sums[row, 2], sums[row, 1] / sums[row, 2]
    return pieces, sums[pieces, 0] / sums[pieces, 2]


@inlined
def _rounded(value: float, scale: float) -> float:
    return float(np.rint(value * scale) / scale)


@inner
def simplify(graph: Skeleton, line: CentreLine, level: float, origin: complex, pixel: float) -> Simplified:
    for number in range(arms(graph)):
        node = arm(graph, number)[0]
        degree = graph.degrees[node]
        line.kinds[node] = END if degree == 1 else JUNCTION if degree > 2 else line.kinds[node] or BEND
    scale = 10.0 ** (2 - math.floor(math.log10(pixel)))  # keeps the decimals of a hundredth of a pixel
    size, paths, nodes = len(line.points), arms(graph) // 2, 0
    kept, numbers = np.empty(size, np.int64), np.empty(size, np.int64)
    kinds, sizes = np.empty(size, np.int64), np.empty(size)
    for point in range(size):
        if line.kinds[point]:
            kept[nodes], numbers[point], kinds[nodes] = point, nodes, line.kinds[point]
            sizes[nodes], nodes = _rounded(line.widths[point] * pixel, scale), nodes + 1
    edges, bounds = np.empty((paths, 2), np.int64), np.zeros((2, paths + 1), np.int64)
    widths, profile = np.empty(paths), np.empty((len(graph.indices), 2))
    bounds[0, 0] = nodes
    for edge in range(paths):
        path = arm(graph, 2 * edge)
        pieces, width = _profile(line, path, profile[bounds[1, edge] :])
        count = _douglas_peucker(line.points, path, max(_TOLERANCE * width, _FINEST), kept[bounds[0, edge] :])
        edges[edge, 0], edges[edge, 1] = numbers[path[0]], numbers[path[-1]]
        widths[edge] = _rounded(width * pixel, scale)
        bounds[0, edge + 1], bounds[1, edge + 1] = bounds[0, edge] + count, bounds[1, edge] + pieces
    for piece in range(bounds[1, paths]):
        profile[piece, 0] = _rounded(profile[piece, 0] * pixel, scale)
        profile[piece, 1] = _rounded(profile[piece, 1] / level, 100.0)
    places = np.empty((bounds[0, paths], 2))
    for i in range(len(places)):
        place = origin + pixel * line.points[kept[i]].conjugate()
        places[i, 0], places[i, 1] = _rounded(place.real, scale), _rounded(place.imag, scale)
    return places, kinds[:nodes], sizes[:nodes], edges, bounds, widths, profile[: bounds[1, paths]]
