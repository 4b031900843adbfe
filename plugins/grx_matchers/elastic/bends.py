"""How a cloud can bend: a Gaussian process, cut down to a few modes by a pivoted Cholesky factorisation."""

import math
from typing import NamedTuple

import numpy as np

from grx.jit import inner, kernel, leaf
from grx_matchers.elastic.cloud import TANGENT_X, Singles, X

NO_PASSENGERS = np.empty((2, 0), np.float32)
MODES = 28

_TIP = 0.08  # a tangent is carried along as a second point, this far ahead
_AFFINE = 0.3  # the variance of the affine part, beside that of the bends
_REACH = 5.0  # of a bend, times the root of the number of points: dense drawings bend on a finer scale
_PUSH = 1.5  # over-relaxation, which saves rounds


class Modes(NamedTuple):
    """Work that is done once a cloud."""

    rest: Singles  # x and y of its points, then of their tangents' tips, then of the passengers
    everywhere: Singles  # (modes, columns of rest)
    at_points: Singles  # (modes, points)


@kernel
def modes(cloud: Singles, passengers: Singles) -> Modes:
    """The leading modes of the process on a cloud. Passengers are moved too, but do not steer."""
    n = cloud.shape[1]
    rest = np.empty((2, 2 * n + passengers.shape[1]), np.float32)
    for axis in range(2):
        for i in range(n):
            rest[axis, i] = cloud[X + axis, i]
            rest[axis, n + i] = cloud[X + axis, i] + _TIP * cloud[TANGENT_X + axis, i]
        for i in range(passengers.shape[1]):
            rest[axis, 2 * n + i] = passengers[axis, i]
    everywhere, at_points = np.zeros((MODES, rest.shape[1]), np.float32), np.zeros((MODES, n), np.float32)
    x, y, left, fine = rest[0], rest[1], np.empty(n, np.float32), np.float32(n / 2 / _REACH**2)
    for i in range(n):
        left[i] = _covariance(x[i], y[i], x[i], y[i], fine)
    for k in range(MODES if n else 0):
        pivot, mode = 0, everywhere[k]
        for i in range(n):
            pivot = i if left[i] > left[pivot] else pivot
        if left[pivot] < 1e-3:
            break
        scale, px, py = np.float32(1 / math.sqrt(left[pivot])), x[pivot], y[pivot]
        for i in range(len(mode)):
            mode[i] = scale * _covariance(x[i], y[i], px, py, fine)
        for earlier in range(k):
            share = scale * at_points[earlier, pivot]
            for i in range(len(mode)):
                mode[i] -= share * everywhere[earlier, i]
        for i in range(n):
            at_points[k, i] = mode[i]
            left[i] -= mode[i] * mode[i]
    return Modes(rest, everywhere, at_points)


@leaf
def _covariance(x: np.float32, y: np.float32, u: np.float32, v: np.float32, fine: np.float32) -> np.float32:
    """An affine map, plus bends at all scales (a rational quadratic kernel)."""
    one = np.float32(1)
    bends = one / (one + ((x - u) * (x - u) + (y - v) * (y - v)) * fine)
    return bends + np.float32(_AFFINE) * (one + x * u + y * v)


@inner
def refit(bends: Modes, count: int, pulls: Singles, ridge: float, amounts: Singles, moved: Singles) -> None:
    """Ridge regression of the first `count` modes on the pulls."""
    rest, everywhere, at_points = bends
    n = at_points.shape[1]
    weighted = np.empty((count + 2, n), np.float32)
    for k in range(count):
        for i in range(n):
            weighted[k, i] = pulls[2, i] * at_points[k, i]
    for axis in range(2):
        for i in range(n):
            weighted[count + axis, i] = pulls[axis, i] - pulls[2, i] * rest[axis, i]
    system = weighted @ at_points[:count].T  # the Gram matrix, then the two right sides
    for k in range(count):
        system[k, k] += ridge
    _solve(system)
    for axis in range(2):
        for i in range(moved.shape[1]):
            moved[axis, i] = rest[axis, i]
        for k in range(count):
            amount = amounts[axis, k] + np.float32(_PUSH) * (system[count + axis, k] - amounts[axis, k])
            amounts[axis, k] = amount
            for i in range(moved.shape[1]):
                moved[axis, i] += amount * everywhere[k, i]


@leaf
def _solve(system: Singles) -> None:
    """Below a positive definite matrix, replace each row by its product with the inverse (Gauss-Jordan)."""
    for k in range(system.shape[1]):
        inverse = np.float32(1) / system[k, k]
        for row in range(k + 1, len(system)):
            share = system[row, k] * inverse
            for column in range(system.shape[1]):
                system[row, column] -= share * system[k, column]
            system[row, k] = share
