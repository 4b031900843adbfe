"""Smooth warps of the plane: a Gaussian process, cut down to a few modes by pivoted Cholesky factorisation.

The process is an affine map plus a rational quadratic kernel (Rasmussen and Williams, "Gaussian processes for
machine learning", 2006). Points are columns of float32 arrays, and should be centred and of about unit size.
"""

import math

import numpy as np

from grx.values import Singles
from grx_geometry.jit import inlined, inner, kernel

_AFFINE = (
    0.3  # the variance of the affine part, beside the bending; tuned on `python -m benchmarks recognition`
)
_EXHAUSTED = 1e-3  # the variance left at which further modes add nothing


@kernel
def warp_modes(points: Singles, anchors: int, count: int, reach: float) -> tuple[Singles, Singles]:
    """The `count` leading modes of a warp of the (2, n) `points`, which bends over distances of `reach`.

    The first `anchors` points steer the warp, and the rest are query points that it carries along. Returns
    the modes at all points, (count, n), and at the anchors alone.

    >>> [modes.shape for modes in warp_modes(np.float32([[0, 1, 0, 2], [0, 0, 1, 2]]), 3, 2, 1.0)]
    [(2, 4), (2, 3)]
    """
    modes, at_anchors = np.zeros((count, points.shape[1]), np.float32), np.zeros((count, anchors), np.float32)
    x, y, left, fine = points[0], points[1], np.empty(anchors, np.float32), np.float32(1 / 2 / reach**2)
    for i in range(anchors):
        left[i] = _covariance(x[i], y[i], x[i], y[i], fine)
    for k in range(count if anchors else 0):
        pivot, mode = 0, modes[k]
        for i in range(anchors):
            pivot = i if left[i] > left[pivot] else pivot
        if left[pivot] < _EXHAUSTED:
            break
        scale, px, py = np.float32(1 / math.sqrt(left[pivot])), x[pivot], y[pivot]
        for i in range(len(mode)):
            mode[i] = scale * _covariance(x[i], y[i], px, py, fine)
        for earlier in range(k):
            share = scale * at_anchors[earlier, pivot]
            for i in range(len(mode)):
                mode[i] -= share * modes[earlier, i]
        for i in range(anchors):
            at_anchors[k, i] = mode[i]
            left[i] -= mode[i] * mode[i]
    return modes, at_anchors


@inlined
def _covariance(x: np.float32, y: np.float32, u: np.float32, v: np.float32, fine: np.float32) -> np.float32:
    one = np.float32(1)
    bending = one / (one + ((x - u) * (x - u) + (y - v) * (y - v)) * fine)
    return bending + np.float32(_AFFINE) * (one + x * u + y * v)


@inner
def fit_warp(points: Singles, at_anchors: Singles, targets: Singles, ridge: float) -> Singles:
    """The (2, modes) amounts of the modes that take the anchors nearest to `targets`, by `ridge` regression.

    `points` and `at_anchors` are as in `warp_modes`. `targets` has, for each anchor, the weighted sums of the
    x and y of its targets, and their total weight. The warped points are points + amounts @ modes.

    >>> points = np.float32([[0, 1, 0], [0, 0, 1]])
    >>> modes, at_anchors = warp_modes(points, 3, 3, 1.0)
    >>> amounts = fit_warp(points, at_anchors, np.float32([[1, 2, 1], [1, 1, 2], [1, 1, 1]]), 1e-6)
    >>> (points + amounts @ modes).round(3).tolist()
    [[1.0, 2.0, 1.0], [1.0, 1.0, 2.0]]
    """
    count, n = at_anchors.shape
    weighted = np.empty((count + 2, n), np.float32)
    for k in range(count):
        for i in range(n):
            weighted[k, i] = targets[2, i] * at_anchors[k, i]
    for axis in range(2):
        for i in range(n):
            weighted[count + axis, i] = targets[axis, i] - targets[2, i] * points[axis, i]
    system = weighted @ at_anchors.T  # the Gram matrix, then the two right sides
    for k in range(count):
        system[k, k] += ridge
    for k in range(count):  # Gauss-Jordan, which leaves the right sides times the inverse
        inverse = np.float32(1) / system[k, k]
        for row in range(k + 1, count + 2):
            share = system[row, k] * inverse
            for column in range(count):
                system[row, column] -= share * system[k, column]
            system[row, k] = share
    return system[count:]
