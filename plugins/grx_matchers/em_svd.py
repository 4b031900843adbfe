"""`em-svd`: structural matching by expectation and maximisation.

B. Luo and E. R. Hancock, "Structural graph matching using the EM algorithm and singular value decomposition",
IEEE PAMI 23(10), 2001.
"""

import math

import numpy as np
from scipy.special import softmax

from grx import Graph, Match, option
from grx.limits import require_within
from grx.values import Floats, Ints
from grx_matchers.graduated_assignment import best_assignment
from grx_matchers.labels import LabelMatcher
from grx_matchers.shapes import Mesh, conclude
from grx_matchers.starts import Startable, first_matching

_MOST_NODES = 1000
_NULL_SPACE = 1e-9  # singular values below this share of the largest carry only rounding


class EmSvd(LabelMatcher):
    """Luo and Hancock's EM algorithm, which improves a first matching by structure alone."""

    error_rate: float = option(0.1, "Pe, the probability of a wrong match.", least=1e-6, below=0.5)
    iterations: int = option(30, "The most rounds of expectation and maximisation.", least=1, most=10_000)

    def prepare(self, graph: Graph) -> Startable:
        require_within(len(graph), _MOST_NODES, "nodes for em-svd")
        return Startable(self.heeded(graph))

    def match(self, a: Startable, b: Startable) -> Match:
        return self.refine(a, b, first_matching(a, b)[0])

    def refine(self, a: Startable, b: Startable, start: Ints) -> Match:
        data, model = _adjacency(a.shape.mesh), _adjacency(b.shape.mesh)
        if not (data.any() and model.any()):
            return conclude(a.shape, b.shape, start.copy(), True)
        sharpness = math.log((1 - self.error_rate) / self.error_rate)  # μ
        mapping, mixing, seen = start, np.full(len(model), 1 / len(model)), set[bytes]()
        while mapping.tobytes() not in seen and len(seen) < self.iterations:
            seen.add(mapping.tobytes())
            matches = mapping[:, None] == np.arange(len(model))  # S
            posterior = softmax(np.log(mixing) + sharpness * data @ matches @ model.T, axis=1)  # the E step
            left, values, right = np.linalg.svd(data.T @ posterior @ model, full_matrices=False)  # the M step
            # The adjacency of a tree is singular, which leaves some nodes open: the posterior settles those.
            mapping = best_assignment((left * (values > _NULL_SPACE * values[0])) @ right + 0.1 * posterior)
            mixing = posterior.mean(axis=0) + 1e-12
        return conclude(a.shape, b.shape, mapping, mapping.tobytes() in seen)


def _adjacency(mesh: Mesh) -> Floats:
    size = len(mesh.points)
    matrix = np.zeros((size, size))
    matrix[np.repeat(np.arange(size), np.diff(mesh.offsets)), mesh.neighbours] = 1
    return matrix
