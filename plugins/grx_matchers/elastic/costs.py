"""How unlike two clouds are.

Each residual counts by its logarithm, above a floor of noise, because a sloppy hand scales them all alike.
The weights make the cost a negative log-likelihood, up to a constant: 0 for equal clouds.
"""

import math

import numpy as np

from grx.values import Singles
from grx_geometry import inlined, kernel
from grx_matchers.elastic.cloud import COMPONENTS, ENDS, LOOPS, TOPOLOGY
from grx_matchers.elastic.histograms import histogram, histogram_cost
from grx_matchers.elastic.registration import ROUNDS, Basis, Residuals, basis, warp

WORST = 100.0  # between a blank and any drawing
SHORT_ROUNDS = 3  # the rounds of a warp that only sorts out candidates

_OUTLIER = 2.0  # nearly every point targets, so that a stroke too many costs dearly
_WEIGHTS = Residuals(3.0, 2.0, 1.0, 1.6)  # for an input a and a model b
_FLOORS = Residuals(0.0016, 0.0016, 0.14, 0.012)
_ENDS, _LOOPS, _COMPONENTS = 1.9, 2.5, 1.0  # of differences in the roots of these counts, which vary alike
_HALF_FIT = 17.0


@kernel
def one_way(a: Singles, bends: Basis, b: Singles, rounds: int) -> float:
    """The cost of what is left wrong when `a` is warped onto `b`."""
    residuals = Residuals(*warp(a, bends, b, rounds, _OUTLIER)[2])
    return _warp_cost(residuals, _swapped(residuals))


@kernel
def both_ways(a: Singles, bends: Basis, b: Singles) -> tuple[float, float]:
    """The whole cost of `a` as a writing of `b`, and of `b` as a writing of `a`."""
    none = np.empty((2, 0), np.float32)
    forth = Residuals(*warp(a, bends, b, ROUNDS, _OUTLIER)[2])
    back = Residuals(*warp(b, basis(b, none), a, ROUNDS, _OUTLIER)[2])
    shared = histogram_cost(histogram(a), histogram(b))
    return (
        shared + _warp_cost(forth, back) + _topology_cost(a[TOPOLOGY], b[TOPOLOGY]),
        shared + _warp_cost(back, forth) + _topology_cost(b[TOPOLOGY], a[TOPOLOGY]),
    )


@inlined
def _warp_cost(forth: Residuals, back: Residuals) -> float:
    """From warping the input onto the model, and the model onto the input."""
    total, again = 0.0, _swapped(back)
    for k in range(len(forth)):
        total += _WEIGHTS[k] * math.log1p((forth[k] + again[k]) / 2 / _FLOORS[k])
    return total


@inlined
def _swapped(residuals: Residuals) -> Residuals:
    return Residuals(residuals.miss_b, residuals.miss_a, residuals.context_gap, residuals.twist)


@inlined
def _topology_cost(given: Singles, model: Singles) -> float:
    """Ends and loops tell crossing from touching. A model's surplus is free: it may be a slip of the pen."""
    ends = math.sqrt(given[ENDS]) - math.sqrt(model[ENDS])
    loops = math.sqrt(given[LOOPS] + 0.5) - math.sqrt(model[LOOPS] + 0.5)
    components = math.sqrt(given[COMPONENTS]) - math.sqrt(model[COMPONENTS])
    return _ENDS * max(ends, 0.0) + _LOOPS * max(loops, 0.0) + _COMPONENTS * abs(components)


def fit(cost: float) -> float:
    """A cost on the scale from 1, for equal shapes, to 0. Unrelated characters get less than a half."""
    return 1 / (1 + (cost / _HALF_FIT) ** 4)
