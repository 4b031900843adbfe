"""`graduated-assignment`: softassign under a falling temperature.

S. Gold and A. Rangarajan, "A graduated assignment algorithm for graph matching", IEEE PAMI 18(4), 1996.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grx import Graph, Match, option
from grx.limits import require_within
from grx.values import Floats, Ints
from grx_geometry import inlined, kernel
from grx_matchers.labels import LabelMatcher
from grx_matchers.shapes import Mesh, Shape, conclude
from grx_matchers.traits import Columns, Traits, columns, shared_traits, trait_evidence

_MOST_PAIRS = 500**2
_MOST_EDGE_PAIRS = 1500**2
_FIRST_BETA, _UPDATES, _SINKHORN_SWEEPS = 0.5, 4, 30  # the paper's
_UPDATE_SETTLED, _SINKHORN_SETTLED = 0.05, 0.05
_TRAIT_WEIGHT = 0.5
_NUDGE = 0.02  # random, to choose among the equal matches of a symmetric graph


@dataclass(frozen=True)
class Weighted:
    shape: Shape
    lengths: Floats  # of each entry of the adjacency lists, over their mean; empty if they are not to be used
    columns: Columns


class GraduatedAssignment(LabelMatcher):
    """Gold and Rangarajan's graduated assignment, on edges, their lengths and node labels."""

    lengths: bool = option(
        True, "Whether to compare the lengths of edges, where both graphs have coordinates."
    )
    beta: float = option(10.0, "The last inverse temperature.", least=_FIRST_BETA, most=100)
    rate: float = option(1.075, "What the inverse temperature is multiplied by at each step.", least=1.001)

    def prepare(self, graph: Graph) -> Weighted:
        return self.weighted(Shape.of(self.heeded(graph)))

    def weighted(self, shape: Shape) -> Weighted:
        points, offsets, neighbours, _ = shape.mesh
        lengths = np.linalg.norm(points[neighbours] - np.repeat(points, np.diff(offsets), axis=0), axis=1)
        usable = self.lengths and lengths.any()
        return Weighted(shape, lengths / lengths.mean() if usable else np.empty(0), columns(shape.graph))

    def match(self, a: Weighted, b: Weighted) -> Match:
        mapping, probabilities = self.assign(a, b)
        confidence = np.pad(probabilities, ((0, 0), (0, 1)))[np.arange(len(mapping)), mapping]
        return conclude(a.shape, b.shape, mapping, True, confidence)

    def assign(self, a: Weighted, b: Weighted) -> tuple[Ints, Floats]:
        """The mapping, and the (n, m) match matrix that it is rounded from."""
        (n, m), mesh_a, mesh_b = (len(a.shape), len(b.shape)), a.shape.mesh, b.shape.mesh
        require_within(n * m, _MOST_PAIRS, "pairs of nodes for graduated-assignment")
        edge_pairs = len(mesh_a.neighbours) * len(mesh_b.neighbours) // 4
        require_within(edge_pairs, _MOST_EDGE_PAIRS, "pairs of edges for graduated-assignment")
        unary = _unary(
            shared_traits(a.columns, n, b.columns, m), _NUDGE * np.random.default_rng(0).random((n, m))
        )
        compatibility = np.empty((0, 0), np.float32)
        if len(a.lengths) and len(b.lengths):  # the paper's 1 - 3 |difference|, on relative differences
            first, second = a.lengths.astype(np.float32)[:, None], b.lengths.astype(np.float32)
            compatibility = 1 - 3 * np.abs(first - second) / (first + second + np.float32(0.5))
        betas = _FIRST_BETA * self.rate ** np.arange(int(math.log(self.beta / _FIRST_BETA, self.rate)) + 1)
        matrix = _anneal(mesh_a, mesh_b, compatibility, unary, betas)[:n, :m]
        return best_assignment(matrix), matrix.clip(0, 1)


def best_assignment(gains: Floats) -> Ints:
    """The one-to-one mapping with the greatest total gain."""
    from scipy.optimize import linear_sum_assignment

    mapping = np.full(len(gains), -1)
    nodes, partners = linear_sum_assignment(gains, maximize=True)
    mapping[nodes] = partners
    return mapping


@kernel
def _unary(traits: Traits, nudges: Floats) -> Floats:
    for u, v in np.ndindex(nudges.shape):
        nudges[u, v] += _TRAIT_WEIGHT * trait_evidence(traits, u, v)
    return nudges


@kernel
def _anneal(a: Mesh, b: Mesh, compatibility: NDArray[np.float32], unary: Floats, betas: Floats) -> Floats:
    """The match matrix, with a slack row and column."""
    n, m = unary.shape
    matrix, previous = np.full((n + 1, m + 1), 1 / (max(n, m) + 1)), np.empty((n + 1, m + 1))
    support, sums = np.empty(len(b.neighbours)), np.empty(m + 1)
    for beta in betas:
        for _ in range(_UPDATES):
            matrix, previous = previous, matrix
            for u in range(n):
                support.fill(0.0)
                for edge in range(a.offsets[u], a.offsets[u + 1]):
                    for other in range(len(support)):
                        weight = compatibility[edge, other] if len(compatibility) else 1.0
                        support[other] += weight * previous[a.neighbours[edge], b.neighbours[other]]
                top = 0.0
                for v in range(m):
                    matrix[u, v] = unary[u, v]
                    for other in range(b.offsets[v], b.offsets[v + 1]):
                        matrix[u, v] += support[other]
                    top = max(top, matrix[u, v])
                for v in range(m + 1):
                    matrix[u, v] = math.exp(max(beta * ((matrix[u, v] if v < m else 0.0) - top), -200.0))
            matrix[n].fill(1e-3 / (n + 1))
            _sinkhorn(matrix, sums)
            change = 0.0
            for u in range(n):
                for v in range(m):
                    change += abs(matrix[u, v] - previous[u, v])
            if change < _UPDATE_SETTLED:
                break
    return matrix


@inlined
def _sinkhorn(matrix: Floats, sums: Floats) -> None:
    """Scale rows and columns in turn towards sums of 1. The slack row and column need not sum to 1."""
    n, m = matrix.shape[0] - 1, matrix.shape[1] - 1
    for _ in range(_SINKHORN_SWEEPS):
        for v in range(m):
            sums[v] = matrix[n, v]
        for u in range(n):
            total = 0.0
            for v in range(m + 1):
                total += matrix[u, v]
            for v in range(m + 1):
                matrix[u, v] *= 1 / total
                sums[v] += matrix[u, v]
        change = 0.0
        for v in range(m):
            change, sums[v] = change + abs(sums[v] - 1), 1 / sums[v]
        for u in range(n + 1):
            for v in range(m):
                matrix[u, v] *= sums[v]
        if change < _SINKHORN_SETTLED:
            break
