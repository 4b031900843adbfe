"""Graphs as the kernels want them, and the score and transform that every matcher reports."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from grx import Alignment, Graph, GrxError, Match
from grx.values import Floats, Ints, frozen
from grx_geometry import fit_similarity, inner, kernel, paired_moments, transformed
from grx_geometry.vectors import (
    Matrix,
    Vector,
    minus,
    norm_squared,
    row,
)
from grx_matchers.labels import Labels

_HALF_FIT = 0.25  # the miss, as a share of the matched part's radius, at which a node counts half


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


@dataclass(frozen=True)
class Shape:
    """A graph with its mesh: graph.points = size * mesh.points + centre."""

    graph: Graph
    mesh: Mesh
    centre: Floats  # (3,)
    size: float

    @classmethod
    def of(cls, graph: Graph) -> "Shape":
        graph = graph.undirected()
        given = np.empty((len(graph), 0)) if graph.points is None else graph.points
        points, centre, size, offsets, neighbours = _meshed(frozen(given), graph.edges)
        return cls(graph, Mesh(points, offsets, neighbours, given.shape[1]), centre, size)

    @cached_property
    def labels(self) -> Labels:
        return Labels.of(self.graph)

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
    score, (scale, turn, shift, distance), pairs = agreement(a.mesh, b.mesh, mapping, freedom)
    transform = None
    if pairs and (d := a.mesh.dimensions) == b.mesh.dimensions > 0:
        scale, rotation = 1.0 if freedom.scale else scale * b.size / a.size, np.array(turn)
        translation = b.centre + [b.size * part for part in shift] - scale * (a.centre @ rotation)
        transform = Alignment(distance, frozen(rotation[:d, :d]), scale, frozen(translation[:d]))
    return Match(mapping, score * a.labels.agreement(b.labels, mapping), transform, converged, confidence)


@kernel
def agreement(
    a: Mesh, b: Mesh, mapping: Ints, freedom: Freedom
) -> tuple[float, tuple[float, Matrix, Vector, float], float]:
    """The score, the fields of the `Similarity` that lays a on b, and the number of pairs.

    The score is the share of both graphs' nodes and edges that are matched, each weighed by how well it fits.
    """
    moments = paired_moments(a.points, np.arange(len(mapping)), b.points, mapping)
    fit = fit_similarity(moments, a.dimensions, freedom.rotate, freedom.scale)
    half = _HALF_FIT**2 * moments.yy / max(moments.pairs, 1.0) + 1e-20
    weights, owners = np.zeros(len(mapping)), np.full(len(b.points), -1)
    for u, v in enumerate(mapping):
        if v >= 0:
            miss = norm_squared(minus(transformed(fit, row(a.points, u)), row(b.points, v)))
            weights[u] = 1 / (1 + miss / half) if a.dimensions == b.dimensions > 0 else 1.0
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
    return total / parts if parts else 1.0, (fit.scale, fit.rotation, fit.shift, fit.distance), moments.pairs


@kernel
def _meshed(given: Floats, edges: Ints) -> tuple[Floats, Floats, float, Ints, Ints]:
    """What `grx.values.standardised` gives, padded to 3D, and the adjacency lists.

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
