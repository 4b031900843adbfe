"""Curves as a cloud of oriented points, free of position, size and part of the aspect ratio and slant."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from grx import GrxError, limits
from grx.jit import inner, kernel, leaf
from grx.values.arrays import Floats, Ints
from grx.values.variant import Variant

Singles: TypeAlias = NDArray[np.float32]

# The rows of a cloud, which has a column a point. A dot has no tangent, and its part is -1 - its node.
X, Y, TANGENT_X, TANGENT_Y, WEIGHT, SPREAD, PART, CENSUS, CONTEXT = range(9)
ENDS, LOOPS, MARKS = range(3)  # the columns of the row CENSUS, which describes the whole drawing
SECTORS = 8  # rows of context
ROWS = CONTEXT + SECTORS
LANES = 8  # clouds are padded to a multiple of this with weightless points, so that loops vectorise
PARTS = 5_000  # the limit on edges and dots

# Lengths are in units of the root mean square radius.
_STEP = 0.16  # between points,
_POINTS = 110.0  # unless that would make more than this many
_ASPECT = 0.15  # the share of the aspect ratio that is taken out
_LEAN = 0.5  # and of the slant
_ROUNDING = 0.05  # keeps a straight line from being stretched without bound
_DOT = 0.3  # the length that a dot counts for
_CHORD = 1.0  # a tangent is the chord from this many steps behind to as many ahead
_NEAR = 0.1  # context is the ink from about this far
_FAR = 0.6  # to this far
_ALONG = 0.8  # what ink that points at the viewer counts in it


class Cloud(NamedTuple):
    points: Singles
    centre: Floats
    stretch: Floats  # the cloud's coordinates are (the drawing's - centre) @ stretch

    @classmethod
    def of(cls, variant: Variant, turn: float = 0.0) -> "Cloud":
        """The cloud of a variant, after a turn anticlockwise."""
        if variant.points.shape[1] != 2:
            raise GrxError("the elastic matcher needs coordinates in the plane")
        if len(variant) + len(variant.edges) > PARTS:
            dots = int((variant.degrees() == 0).sum())
            limits.require_within(
                len(variant.edges) + dots, PARTS, "edges and dots, for the elastic matcher,"
            )
        nodes = variant.points, variant.presence, variant.spread
        edges = variant.edges, variant.edge_presence, variant.course, variant.cuts
        return cls(*_cloud(nodes, edges, float(turn)))

    def place(self, points: Floats) -> Singles:
        """Points of the drawing in the cloud's coordinates, a column each."""
        return np.ascontiguousarray(((points - self.centre) @ self.stretch).T, np.float32)


@kernel
def _cloud(
    nodes: tuple[Floats, Floats, Floats], edges: tuple[Ints, Floats, Floats, Ints], turn: float
) -> tuple[Singles, Floats, Floats]:
    path, starts, parts, presence, ends = _paths(nodes, edges)
    spread, (centre, stretch) = nodes[2], _normalise(path, starts, turn)
    size = 1 / math.sqrt(abs(stretch[0, 0] * stretch[1, 1] - stretch[0, 1] * stretch[1, 0]))
    along = np.zeros(len(path))
    for p in range(len(parts)):
        for i in range(starts[p] + 1, starts[p + 1]):
            along[i] = along[i - 1] + abs(path[i] - path[i - 1])
    total = 0.0
    for p in range(len(parts)):
        total += along[starts[p + 1] - 1]
    step = max(_STEP, total / _POINTS)
    cloud = np.zeros((ROWS, len(parts) + int(total / step) + 1), np.float32)
    n = 0
    for p in range(len(parts)):
        line, lengths = path[starts[p] : starts[p + 1]], along[starts[p] : starts[p + 1]]
        count, u, v = max(1, round(lengths[-1] / step)), ends[p, 0], ends[p, 1]
        for k in range(count):
            share = (k + 0.5) / count
            at = share * lengths[-1]
            point = _at(line, lengths, at)
            chord = _at(line, lengths, at + _CHORD * step) - _at(line, lengths, at - _CHORD * step)
            chord /= abs(chord) + 1e-9
            cloud[X, n], cloud[Y, n] = point.real, point.imag
            cloud[TANGENT_X, n], cloud[TANGENT_Y, n] = chord.real, chord.imag
            cloud[WEIGHT, n] = presence[p] * max(lengths[-1] / count, _DOT * (parts[p] < 0), 1e-3)
            cloud[SPREAD, n] = min((spread[u] * (1 - share) + spread[v] * share) / size, 1e3)
            cloud[PART, n] = parts[p]
            n += 1
    padded, mass = _padded(cloud, n)
    _describe(padded, mass)
    _count(parts, ends, presence, len(spread), padded[CENSUS])
    return padded, centre, stretch


@inner
def _paths(
    nodes: tuple[Floats, Floats, Floats], edges: tuple[Ints, Floats, Floats, Ints]
) -> tuple[NDArray[np.complex128], Ints, Ints, Floats, Ints]:
    """Each edge and each dot that may be present as a polyline, with its part, presence and nodes."""
    (points, node_presence, _), (ends, edge_presence, course, cuts) = nodes, edges
    most = len(ends) + len(points)
    path = np.empty(2 * most + len(course), np.complex128)
    starts, parts = np.zeros(most + 1, np.int64), np.zeros(most, np.int64)
    presence, nodes_of, joined = np.zeros(most), np.zeros((most, 2), np.int64), np.zeros(len(points))
    p = 0
    for e in range(most):
        edge = e < len(ends)
        u, v = (ends[e, 0], ends[e, 1]) if edge else (e - len(ends), e - len(ends))
        presence[p] = min(node_presence[u], node_presence[v]) * (edge_presence[e] if edge else 1 - joined[u])
        joined[u] = joined[v] = 1
        if presence[p] > 0:
            i = starts[p]
            path[i] = complex(points[u, 0], points[u, 1])
            for c in range(cuts[e] if edge else 0, cuts[e + 1] if edge else 0):
                i += 1
                path[i] = complex(course[c, 0], course[c, 1])
            path[i + 1] = complex(points[v, 0], points[v, 1])
            starts[p + 1], parts[p] = i + 2, e if edge else -1 - u
            nodes_of[p, 0], nodes_of[p, 1] = u, v
            p += 1
    return path[: starts[p]], starts[: p + 1], parts[:p], presence, nodes_of


@inner
def _normalise(path: NDArray[np.complex128], starts: Ints, turn: float) -> tuple[Floats, Floats]:
    """Centre, turn and scale the paths in place, by the moments of their length."""
    origin, extent = path[0] if len(path) else 0j, 0.0
    for z in path:
        extent = max(extent, abs(z.real - origin.real), abs(z.imag - origin.imag))
    spin = complex(math.cos(turn), math.sin(turn)) / (extent if extent > 1e-150 else 1.0)
    for i in range(len(path)):
        path[i] = (path[i] - origin) * spin
    mass, mean, xx, xy, yy = 1e-30, 0j, 0.0, 0.0, 0.0
    for p in range(len(starts) - 1):
        for i in range(starts[p] + 1, starts[p + 1]):
            middle, chord = (path[i] + path[i - 1]) / 2, path[i] - path[i - 1]
            length = abs(chord) or 0.03 * (starts[p + 1] - starts[p] == 2)  # a dot weighs a little
            mass += length
            mean += length * middle
            xx += length * (middle.real**2 + chord.real**2 / 12)
            xy += length * (middle.real * middle.imag + chord.real * chord.imag / 12)
            yy += length * (middle.imag**2 + chord.imag**2 / 12)
    mean /= mass
    xx, yy = max(xx / mass - mean.real**2, 0.0), max(yy / mass - mean.imag**2, 0.0)
    slack = _ROUNDING * (xx + yy) or 1.0
    wide = ((yy + slack) / (xx + slack)) ** (_ASPECT / 2)
    high = 1 / math.sqrt((xx + slack) * wide**2 + yy + slack)
    wide *= high
    lean = _LEAN * (xy / mass - mean.real * mean.imag) / (xx + yy + slack)
    across, up = complex(wide, -lean * high), complex(-lean * wide, high)  # the images of the unit vectors
    for i in range(len(path)):
        path[i] = (path[i].real - mean.real) * across + (path[i].imag - mean.imag) * up
    centre, stretch = np.empty(2), np.empty((2, 2))
    middle = origin + mean * spin.conjugate() / abs(spin) / abs(spin)
    centre[0], centre[1] = middle.real, middle.imag
    for row, unit in enumerate((spin, spin * 1j)):
        image = unit.real * across + unit.imag * up
        stretch[row, 0], stretch[row, 1] = image.real, image.imag
    return centre, stretch


@leaf
def _at(line: NDArray[np.complex128], lengths: Floats, at: float) -> complex:
    """The point of a polyline at a length along it, or its nearer end."""
    low, high = 0, len(line) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if lengths[middle] < at else (low, middle)
    share = min(max((at - lengths[low]) / (lengths[high] - lengths[low] + 1e-12), 0.0), 1.0)
    return complex(line[low] + share * (line[high] - line[low]))


@inner
def _padded(cloud: Singles, n: int) -> tuple[Singles, float]:
    """The first `n` points with weights that sum to 1, then the last again with none. Also their sum."""
    padded, total = np.zeros((ROWS, -(-n // LANES) * LANES), np.float32), 0.0
    for i in range(n):
        total += cloud[WEIGHT, i]
    for i in range(padded.shape[1]):
        for row in range(ROWS):
            padded[row, i] = cloud[row, min(i, n - 1)]
        padded[WEIGHT, i] *= (i < n) / total
    return padded, total


@inner
def _count(parts: Ints, ends: Ints, presence: Floats, nodes: int, census: Singles) -> None:
    """The expected number of ends that touch nothing, and the numbers of loops and of separate marks."""
    met, leader = np.zeros(nodes), np.arange(nodes)
    for p in range(len(parts)):
        u, v = ends[p, 0], ends[p, 1]
        census[MARKS] += (met[u] == 0) + (met[v] == 0 and u != v)
        met[u] += presence[p]
        met[v] += presence[p] * (parts[p] >= 0)
        while leader[u] != u or leader[v] != v:
            leader[u], leader[v] = leader[leader[u]], leader[leader[v]]
            u, v = leader[u], leader[v]
        leader[u] = v
        census[MARKS] -= u != v
        census[LOOPS] += u == v and parts[p] >= 0
    for p in range(len(parts)):
        for node in ends[p]:
            census[ENDS] += presence[p] * max(1 + presence[p] - met[node], 0)


@inner
def _describe(cloud: Singles, mass: float) -> None:
    """Each point's context: how much ink is near in each direction, most of all ink across the view."""
    xs, ys, zero, one, half = cloud[X], cloud[Y], np.float32(0), np.float32(1), np.float32(math.sqrt(0.5))
    near, far, along = np.float32(_NEAR**2), np.float32(_FAR**-4), np.float32(_ALONG)
    seen, ink = np.empty((3, len(xs)), np.float32), np.float32(mass)
    for j in range(len(xs)):
        x, y, tx, ty, weight = xs[j], ys[j], cloud[TANGENT_X, j], cloud[TANGENT_Y, j], ink * cloud[WEIGHT, j]
        for i in range(len(xs)):
            dx, dy = x - xs[i], y - ys[i]
            squared = dx * dx + dy * dy + np.float32(1e-9)
            across = abs(dx * ty - dy * tx) + along * np.sqrt(squared)
            seen[0, i], seen[1, i] = dx, dy
            seen[2, i] = weight * across / ((squared + near) * (one + far * squared * squared) * squared)
        for k, (cos, sin) in enumerate(((one, zero), (half, half), (zero, one), (-half, half))):
            ahead, behind = cloud[CONTEXT + k], cloud[CONTEXT + k + SECTORS // 2]
            for i in range(len(xs)):
                towards = cos * seen[0, i] + sin * seen[1, i]
                share = seen[2, i] * towards * abs(towards)
                ahead[i] += max(share, zero)
                behind[i] += max(-share, zero)
    for k in range(CONTEXT, ROWS):
        for i in range(len(xs)):
            cloud[k, i] = np.sqrt(cloud[k, i] + np.float32(0.04))


@leaf
def doubled(x: np.float32, y: np.float32) -> tuple[np.float32, np.float32]:
    """The cosine and sine of twice a tangent's angle, which do not depend on the way the pen went."""
    norm = x * x + y * y + np.float32(1e-6)
    return (x * x - y * y) / norm, (x * y + x * y) / norm
