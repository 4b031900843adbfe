"""How unlike two clouds are.

Each fault counts by its logarithm, above a floor of noise, because a sloppy hand scales them all alike. The
weights make the cost a negative log-likelihood, up to a constant: 0 for equal clouds.
"""

import math

import numpy as np
from numpy.typing import NDArray

from grx.jit import kernel, leaf
from grx.values.arrays import Floats
from grx_matchers.elastic.cloud import ENDS, SKETCH, Singles, sketch
from grx_matchers.elastic.warp import ROUNDS, Modes, modes, warp

WORST = 100.0  # between a blank and any drawing
GLANCE = 3  # the rounds of a warp that only sorts out candidates

_OUTLIER = 2.0  # nearly every point pulls, so that a stroke too many costs dearly
_WEIGHTS = (2.4, 1.8, 1.1)  # of a warp's misfit, unlikeness and twist
_FLOORS = (0.0007, 0.12, 0.005)
_SKETCH_WEIGHT, _SKETCH_FLOOR = 1.8, 4000.0  # of the squared distance between the sketches, unwarped
_ENDS_WEIGHT = 1.6  # of the difference in the number of loose ends, which tells crossing from touching
_HALF_FIT = 17.0


@kernel
def one_way(a: Singles, bends: Modes, b: Singles, rounds: int) -> float:
    """The cost of what is left wrong when `a` is warped onto `b`."""
    faults, total = warp(a, bends, b, rounds, _OUTLIER).faults, 0.0
    for k in range(len(faults)):
        total += _WEIGHTS[k] * math.log1p(faults[k] / _FLOORS[k])
    return total


@kernel
def mean_cost(a: Singles, b: Singles) -> float:
    """The whole cost: the mean of warping each cloud onto the other, and those of the sketches and ends."""
    none, rounds = np.empty((2, 0), np.float32), int(np.int64(ROUNDS))  # not a literal, to compile once
    warped = one_way(a, modes(a, none), b, rounds) + one_way(b, modes(b, none), a, rounds)
    ends = abs(math.sqrt(a[ENDS].sum()) - math.sqrt(b[ENDS].sum()))  # a count varies as its root
    return warped / 2 + _sketch_cost(sketch(a), sketch(b)) + _ENDS_WEIGHT * ends


@kernel
def sketch_costs(query: NDArray[np.uint8], sketches: NDArray[np.uint8]) -> Floats:
    costs = np.empty(len(sketches))
    for row in range(len(sketches)):
        costs[row] = _sketch_cost(query, sketches[row])
    return costs


@leaf
def _sketch_cost(a: NDArray[np.uint8], b: NDArray[np.uint8]) -> float:
    total = np.int32(0)
    for k in range(SKETCH):  # the narrow types let it vectorise
        gap = np.int32(np.int16(np.int16(a[k]) - np.int16(b[k])))
        total = np.int32(total + np.int32(gap * gap))
    return _SKETCH_WEIGHT * math.log(1 + total / _SKETCH_FLOOR)


def fit(cost: float) -> float:
    """A cost on the scale from 1, for equal shapes, to 0. Unrelated characters get less than a half."""
    return 1 / (1 + (cost / _HALF_FIT) ** 4)
