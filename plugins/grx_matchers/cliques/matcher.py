from dataclasses import dataclass

import numpy as np

from grx import Graph, Match, option
from grx.limits import require_within
from grx.values import Ints
from grx_matchers.cliques.dictionary import Odds
from grx_matchers.cliques.relaxation import sweep
from grx_matchers.cliques.rings import Rings, rings_of
from grx_matchers.labels import LabelMatcher
from grx_matchers.posteriors import Posteriors, new_posteriors
from grx_matchers.shapes import conclude, require_same_space
from grx_matchers.starts import Startable, first_matching

_MOST_PAIRS = 300**2  # that a relaxation with no unary factor may try
_LEAST_ERROR = 1e-6
# A node keeps its first label if that has nearly all of its unary factor, or so little that the shape must be
# symmetric: the few posteriors that are listed then belong to different matches.
_SCATTERED, _CERTAIN = 0.4, 0.99


@dataclass(frozen=True)
class CliqueGraph:
    base: Startable
    rings: Rings


class Cliques(LabelMatcher):
    """Wilson and Hancock's discrete relaxation (eq. 7), which judges a match by structure alone."""

    null_rate: float = option(0.1, "Pφ, the probability of a structural error.", least=1e-6, below=1)
    error_rate: float = option(0.4, "Pe, the probability of a wrong match, at first.", least=1e-6, below=0.5)
    decay: float = option(0.7, "What Pe is multiplied by after each sweep.", above=0, most=1)
    sweeps: int = option(12, "The most sweeps over the nodes.", least=0, most=1000)

    def prepare(self, graph: Graph) -> CliqueGraph:
        base = Startable(self.heeded(graph))
        return CliqueGraph(base, rings_of(base.shape.mesh))

    def match(self, a: CliqueGraph, b: CliqueGraph) -> Match:
        start, posteriors, started = first_matching(a.base, b.base)
        sureness = np.where(start < 0, 1 - posteriors.weights.sum(axis=1), posteriors.confidence(start))
        doubtful = a.rings.order[((sureness > _SCATTERED) & (sureness < _CERTAIN))[a.rings.order]]
        mapping, settled = self._relax(a, doubtful, b, start, posteriors)
        mapping = _one_to_one(mapping, start, posteriors)
        return conclude(
            a.base.shape, b.base.shape, mapping, started and settled, posteriors.confidence(mapping)
        )

    def refine(self, a: CliqueGraph, b: CliqueGraph, start: Ints) -> Match:
        require_within(
            len(a.rings.order) * len(b.rings.order), _MOST_PAIRS, "pairs of nodes to relax from init="
        )
        return conclude(
            a.base.shape, b.base.shape, *self._relax(a, a.rings.order, b, start, new_posteriors(0))
        )

    def _spread(self) -> float:
        return 0.0

    def _relax(
        self, a: CliqueGraph, nodes: Ints, b: CliqueGraph, start: Ints, posteriors: Posteriors
    ) -> tuple[Ints, bool]:
        """Sweep, lowering Pe, until a sweep changes nothing. Say whether one did."""
        ordered = bool(a.rings.mesh.dimensions and b.rings.mesh.dimensions)
        if ordered:
            require_same_space(a.base.shape, b.base.shape)
        mapping, error, sound = start.copy(), self.error_rate, 1 - self.null_rate
        for _ in range(self.sweeps):
            odds = Odds(self.null_rate, error * sound, (1 - error) * sound, self._spread(), ordered)  # eq. 6
            if not (
                len(nodes)
                and len(b.rings.order)
                and sweep(a.rings, nodes, b.rings, mapping, odds, posteriors)
            ):
                return mapping, True
            error = max(error * self.decay, _LEAST_ERROR)
        return mapping, False


class ProcrustesCliques(Cliques):
    """Relaxation over cliques that weighs each by its Procrustes distance (eq. 11)."""

    sigma: float = option(0.2, "σ of eq. 10, for cliques of unit size.", least=0.01, most=100)

    def prepare(self, graph: Graph) -> CliqueGraph:
        graph.require_points("procrustes-cliques")
        return super().prepare(graph)

    def _spread(self) -> float:
        return self.sigma


def _one_to_one(mapping: Ints, start: Ints, posteriors: Posteriors) -> Ints:
    """Of the nodes that claim one partner, the likeliest keeps it. The others try their `start`."""
    if np.array_equal(mapping, start):
        return start
    order = np.argsort(-posteriors.confidence(mapping), kind="stable")
    winners = order[np.unique(mapping[order], return_index=True)[1]]
    result = np.full(len(mapping), -1)
    result[winners] = mapping[winners]
    returning = (result != mapping) & ~np.isin(start, result)
    result[returning] = start[returning]
    return result
