"""Candidate posteriors: the few partners that each node may have, with their probabilities."""

from typing import NamedTuple

import numpy as np

from grx.values import Floats, Ints
from grx_geometry import inner

_KEPT = 4


class Posteriors(NamedTuple):
    """Likeliest first, padded with -1 and 0. What a row's weights lack of 1 is the chance of no partner."""

    partners: Ints  # (n, _KEPT)
    weights: Floats

    @classmethod
    def of(cls, probabilities: Floats) -> "Posteriors":
        """From a full (n, m) table."""
        nodes, partners = np.nonzero(probabilities > 1e-6)
        return _gathered(len(probabilities), nodes, partners, probabilities[nodes, partners])

    def reversed(self, size: int) -> "Posteriors":
        """As the `size` nodes of the other graph see it."""
        listed = self.partners >= 0
        return _gathered(size, self.partners[listed], np.nonzero(listed)[0], self.weights[listed])

    def confidence(self, mapping: Ints) -> Floats:
        """The probability of each node's partner; 0 without one."""
        chosen: Floats = np.vecdot(self.partners == mapping[:, None], self.weights)
        return chosen


@inner
def new_posteriors(size: int) -> Posteriors:
    return Posteriors(np.full((size, _KEPT), -1), np.zeros((size, _KEPT)))


def _gathered(size: int, nodes: Ints, partners: Ints, weights: Floats) -> Posteriors:
    order = np.lexsort((-weights, nodes))
    nodes, partners, weights = nodes[order], partners[order], weights[order]
    ranks = np.arange(len(nodes)) - np.searchsorted(nodes, nodes)
    posteriors, kept = new_posteriors(size), ranks < _KEPT
    posteriors.partners[nodes[kept], ranks[kept]] = partners[kept]
    posteriors.weights[nodes[kept], ranks[kept]] = (weights / np.bincount(nodes, weights)[nodes].clip(1))[
        kept
    ]
    return posteriors
