"""Curves as a cloud of oriented points, free of position, size and part of the aspect ratio and slant."""

import math
from typing import NamedTuple

import numpy as np

from grx import GrxError, Variant, limits
from grx.values import Complexes, Floats, Ints, Singles
from grx_geometry import Polylines, inner, kernel, polylines, resample, shape_contexts

# The rows of a cloud, which has a column a point. A dot has no tangent, and its part is -1 - its node.
X, Y, TANGENT_X, TANGENT_Y, WEIGHT, SPREAD, PART, TOPOLOGY, CONTEXT = range(9)
ENDS, LOOPS, COMPONENTS = range(3)  # the columns of the row TOPOLOGY, which describes the whole drawing
SECTORS = 8  # rows of context
ROWS = CONTEXT + SECTORS
LANES = 8  # clouds are padded to a multiple of this with weightless points, so that loops vectorise
PARTS = 5_000  # the limit on edges and dots

# Lengths are in units of the root mean square radius.
_STEP = 0.16  # between points,
_POINTS = 110.0  # unless that would make more than this many
_ASPECT = 0.15  # the share of the aspect ratio that is taken out
_SLANT = 0.5  # and of the slant
_ROUNDING = 0.05  # keeps a straight line from being stretched without bound
_DOT = 0.3  # the length that a dot counts for
_CHORD = 1.0  # a tangent is the chord from this many steps behind to as many ahead
_NEAR = 0.1  # context is the ink from about this far
_FAR = 0.6  # to this far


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
    parts, presence, ends = _parts(nodes[1], edges[0], edges[1])
    path, starts = polylines(nodes[0], edges[0], edges[2], edges[3], parts)
    spread, (centre, stretch) = nodes[2], _normalise(path, starts, turn)
    size = 1 / math.sqrt(abs(stretch[0, 0] * stretch[1, 1] - stretch[0, 1] * stretch[1, 0]))
    middles, tangents, lengths, owners, shares = resample(Polylines(path, starts), _POINTS, _STEP, _CHORD)
    n = len(middles)
    cloud, mass = np.zeros((ROWS, -(-n // LANES) * LANES), np.float32), 0.0
    for column in range(cloud.shape[1]):
        i = min(column, n - 1)
        p = owners[i]
        stray = spread[ends[p, 0]] * (1 - shares[i]) + spread[ends[p, 1]] * shares[i]
        cloud[X, column], cloud[Y, column] = middles[i].real, middles[i].imag
        cloud[TANGENT_X, column], cloud[TANGENT_Y, column] = tangents[i].real, tangents[i].imag
        cloud[WEIGHT, column] = (column < n) * presence[p] * max(lengths[i], _DOT * (parts[p] < 0), 1e-3)
        cloud[SPREAD, column], cloud[PART, column] = min(stray / size, 1e3), parts[p]
        mass += cloud[WEIGHT, column]
    shape_contexts(cloud, cloud[WEIGHT], _NEAR, _FAR, cloud[CONTEXT:])
    for column in range(n):
        cloud[WEIGHT, column] *= 1 / mass
    _count(parts, ends, presence, len(spread), cloud[TOPOLOGY])
    return cloud, centre, stretch


@inner
def _parts(node_presence: Floats, edges: Ints, edge_presence: Floats) -> tuple[Ints, Floats, Ints]:
    """Each edge and each dot that may be present, with its presence and its two nodes."""
    most, p = len(edges) + len(node_presence), 0
    parts, presence = np.zeros(most, np.int64), np.zeros(most)
    ends, joined = np.zeros((most, 2), np.int64), np.zeros(len(node_presence))
    for e in range(most):
        edge = e < len(edges)
        u, v = (edges[e, 0], edges[e, 1]) if edge else (e - len(edges), e - len(edges))
        presence[p] = min(node_presence[u], node_presence[v]) * (edge_presence[e] if edge else 1 - joined[u])
        joined[u] = joined[v] = 1
        parts[p], ends[p, 0], ends[p, 1] = e if edge else -1 - u, u, v
        p += presence[p] > 0
    return parts[:p], presence, ends


@inner
def _normalise(path: Complexes, starts: Ints, turn: float) -> tuple[Floats, Floats]:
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
    slant = _SLANT * (xy / mass - mean.real * mean.imag) / (xx + yy + slack)
    across, up = complex(wide, -slant * high), complex(-slant * wide, high)  # the images of the unit vectors
    for i in range(len(path)):
        path[i] = (path[i].real - mean.real) * across + (path[i].imag - mean.imag) * up
    centre, stretch = np.empty(2), np.empty((2, 2))
    middle = origin + mean * spin.conjugate() / abs(spin) / abs(spin)
    centre[0], centre[1] = middle.real, middle.imag
    for row, unit in enumerate((spin, spin * 1j)):
        image = unit.real * across + unit.imag * up
        stretch[row, 0], stretch[row, 1] = image.real, image.imag
    return centre, stretch


@inner
def _count(parts: Ints, ends: Ints, presence: Floats, nodes: int, counts: Singles) -> None:
    """The expected number of ends that touch nothing, and the numbers of loops and of components."""
    met, leader = np.zeros(nodes), np.arange(nodes)
    for p in range(len(parts)):
        u, v = ends[p, 0], ends[p, 1]
        counts[COMPONENTS] += (met[u] == 0) + (met[v] == 0 and u != v)
        met[u] += presence[p]
        met[v] += presence[p] * (parts[p] >= 0)
        while leader[u] != u or leader[v] != v:
            leader[u], leader[v] = leader[leader[u]], leader[leader[v]]
            u, v = leader[u], leader[v]
        leader[u] = v
        counts[COMPONENTS] -= u != v
        counts[LOOPS] += u == v and parts[p] >= 0
    for p in range(len(parts)):
        for node in ends[p]:
            counts[ENDS] += presence[p] * max(1 + presence[p] - met[node], 0)
