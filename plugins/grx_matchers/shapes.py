"""Graphs as the kernels want them, and the score and transform that every matcher reports."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from grx import Alignment, Graph, GrxError, Match
from grx.jit import inner, kernel, leaf
from grx.values.arrays import Floats, Ints, frozen
from grx_matchers.rotation import best_rotation
from grx_matchers.vectors import (
    ORIGIN,
    Vector,
    add_outer,
    minus,
    norm_squared,
    overlap,
    plus,
    row,
    scaled,
    turned,
)

_HALF_FIT = 0.25  # the miss, as a share of the matched part's radius, at which a node counts half
_IDENTITY = np.eye(3)


class Mesh(NamedTuple):
    """Unit-size points and adjacency lists, without self-loops."""

    points: Floats  # (n, 3), padded with zeros
    offsets: Ints  # the neighbours of u are neighbours[offsets[u] : offsets[u + 1]]
    neighbours: Ints
    dimensions: int  # 0 without coordinates


class Freedom(NamedTuple):
    """What the transform may do."""

    rotate: bool = True
    scale: float = 0.0  # the scale between unit-size points, if it is fixed


FREE = Freedom()


class Fit(NamedTuple):
    """A similarity transform between two meshes, but for its rotation, which `align` writes to an array."""

    pairs: float
    distance: float
    scale: float
    shift: Vector
    radius: float  # of the matched points of b


@dataclass(frozen=True)
class Shape:
    """A graph with its mesh: graph.points = size * mesh.points + centre."""

    graph: Graph
    mesh: Mesh
    centre: Floats  # (3,)
    size: float

    @classmethod
    def of(cls, graph: Graph) -> "Shape":
        given = np.empty((len(graph), 0)) if graph.points is None else graph.points
        points, centre, size, offsets, neighbours = _meshed(frozen(given), graph.edges)
        return cls(graph, Mesh(points, offsets, neighbours, given.shape[1]), centre, size)

    def __len__(self) -> int:
        return len(self.graph)


def require_same_space(a: Shape, b: Shape) -> None:
    if len(a) and len(b) and a.mesh.dimensions != b.mesh.dimensions:
        first, second = a.graph.name or "the first graph", b.graph.name or "the second"
        raise GrxError(f"{first} is in {a.mesh.dimensions}D but {second} is in {b.mesh.dimensions}D")


def conclude(
    a: Shape,
    b: Shape,
    mapping: Ints,
    converged: bool,
    confidence: Floats | None = None,
    freedom: Freedom = FREE,
) -> Match:
    """The `Match` of a mapping."""
    rotation = _IDENTITY.copy()
    score, fit = agreement(a.mesh, b.mesh, mapping, freedom, rotation)
    transform = None
    if fit.pairs and (d := a.mesh.dimensions) == b.mesh.dimensions > 0:
        scale = 1.0 if freedom.scale else fit.scale * b.size / a.size
        translation = b.centre + [b.size * part for part in fit.shift] - scale * (a.centre @ rotation)
        transform = Alignment(fit.distance, frozen(rotation[:d, :d]), scale, frozen(translation[:d]))
    return Match(mapping, score, transform, converged, confidence)


@kernel
def agreement(a: Mesh, b: Mesh, mapping: Ints, freedom: Freedom, rotation: Floats) -> tuple[float, Fit]:
    """The share of both graphs' nodes and edges that are matched, each weighed by how well it fits."""
    fit = align(a, np.arange(len(mapping)), b, mapping, freedom, np.empty((3, 3)), rotation)
    placed = a.dimensions == b.dimensions > 0
    weights, owners = np.zeros(len(mapping)), np.full(len(b.points), -1)
    for u, v in enumerate(mapping):
        if v >= 0:
            miss = (
                norm_squared(minus(moved(fit, rotation, row(a.points, u)), row(b.points, v)))
                if placed
                else 0.0
            )
            weights[u] = 1 / (1 + miss / ((_HALF_FIT * fit.radius) ** 2 + 1e-20))
            if owners[v] < 0 or weights[u] > weights[owners[v]]:  # a node of b counts once
                owners[v] = u
    total, beside = 0.0, np.full(len(mapping), -1)
    for v, u in enumerate(owners):
        if u >= 0:
            total += 2 * weights[u]
            for edge in range(a.offsets[u], a.offsets[u + 1]):
                beside[a.neighbours[edge]] = u
            for edge in range(b.offsets[v], b.offsets[v + 1]):
                other = owners[b.neighbours[edge]]
                if other >= 0 and beside[other] == u:
                    total += (weights[u] + weights[other]) / 2
    parts = len(a.points) + len(b.points) + (len(a.neighbours) + len(b.neighbours)) / 2
    return (total / parts if parts else 1.0), fit


@leaf
def align(
    a: Mesh, nodes: Ints, b: Mesh, mapping: Ints, freedom: Freedom, covariance: Floats, rotation: Floats
) -> Fit:
    """Lay the matched ones of `nodes` on their partners (eq. 1). `rotation` comes in as the identity."""
    mean_x = mean_y = ORIGIN
    for axis in range(3):
        covariance[axis, 0], covariance[axis, 1], covariance[axis, 2] = ORIGIN
    count = size_x = size_y = 0.0
    for u in nodes:
        if mapping[u] >= 0:  # Welford's updates
            count += 1
            x, y, share = minus(row(a.points, u), mean_x), minus(row(b.points, mapping[u]), mean_y), 1 / count
            mean_x, mean_y = plus(mean_x, scaled(share, x)), plus(mean_y, scaled(share, y))
            size_x, size_y = size_x + (1 - share) * norm_squared(x), size_y + (1 - share) * norm_squared(y)
            add_outer(covariance, scaled(1 - share, x), y)
    if freedom.rotate:
        best_rotation(covariance, a.dimensions, rotation)
    product = max(overlap(rotation, covariance), 0.0)
    scale = freedom.scale if freedom.scale else product / size_x if size_x else 1.0
    misfit = 1 - product * product / (size_x * size_y) if size_x and size_y else 1.0 * (size_x != size_y)
    shift = minus(mean_y, scaled(scale, turned(mean_x, rotation)))
    return Fit(count, math.sqrt(max(misfit, 0.0)), scale, shift, math.sqrt(size_y / max(count, 1.0)))


@leaf
def moved(fit: Fit, rotation: Floats, place: Vector) -> Vector:
    return plus(scaled(fit.scale, turned(place, rotation)), fit.shift)


@kernel
def _meshed(given: Floats, edges: Ints) -> tuple[Floats, Floats, float, Ints, Ints]:
    """What `arrays.standardised` gives, padded to 3D, and the adjacency lists.

    Calling that instead would add a seventh to the time of an easy pair, and compiling it 4 s to a first run.
    """
    (count, dimensions), extent, squares = given.shape, 0.0, 0.0
    points, centre = np.zeros((count, 3)), np.zeros(3)
    for node in range(count):
        for axis in range(dimensions):
            points[node, axis] = given[node, axis] / 2 - given[0, axis] / 2  # exact where points coincide
            centre[axis] += points[node, axis] / count
            extent = max(extent, abs(points[node, axis]))
    for node in range(count if extent else 0):
        for axis in range(dimensions):
            points[node, axis] = (points[node, axis] - centre[axis]) / extent  # so that no square overflows
            squares += points[node, axis] ** 2
    radius = math.sqrt(squares / count) if extent else 1.0
    for node in range(count):
        for axis in range(dimensions):
            points[node, axis] /= radius
    for axis in range(dimensions if count else 0):
        centre[axis] += given[0, axis] + centre[axis]
    offsets, neighbours = _adjacency(edges, count)
    return points, centre, 2 * extent * radius if extent else 1.0, offsets, neighbours


@inner
def _adjacency(edges: Ints, size: int) -> tuple[Ints, Ints]:
    ends = np.zeros(size + 2, np.int64)
    for edge in range(len(edges)):
        if edges[edge, 0] != edges[edge, 1]:
            ends[edges[edge, 0] + 2] += 1
            ends[edges[edge, 1] + 2] += 1
    for node in range(size):
        ends[node + 2] += ends[node + 1]
    neighbours = np.empty(ends[size + 1], np.int64)
    for edge in range(len(edges)):
        for side in range(2):
            u, v = edges[edge, side], edges[edge, 1 - side]
            if u != v:
                neighbours[ends[u + 1]] = v
                ends[u + 1] += 1
    return ends[: size + 1], neighbours
