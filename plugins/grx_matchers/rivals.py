"""The few partners that each node may have, with their probabilities."""

from typing import NamedTuple

import numpy as np

from grx.jit import inner
from grx.values.arrays import Floats, Ints

_KEPT = 4


class Rivals(NamedTuple):
    """Likeliest first, padded with -1 and 0. What a row's weights lack of 1 is the chance of no partner."""

    partners: Ints  # (n, _KEPT)
    weights: Floats

    @classmethod
    def of(cls, probabilities: Floats) -> "Rivals":
        """From a full (n, m) table."""
        nodes, partners = np.nonzero(probabilities > 1e-6)
        return _gathered(len(probabilities), nodes, partners, probabilities[nodes, partners])

    def reversed(self, size: int) -> "Rivals":
        """As the `size` nodes of the other graph see it."""
        listed = self.partners >= 0
        return _gathered(size, self.partners[listed], np.nonzero(listed)[0], self.weights[listed])

    def confidence(self, mapping: Ints) -> Floats:
        """The probability of each node's partner; 0 without one."""
        chosen: Floats = np.vecdot(self.partners == mapping[:, None], self.weights)
        return chosen


@inner
def new_rivals(size: int) -> Rivals:
    return Rivals(np.full((size, _KEPT), -1), np.zeros((size, _KEPT)))


def _gathered(size: int, nodes: Ints, partners: Ints, weights: Floats) -> Rivals:
    order = np.lexsort((-weights, nodes))
    nodes, partners, weights = nodes[order], partners[order], weights[order]
    ranks = np.arange(len(nodes)) - np.searchsorted(nodes, nodes)
    rivals, kept = new_rivals(size), ranks < _KEPT
    rivals.partners[nodes[kept], ranks[kept]] = partners[kept]
    rivals.weights[nodes[kept], ranks[kept]] = (weights / np.bincount(nodes, weights)[nodes].clip(1))[kept]
    return rivals
