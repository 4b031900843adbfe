"""What makes a match likely: the priors, and the tables that they give for one pair of point sets.

A match's score is its log-odds against chance. Its parts:

- Positions. b is a similarity transform of a, plus a smooth random bending, plus jitter. Bending and jitter
  are a Gaussian process whose strength is unknown and is integrated out, so no width needs tuning.
- Edges. Between matched nodes an edge is kept or broken, at an unknown rate that is integrated out too.
- Coverage. So is the share of nodes that have a partner.
"""

import math
from typing import NamedTuple

import numpy as np

from grx.values import Bools, Floats, Ints
from grx_geometry import inlined, inner
from grx_geometry.vectors import dot, gap_squared, row
from grx_matchers.shapes import Freedom, Mesh
from grx_matchers.traits import Traits, trait_evidence


class DeformationPrior(NamedTuple):
    """How much, and in what way, two shapes are expected to differ."""

    jitter: float  # expected, as a share of the spacing of the nodes
    shear: float  # the strength of an affine change, such as that of a new viewpoint
    bending: float
    whole: float  # log-odds in favour of a match that leaves no node of either graph over


FLEXIBLE, RIGID, SMOOTH = range(3)
PRIORS = (
    DeformationPrior(0.1, 0.2, 0.2, 3.0),  # two objects of one kind
    DeformationPrior(0.13, 0.003, 0.003, 0.0),  # one object, measured roughly
    DeformationPrior(0.011, 0.022, 0.06, 1.0),  # one object, measured finely, in another new_problem
)

STRENGTH_PRIOR = 1.2  # shape and rate of the inverse-gamma prior on the strength of the deformation
_BEND_LENGTH = 1.2  # in units of the reach: the distance over which bending changes
_REACH_GROWTH = 0.28  # the reach is twice the spacing at 25 nodes, and grows with this power of their number
_LOCAL_JITTER = 0.4  # jitter follows a node's own spacing to this power
_LOCAL_CHANCE = 0.6  # and the chance of a false partner nearby, to this one
_MATCH_BONUS = 2.0  # log-odds a pair: real deformations have heavier tails than the model's
_KEPT, _BROKEN = 3.0, 1.0  # beta prior on the share of edges that are kept
_MATCHED, _SKIPPED = 3.0, 1.0  # and on the share of nodes that are matched
_CHANCE_DEGREE = 10.0  # a false match keeps an edge with the probability degree / this
_STROKE_WEIGHT, _MESH_WEIGHT = 1.6, 0.33  # the edges of a triangulation mostly repeat the positions
_FREE_SHIFT = 1e6  # a variance so large that the translation is free


class Patch(NamedTuple):
    """A whole graph, or some of its nodes."""

    mesh: Mesh
    spacing: Floats
    nodes: Ints  # their numbers in the graph


class Problem(NamedTuple):
    a: Mesh
    b: Mesh
    axes: Floats  # (3, m): the points of b again, laid out for vector instructions
    linked: Bools  # (n, n): the edges of a
    unary: Floats  # (n, m): what a pair scores whatever the others do
    covariance: Floats  # (PRIORS, n, n): of the deformation, along each axis
    edge_sums: Floats  # running sums of logs, for `edge_score`
    count_sums: Floats  # for `count_score`, and the constants of the Student density
    scale: float  # expected
    freedom: Freedom


@inner
def new_problem(a: Patch, b: Patch, traits: Traits, freedom: Freedom) -> Problem:
    n, m, dimensions = len(a.nodes), len(b.nodes), a.mesh.dimensions
    spacing_a, spacing_b = _typical(a.spacing), _typical(b.spacing)
    axes, linked, unary = np.empty((3, m)), np.zeros((n, n), np.bool_), np.empty((n, m))
    for i in range(n):
        for edge in range(a.mesh.offsets[i], a.mesh.offsets[i + 1]):
            linked[i, a.mesh.neighbours[edge]] = True
    for j in range(m):
        axes[0, j], axes[1, j], axes[2, j] = row(b.mesh.points, j)
        log_cell = dimensions * (math.log(spacing_b) + _LOCAL_CHANCE * math.log(b.spacing[j] / spacing_b))
        room = math.log(m) + log_cell + _MATCH_BONUS
        for i in range(n):
            unary[i, j] = room + trait_evidence(traits, a.nodes[i], b.nodes[j])
    covariance = _covariance(a, spacing_a)
    edge_sums, count_sums = _edge_sums(a.mesh, b.mesh), _count_sums(n, m, dimensions)
    scale = freedom.scale if freedom.scale else spacing_b / spacing_a
    return Problem(a.mesh, b.mesh, axes, linked, unary, covariance, edge_sums, count_sums, scale, freedom)


@inlined
def edge_score(sums: Floats, kept: int, broken: int) -> float:
    return sums[0, kept] + sums[1, broken] - sums[2, kept + broken]  # type: ignore[no-any-return]


@inlined
def count_score(sums: Floats, matched: int, skipped: int) -> float:
    """The log-probability of one choice of matched nodes and partners, up to a term in matched + skipped."""
    return sums[0, matched] + sums[1, skipped]  # type: ignore[no-any-return]


@inlined
def linear_freedom(dimensions: int) -> int:
    """The number of parameters of a rotation and a scale."""
    return dimensions * (dimensions - 1) // 2 + 1


@inlined
def strength_shape(matched: int, dimensions: int) -> float:
    """The posterior shape of the deformation's strength: the prior's, plus half the degrees of freedom."""
    return STRENGTH_PRIOR + max(dimensions * (matched - 1) - linear_freedom(dimensions), 0) / 2


@inlined
def _typical(values: Floats) -> float:
    total = 0.0
    for value in values:
        total += math.log(value)
    return math.exp(total / len(values))


@inner
def _covariance(a: Patch, spacing: float) -> Floats:
    points, n = a.mesh.points, len(a.nodes)
    reach_squared = (2 * spacing * (n / 25) ** _REACH_GROWTH) ** 2
    bend_squared = _BEND_LENGTH**2 * reach_squared
    covariance, near, affine = np.empty((len(PRIORS), n, n)), np.empty(n), np.empty(n)
    for i in range(n):
        own = (spacing * (a.spacing[i] / spacing) ** _LOCAL_JITTER) ** 2
        for other in range(n):
            near[other] = reach_squared / (1 + gap_squared(points, i, other) / bend_squared) ** 2
            affine[other] = dot(row(points, i), row(points, other))
        for index in range(len(PRIORS)):
            jitter, shear, bending, _ = PRIORS[index]
            shift = jitter**2 * _FREE_SHIFT * reach_squared
            for other in range(n):
                covariance[index, i, other] = shift + shear**2 * affine[other] + bending**2 * near[other]
            covariance[index, i, i] += jitter**2 * own
    return covariance


@inner
def _edge_sums(a: Mesh, b: Mesh) -> Floats:
    degree = (len(a.neighbours) / len(a.points) + len(b.neighbours) / len(b.points)) / 2
    degree /= 1.0 if a.dimensions == 2 else 1.8  # a triangulation in space has that many more edges
    chance = min(max(degree, 0.5) / _CHANCE_DEGREE, 0.9)
    meshed = min(max((degree - 2.2) / 1.3, 0.0), 1.0)  # 0 for strokes and trees, 1 for triangulations
    weight = _STROKE_WEIGHT + (_MESH_WEIGHT - _STROKE_WEIGHT) * meshed
    sums = np.zeros((3, (len(a.neighbours) + len(b.neighbours)) // 2 + 2))
    for count in range(sums.shape[1] - 1):
        sums[0, count + 1] = sums[0, count] + weight * math.log((count + _KEPT) / chance)
        sums[1, count + 1] = sums[1, count] + weight * math.log((count + _BROKEN) / (1 - chance))
        sums[2, count + 1] = sums[2, count] + weight * math.log(count + _KEPT + _BROKEN)
    return sums


@inner
def _count_sums(n: int, m: int, dimensions: int) -> Floats:
    sums = np.zeros((3, n + 2))
    prior = STRENGTH_PRIOR * math.log(STRENGTH_PRIOR) - math.lgamma(STRENGTH_PRIOR)
    for count in range(n + 1):
        sums[0, count + 1] = sums[0, count] + math.log((count + _MATCHED) / max(m - count, 1))
        sums[1, count + 1] = sums[1, count] + math.log(count + _SKIPPED)
        shape = strength_shape(count, dimensions)
        sums[2, count] = prior + math.lgamma(shape) - (shape - STRENGTH_PRIOR) * math.log(2 * math.pi)
    return sums
