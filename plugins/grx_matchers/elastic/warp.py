"""The smooth warp that lays one cloud on another.

The displacement is a Gaussian process, cut down to a few modes by a pivoted Cholesky factorisation. Each
round pairs every point of both clouds with the likest point of the other, in position, orientation and
context, and then refits the modes. The warp starts nearly rigid and grows supple.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from grx.jit import inner, kernel, leaf
from grx_matchers.elastic.cloud import (
    CONTEXT,
    ROWS,
    SPREAD,
    TANGENT_X,
    TANGENT_Y,
    WEIGHT,
    Singles,
    X,
    Y,
    doubled,
)

Numbers: TypeAlias = NDArray[np.int32]

ROUNDS = 8
NO_PASSENGERS = np.empty((2, 0), np.float32)

_MODES = 28
_FIRST_MODES = 6  # a stiff warp needs no more
_INDEX = np.int32(2**13 - 1)  # the low bits of a distance hold a point's number, so one `min` finds both
_TIP = 0.08  # a tangent is carried along as a second point, this far ahead
_AFFINE = 0.3  # the variance of the affine part, beside that of the bends
_REACH = 4.0  # of a bend, times the root of the number of points: dense drawings bend on a finer scale
_STIFF = 2.0  # the ridge of the first round
_SUPPLE = 0.9  # and of the last, times the number of points: each is an observation
_PUSH = 1.5  # over-relaxation, which saves rounds
_BACK = 1.5  # the pull of the target's points, beside that of the cloud's own
_SLIDE = 0.08  # a miss along the stroke up to this is due to sampling
_LOOSE = 0.5  # the spread at which a miss counts half

# What orientation and context weigh in pairing, beside squared distance: while warping, and at the end.
_ORIENTATION = 0.08
_CONTEXT = 0.3
_LAST_ORIENTATION = 0.015
_LAST_CONTEXT = 0.03


class Modes(NamedTuple):
    """How a cloud can bend: work that is done once a cloud."""

    rest: Singles  # x and y of its points, then of their tangents' tips, then of the passengers
    everywhere: Singles  # (modes, columns of rest)
    at_points: Singles  # (modes, points)


class Warp(NamedTuple):
    """A cloud a, warped onto a cloud b."""

    moved: Singles  # laid out as `Modes.rest`
    partners: Numbers  # for each point of a and then of b, the likest of the other cloud
    misses: Singles  # the squared distance to its stroke
    faults: tuple[float, float, float]  # the mean miss, gap in context, and sin² of the tangents' turn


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
    everywhere, at_points = np.zeros((_MODES, rest.shape[1]), np.float32), np.zeros((_MODES, n), np.float32)
    x, y, left, fine = rest[0], rest[1], np.empty(n, np.float32), np.float32(n / 2 / _REACH**2)
    for i in range(n):
        left[i] = _covariance(x[i], y[i], x[i], y[i], fine)
    for k in range(_MODES if n else 0):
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


@kernel
def warp(a: Singles, bends: Modes, b: Singles, rounds: int, outlier: float) -> Warp:
    """Warp `a`, whose modes are `bends`, onto `b`. Neither may be empty.

    `outlier` is the squared miss at which a point's pull is halved.
    """
    n, m = a.shape[1], b.shape[1]
    moved, amounts, gaps = bends.rest.copy(), np.zeros((2, _MODES), np.float32), _context_gaps(a, b)
    partners, misses = np.empty(n + m, np.int32), np.empty(n + m, np.float32)
    pulls = np.empty((3, n), np.float32)
    for step in range(rounds):
        _pair(moved, b, gaps, _ORIENTATION, _CONTEXT, partners)
        _pull(a, moved, b, partners, outlier, misses, pulls)
        progress = step / max(rounds - 1, 1)
        count = _FIRST_MODES + (_MODES - _FIRST_MODES) * min(step, ROUNDS - 2) // (ROUNDS - 2)
        _refit(bends, count, pulls, _STIFF * (_SUPPLE / n / _STIFF) ** progress, amounts, moved)
    _pair(moved, b, gaps, _LAST_ORIENTATION, _LAST_CONTEXT, partners)
    _pull(a, moved, b, partners, outlier, misses, pulls)
    misfit = unlikeness = twist = 0.0
    for k in range(n + m):
        i, j, weight = _couple(a, b, partners, k)
        misfit += weight * misses[k] / (1 + ((a[SPREAD, i] + b[SPREAD, j]) / _LOOSE) ** 2) / 2
        unlikeness += weight * gaps[i, j] / 2
    for i in range(n):
        x, y = moved[0, n + i] - moved[0, i], moved[1, n + i] - moved[1, i]
        twist += a[WEIGHT, i] * (x * a[TANGENT_Y, i] - y * a[TANGENT_X, i]) ** 2 / (x * x + y * y + 1e-9)
    return Warp(moved, partners, misses, (misfit, unlikeness, twist))


@leaf
def _covariance(x: np.float32, y: np.float32, u: np.float32, v: np.float32, fine: np.float32) -> np.float32:
    """An affine map, plus bends at all scales (a rational quadratic kernel)."""
    one = np.float32(1)
    bends = one / (one + ((x - u) * (x - u) + (y - v) * (y - v)) * fine)
    return bends + np.float32(_AFFINE) * (one + x * u + y * v)


@inner
def _context_gaps(a: Singles, b: Singles) -> Singles:
    gaps = np.empty((a.shape[1], b.shape[1]), np.float32)
    for i in range(len(gaps)):
        for j in range(gaps.shape[1]):
            total = np.float32(0)
            for k in range(CONTEXT, ROWS):
                total += (a[k, i] - b[k, j]) * (a[k, i] - b[k, j])
            gaps[i, j] = total
    return gaps


@inner
def _pair(
    moved: Singles, b: Singles, gaps: Singles, orientation: float, context: float, partners: Numbers
) -> None:
    """The likest points, both ways."""
    (n, m), turned, unlike = gaps.shape, np.float32(math.sqrt(orientation)), np.float32(context)
    xs, ys, coss, sins, back = b[X], b[Y], np.empty(m, np.float32), np.empty(m, np.float32), partners[n:]
    for j in range(m):
        cos, sin = doubled(b[TANGENT_X, j], b[TANGENT_Y, j])
        coss[j], sins[j], back[j] = turned * cos, turned * sin, 2**31 - 1
    for i in range(n):
        x, y = moved[0, i], moved[1, i]
        cos, sin = doubled(moved[0, n + i] - x, moved[1, n + i] - y)
        cos, sin, best = turned * cos, turned * sin, np.int32(2**31 - 1)
        for j in range(m):
            dx, dy, dc, ds = x - xs[j], y - ys[j], cos - coss[j], sin - sins[j]
            distance = np.float32(dx * dx + dy * dy + dc * dc + ds * ds + unlike * gaps[i, j])
            key = np.int32(distance.view(np.int32) & ~_INDEX)
            best = min(best, np.int32(key | np.int32(j)))
            back[j] = min(back[j], np.int32(key | np.int32(i)))
        partners[i] = best
    for k in range(n + m):
        partners[k] &= _INDEX


@leaf
def _couple(a: Singles, b: Singles, partners: Numbers, k: int) -> tuple[int, int, np.float32]:
    """The point of a, the point of b and the weight of entry k of `partners`."""
    n, other = a.shape[1], int(np.int64(partners[k]))
    return (k, other, a[WEIGHT, k]) if k < n else (other, k - n, b[WEIGHT, k - n])


@leaf
def _pull(
    a: Singles, moved: Singles, b: Singles, partners: Numbers, outlier: float, misses: Singles, pulls: Singles
) -> None:
    """Measure each miss, and sum where the points of a are pulled: weighted x, weighted y and weight."""
    n = a.shape[1]
    for i in range(n):
        pulls[0, i] = pulls[1, i] = pulls[2, i] = 0
    for k in range(len(partners)):
        i, j, weight = _couple(a, b, partners, k)
        x, y = moved[0, i], moved[1, i]
        dx, dy, tx, ty = b[X, j] - x, b[Y, j] - y, b[TANGENT_X, j], b[TANGENT_Y, j]
        if k >= n:
            tx, ty = moved[0, n + i] - x, moved[1, n + i] - y
            scale = np.float32(1) / np.sqrt(tx * tx + ty * ty + np.float32(1e-9))
            tx, ty, weight = tx * scale, ty * scale, weight * np.float32(_BACK)
        slide = min(max(dx * tx + dy * ty, np.float32(-_SLIDE)), np.float32(_SLIDE))
        dx, dy = dx - slide * tx, dy - slide * ty
        misses[k] = dx * dx + dy * dy
        weight /= np.float32(1) + misses[k] * np.float32(1 / outlier)
        pulls[0, i] += weight * (x + dx)
        pulls[1, i] += weight * (y + dy)
        pulls[2, i] += weight


@inner
def _refit(bends: Modes, count: int, pulls: Singles, ridge: float, amounts: Singles, moved: Singles) -> None:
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
