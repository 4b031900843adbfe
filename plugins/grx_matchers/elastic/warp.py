"""The smooth warp that lays one cloud on another.

The displacement is a Gaussian process, cut down to a few modes by a pivoted Cholesky factorisation. Each round
pairs every point of both clouds with its nearest like-oriented point of the other, then refits the modes. The
warp starts nearly rigid and grows supple.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grx.jit import kernel
from grx_matchers.elastic.cloud import SPREAD, TANGENT_X, TANGENT_Y, WEIGHT, Singles, X, Y, doubled

ROUNDS = 8
NO_PASSENGERS = np.empty((2, 0), np.float32)

_MODES = 24
_INDEX = np.int32(
    2**13 - 1
)  # the low bits of a cost, which hold a point's number so that one `min` finds both
_TIP = 0.08  # a tangent is carried along as a second point, this far ahead
_AFFINE = 1.0
_REACH = 0.6
_STIFF = 2.0
_SUPPLE = 0.02
_TURNED = 0.07
_TURNED_LAST = 0.025
_OUTLIER = 2.0
_BACK = 1.5
_LOOSE = 0.3
_MISFIT_FLOOR = 0.002
_STRAIN_FLOOR = 0.01
_STRAIN_SHARE = 0.3
_PUSH = 1.0


class Warp(NamedTuple):
    """A cloud a, warped onto a cloud b."""

    moved: Singles  # x and y of a's points, then of their tangents' tips, then of the passengers
    partners: NDArray[np.int32]  # for each point of a, the nearest of b
    misses: Singles  # the squared distance to it, orientation included
    back_partners: NDArray[np.int32]  # the same for each point of b
    back_misses: Singles
    misfit: float  # the mean miss of both clouds
    strain: float  # the energy of the warp


class Modes(NamedTuple):
    """How a cloud can bend: work that is done once a cloud."""

    rest: Singles  # (2, columns), laid out as `Warp.moved`
    by_mode: Singles  # (modes, columns)
    by_point: Singles  # (points, modes)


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
    by_mode, by_point = np.zeros((_MODES, rest.shape[1]), np.float32), np.zeros((n, _MODES), np.float32)
    x, y, left = rest[0], rest[1], np.empty(n, np.float32)
    for i in range(n):
        left[i] = _covariance(x[i], y[i], x[i], y[i])
    for k in range(_MODES if n else 0):
        pivot, mode = 0, by_mode[k]
        for i in range(n):
            pivot = i if left[i] > left[pivot] else pivot
        if left[pivot] < 1e-3:
            break
        scale, px, py = np.float32(1 / math.sqrt(left[pivot])), x[pivot], y[pivot]
        for i in range(len(mode)):
            mode[i] = scale * _covariance(x[i], y[i], px, py)
        for earlier in range(k):
            share = scale * by_point[pivot, earlier]
            for i in range(len(mode)):
                mode[i] -= share * by_mode[earlier, i]
        for i in range(n):
            by_point[i, k] = mode[i]
            left[i] -= mode[i] * mode[i]
    return Modes(rest, by_mode, by_point)


@kernel
def _covariance(x: np.float32, y: np.float32, u: np.float32, v: np.float32) -> np.float32:
    """An affine map, plus bends at all scales (a rational quadratic kernel)."""
    one = np.float32(1)
    bends = one / (one + ((x - u) * (x - u) + (y - v) * (y - v)) * np.float32(0.5 / _REACH**2))
    return bends + np.float32(_AFFINE) * (one + x * u + y * v)


@kernel
def warp(a: Singles, bends: Modes, b: Singles, rounds: int) -> Warp:
    """Warp `a`, whose modes are `bends`, onto `b`. Neither may be empty."""
    n, m = a.shape[1], b.shape[1]
    moved, amounts = bends.rest.copy(), np.zeros((2, _MODES), np.float32)
    partners, misses = np.empty(n, np.int32), np.empty(n, np.float32)
    back_partners, back_misses = np.empty(m, np.int32), np.empty(m, np.float32)
    pulls = np.empty((3, n), np.float32)
    for step in range(rounds + 1):
        turned = _TURNED if step < rounds else _TURNED_LAST
        _pair(moved, b, np.float32(math.sqrt(turned)), partners, misses, back_partners, back_misses)
        if step == rounds:
            break
        for i in range(n):
            pull = a[WEIGHT, i] / (1 + misses[i] / _OUTLIER)
            pulls[0, i], pulls[1, i], pulls[2, i] = pull * b[X, partners[i]], pull * b[Y, partners[i]], pull
        for j in range(m):
            i, pull = back_partners[j], _BACK * b[WEIGHT, j] / (1 + back_misses[j] / _OUTLIER)
            pulls[0, i] += pull * b[X, j]
            pulls[1, i] += pull * b[Y, j]
            pulls[2, i] += pull
        _refit(bends, pulls, _STIFF * (_SUPPLE / _STIFF) ** (step / max(rounds - 1, 1)), amounts, moved)
    misfit = strain = 0.0
    for i in range(n):
        misfit += a[WEIGHT, i] * misses[i] * _sharpness(a[SPREAD, i] + b[SPREAD, partners[i]])
    for j in range(m):
        misfit += b[WEIGHT, j] * back_misses[j] * _sharpness(b[SPREAD, j] + a[SPREAD, back_partners[j]])
    for k in range(_MODES):
        strain += amounts[0, k] ** 2 + amounts[1, k] ** 2
    return Warp(moved, partners, misses, back_partners, back_misses, misfit / 2, strain)


@kernel
def cost(laid: Warp) -> float:
    """0 for equal clouds. Logarithms, because a sloppy hand scales every miss alike."""
    misfit, strain = math.log1p(laid.misfit / _MISFIT_FLOOR), math.log1p(laid.strain / _STRAIN_FLOOR)
    return (1 - _STRAIN_SHARE) * misfit + _STRAIN_SHARE * strain


@kernel
def mean_cost(a: Singles, b: Singles) -> float:
    """The mean cost of warping each cloud onto the other."""
    none = np.empty((2, 0), np.float32)
    return (
        cost(warp(a, modes(a, none), b, np.int64(ROUNDS)))
        + cost(warp(b, modes(b, none), a, np.int64(ROUNDS)))
    ) / 2


@kernel
def _sharpness(spread: float) -> float:
    return 1 / (1 + (spread / _LOOSE) ** 2)


@kernel
def _pair(
    moved: Singles,
    b: Singles,
    turned: np.float32,
    partners: NDArray[np.int32],
    misses: Singles,
    back_partners: NDArray[np.int32],
    back_misses: Singles,
) -> None:
    """Nearest points both ways, in the space of position and orientation."""
    n, m = len(partners), len(back_partners)
    xs, ys, coss, sins = b[X], b[Y], np.empty(m, np.float32), np.empty(m, np.float32)
    for j in range(m):
        cos, sin = doubled(b[TANGENT_X, j], b[TANGENT_Y, j])
        coss[j], sins[j], back_partners[j] = turned * cos, turned * sin, 2**31 - 1
    for i in range(n):
        x, y = moved[0, i], moved[1, i]
        cos, sin = doubled(moved[0, n + i] - x, moved[1, n + i] - y)
        cos, sin, best = turned * cos, turned * sin, np.int32(2**31 - 1)
        for j in range(m):
            dx, dy, dc, ds = x - xs[j], y - ys[j], cos - coss[j], sin - sins[j]
            key = np.int32(np.float32(dx * dx + dy * dy + dc * dc + ds * ds).view(np.int32) & ~_INDEX)
            best = min(best, np.int32(key | np.int32(j)))
            back_partners[j] = min(back_partners[j], np.int32(key | np.int32(i)))
        partners[i] = best
    for keys, values in ((partners, misses), (back_partners, back_misses)):
        for i in range(len(keys)):
            keys[i], values[i] = keys[i] & _INDEX, np.int32(keys[i] & ~_INDEX).view(np.float32)


@kernel
def _refit(bends: Modes, pulls: Singles, stiffness: float, amounts: Singles, moved: Singles) -> None:
    """Ridge regression of the modes on the pulls: weighted x, weighted y and weight for each point."""
    rest, by_mode, by_point = bends
    count, n = len(by_mode), len(by_point)
    weighted = np.empty((count + 2, n), np.float32)
    for k in range(count):
        for i in range(n):
            weighted[k, i] = pulls[2, i] * by_mode[k, i]
    for axis in range(2):
        for i in range(n):
            weighted[count + axis, i] = pulls[axis, i] - pulls[2, i] * rest[axis, i]
    system = weighted @ by_point  # the Gram matrix, then the two right sides
    for k in range(count):
        system[k, k] += stiffness
    _solve(system)
    for axis in range(2):
        for k in range(count):
            amounts[axis, k] += np.float32(_PUSH) * (system[count + axis, k] - amounts[axis, k])
    shifts = amounts @ by_mode
    for axis in range(2):
        for i in range(moved.shape[1]):
            moved[axis, i] = rest[axis, i] + shifts[axis, i]


@kernel
def _solve(system: Singles) -> None:
    """Below a positive definite matrix, replace each row by its product with the inverse (Gauss-Jordan)."""
    count = system.shape[1]
    factors = np.empty(count, np.float32)
    for k in range(count):
        inverse = np.float32(1) / system[k, k]
        for other in range(count):
            factors[other] = system[k, other] * inverse
        factors[k] = 1 - inverse
        for row in range(k + 1, len(system)):
            share = system[row, k]
            for other in range(count):
                system[row, other] -= share * factors[other]
