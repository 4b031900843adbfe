"""Coarse histograms of a cloud, which compare far faster than a warp."""

import math

import numpy as np
from numpy.typing import NDArray

from grx.values import Floats, Singles
from grx_geometry import double_angle, inlined, kernel
from grx_matchers.elastic.cloud import TANGENT_X, TANGENT_Y, WEIGHT, X, Y

SHORTLIST = 24  # the drawings that go on to a warp

_CELLS, _ORIENTATIONS = 8, 4
_SIZE = _CELLS * _CELLS * _ORIENTATIONS

_CELL = 0.45  # in units of the root mean square radius
_BLUR = 1.7  # the reach of a point, in cells
_WEIGHT, _FLOOR = 1.5, 4000.0  # of the squared distance between two histograms


@kernel
def histogram(cloud: Singles) -> NDArray[np.uint8]:
    """A blurred histogram of position and orientation, for shortlists: square roots, as bytes."""
    counts, total = np.zeros((_CELLS, _CELLS, _ORIENTATIONS)), 1e-30
    for i in range(cloud.shape[1]):
        x = min(max(cloud[X, i] / _CELL + (_CELLS - 1) / 2, -0.5), _CELLS - 0.5)
        y = min(max(cloud[Y, i] / _CELL + (_CELLS - 1) / 2, -0.5), _CELLS - 0.5)
        cos, sin = double_angle(cloud[TANGENT_X, i], cloud[TANGENT_Y, i])
        for row in range(max(0, int(y - _BLUR + 1)), min(_CELLS, int(y + _BLUR) + 1)):
            for column in range(max(0, int(x - _BLUR + 1)), min(_CELLS, int(x + _BLUR) + 1)):
                near = max(1 - ((x - column) / _BLUR) ** 2, 0.0) * max(1 - ((y - row) / _BLUR) ** 2, 0.0)
                share = cloud[WEIGHT, i] * near * near * near
                counts[row, column, int(cos < 0)] += share * cos * cos
                counts[row, column, 2 + int(sin < 0)] += share * sin * sin
                total += share
    levels = np.empty(_SIZE, np.uint8)
    for k, count in enumerate(counts.ravel()):
        levels[k] = min(round(500 * math.sqrt(count / total)), 255)
    return levels


@kernel
def histogram_costs(query: NDArray[np.uint8], histograms: NDArray[np.uint8]) -> Floats:
    costs = np.empty(len(histograms))
    for row in range(len(histograms)):
        costs[row] = histogram_cost(query, histograms[row])
    return costs


@inlined
def histogram_cost(a: NDArray[np.uint8], b: NDArray[np.uint8]) -> float:
    total = np.int32(0)
    for k in range(_SIZE):  # the narrow types let it vectorise
        gap = np.int32(np.int16(np.int16(a[k]) - np.int16(b[k])))
        total = np.int32(total + np.int32(gap * gap))
    return _WEIGHT * math.log(1 + total / _FLOOR)
