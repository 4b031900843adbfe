"""How unlike two clouds are.

Each fault counts by its logarithm, above a floor of noise, because a sloppy hand scales them all alike. The
weights make the cost a negative log-likelihood, up to a constant: 0 for equal clouds.
"""

import math

import numpy as np

from grx.jit import kernel, leaf
from grx_matchers.elastic.bends import Modes, modes
from grx_matchers.elastic.cloud import CENSUS, ENDS, LOOPS, MARKS, Singles
from grx_matchers.elastic.sketches import sketch, sketch_cost
from grx_matchers.elastic.warp import ROUNDS, Faults, warp

WORST = 100.0  # between a blank and any drawing
GLANCE = 3  # the rounds of a warp that only sorts out candidates

_OUTLIER = 2.0  # nearly every point pulls, so that a stroke too many costs dearly
_WEIGHTS = Faults(3.0, 2.0, 1.0, 1.6)  # for an input a and a model b
_FLOORS = Faults(0.0016, 0.0016, 0.14, 0.012)
_ENDS, _LOOPS, _MARKS = 1.9, 2.5, 1.0  # of differences in the roots of these counts, which vary alike
_HALF_FIT = 17.0


@kernel
def one_way(a: Singles, bends: Modes, b: Singles, rounds: int) -> float:
    """The cost of what is left wrong when `a` is warped onto `b`."""
    faults = warp(a, bends, b, rounds, _OUTLIER).faults
    return _warp_cost(faults, _swapped(faults))


@kernel
def both_ways(a: Singles, bends: Modes, b: Singles) -> tuple[float, float]:
    """The whole cost of `a` as a writing of `b`, and of `b` as a writing of `a`."""
    none, rounds = np.empty((2, 0), np.float32), int(np.int64(ROUNDS))  # not a literal, to compile once
    forth = warp(a, bends, b, rounds, _OUTLIER).faults
    back = warp(b, modes(b, none), a, rounds, _OUTLIER).faults
    shared = sketch_cost(sketch(a), sketch(b))
    return (
        shared + _warp_cost(forth, back) + _census_cost(a[CENSUS], b[CENSUS]),
        shared + _warp_cost(back, forth) + _census_cost(b[CENSUS], a[CENSUS]),
    )


@leaf
def _warp_cost(forth: Faults, back: Faults) -> float:
    """From warping the input onto the model, and the model onto the input."""
    total, again = 0.0, _swapped(back)
    for k in range(len(forth)):
        total += _WEIGHTS[k] * math.log1p((forth[k] + again[k]) / 2 / _FLOORS[k])
    return total


@leaf
def _swapped(faults: Faults) -> Faults:
    return Faults(faults.miss_b, faults.miss_a, faults.unlikeness, faults.twist)


@leaf
def _census_cost(given: Singles, model: Singles) -> float:
    """Ends and loops tell crossing from touching. Only the input's surplus costs: a model's may be a slip."""
    ends = math.sqrt(given[ENDS]) - math.sqrt(model[ENDS])
    loops = math.sqrt(given[LOOPS] + 0.5) - math.sqrt(model[LOOPS] + 0.5)
    marks = math.sqrt(given[MARKS]) - math.sqrt(model[MARKS])
    return _ENDS * max(ends, 0.0) + _LOOPS * max(loops, 0.0) + _MARKS * abs(marks)


def fit(cost: float) -> float:
    """A cost on the scale from 1, for equal shapes, to 0. Unrelated characters get less than a half."""
    return 1 / (1 + (cost / _HALF_FIT) ** 4)
