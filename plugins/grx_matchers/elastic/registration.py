"""The smooth warp that lays one cloud on another.

Each round pairs every point of both clouds with the most similar point of the other, in position, orientation
and context, and then fits the warp again. A point that many have chosen costs more in the next rounds, which
spreads the pairs over all strokes. The warp starts nearly rigid and is loosened each round.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from grx.values import Singles
from grx_geometry import double_angle, fit_warp, inlined, inner, kernel, warp_modes
from grx_matchers.elastic.cloud import (
    CONTEXT,
    ROWS,
    SPREAD,
    TANGENT_X,
    TANGENT_Y,
    WEIGHT,
    X,
    Y,
)

Numbers: TypeAlias = NDArray[np.int32]

ROUNDS = 8
NO_QUERY_POINTS = np.empty((2, 0), np.float32)

Basis: TypeAlias = tuple[
    Singles, Singles, Singles
]  # the unwarped points, and what `warp_modes` makes of them

_MODES = 28
_TIP = 0.08  # a tangent is carried along as a second point, this far ahead
_REACH = 5.0  # of the bending, times the root of the number of points: dense drawings bend on a finer scale
_OVER_RELAXATION = 1.5  # saves rounds
_FIRST_MODES = 6  # a stiff warp needs no more
_INDEX = np.int32(2**13 - 1)  # the low bits of a distance hold a point's number, so one `min` finds both
_STIFF = 2.0  # the ridge of the first round
_FLEXIBLE = 0.9  # and of the last, times the number of points: each is an observation
_BACK = 1.5  # the pull of the target's points, beside that of the cloud's own
_SLIDE = 0.08  # a miss along the stroke up to this is due to sampling
_CROWDING = 0.02  # what a point costs more for each that chose it, beside squared distance,
_FADING = 0.7  # and how much of that is left a round later
_LOOSE = 0.5  # the spread at which a miss counts half
_ASKEW = 0.02  # the squared miss that a stroke at right angles is as bad as
_WIDE = 0.25  # no squared miss counts for more
_TILT = 0.6  # the share of a turn of the whole drawing that is forgiven

# What orientation and context weigh in pairing, beside squared distance: while warping, and at the end.
_ORIENTATION = 0.05
_CONTEXT = 0.18
_LAST_ORIENTATION = 0.08
_LAST_CONTEXT = 0.03


class Residuals(NamedTuple):
    """What is left wrong when a is warped onto b: means over the points."""

    miss_a: float  # from a's points to b's strokes, squared
    miss_b: float
    context_gap: float  # the squared difference of the shape contexts
    twist: float  # sin² of the turn of a's tangents


@kernel
def basis(cloud: Singles, query_points: Singles) -> Basis:
    """How a cloud can bend. The columns are its points, its tangents' tips, and then the query points."""
    n = cloud.shape[1]
    rest = np.empty((2, 2 * n + query_points.shape[1]), np.float32)
    for axis in range(2):
        for i in range(n):
            rest[axis, i] = cloud[X + axis, i]
            rest[axis, n + i] = cloud[X + axis, i] + _TIP * cloud[TANGENT_X + axis, i]
        for i in range(query_points.shape[1]):
            rest[axis, 2 * n + i] = query_points[axis, i]
    modes, at_points = warp_modes(rest, n, _MODES, _REACH / math.sqrt(n))
    return rest, modes, at_points


@kernel
def warp(
    a: Singles, bends: Basis, b: Singles, rounds: int, outlier: float
) -> tuple[Singles, Singles, tuple[float, float, float, float]]:
    """Warp `a`, whose basis is `bends`, onto `b`. Neither may be empty.

    `outlier` is the squared miss at which a point's weight is halved. Returns where the basis's columns
    arrive, the squared miss of each point of a and then of b, and the fields of `Residuals`.
    """
    (rest, modes, at_points), n, m = bends, a.shape[1], b.shape[1]
    moved, amounts, gaps = rest.copy(), np.zeros((2, _MODES), np.float32), _context_gaps(a, b)
    partners, misses = np.empty(n + m, np.int32), np.empty(n + m, np.float32)
    targets, prices = np.empty((3, n), np.float32), np.zeros(n + m, np.float32)
    for step in range(rounds):
        _pair(moved, b, gaps, (_ORIENTATION, _CONTEXT), prices, partners)
        _reprice(a, b, partners, prices)
        _aim(a, moved, b, partners, outlier, misses, targets)
        count = _FIRST_MODES + (_MODES - _FIRST_MODES) * min(step, ROUNDS - 2) // (ROUNDS - 2)
        ridge = _STIFF * (_FLEXIBLE / n / _STIFF) ** (step / max(rounds - 1, 1))
        _move(rest, modes, fit_warp(rest, at_points[:count], targets, ridge), amounts, moved)
    _pair(moved, b, gaps, (_LAST_ORIENTATION, _LAST_CONTEXT), np.zeros(n + m, np.float32), partners)
    _aim(a, moved, b, partners, outlier, misses, targets)
    return moved, misses, _residuals(a, moved, b, gaps, partners, misses)


@inner
def _move(rest: Singles, modes: Singles, fitted: Singles, amounts: Singles, moved: Singles) -> None:
    """Take the `amounts` of the modes to the `fitted` ones and a little beyond, and warp the points."""
    for axis in range(2):
        for i in range(moved.shape[1]):
            moved[axis, i] = rest[axis, i]
        for k in range(fitted.shape[1]):
            amount = amounts[axis, k] + np.float32(_OVER_RELAXATION) * (fitted[axis, k] - amounts[axis, k])
            amounts[axis, k] = amount
            for i in range(moved.shape[1]):
                moved[axis, i] += amount * modes[k, i]


@inlined
def _residuals(
    a: Singles, moved: Singles, b: Singles, gaps: Singles, partners: Numbers, misses: Singles
) -> tuple[float, float, float, float]:
    n = a.shape[1]
    miss_a = miss_b = context_gap = twist = tilt = 0.0
    for k in range(len(partners)):
        i, j, weight = _couple(a, b, partners, k)
        miss = misses[k] + _ASKEW * _sine(moved, n, i, b, j) ** 2
        miss *= weight / (1 + miss / _WIDE) / (1 + ((a[SPREAD, i] + b[SPREAD, j]) / _LOOSE) ** 2)
        miss_a, miss_b = (miss_a + miss, miss_b) if k < n else (miss_a, miss_b + miss)
        context_gap += weight * gaps[i, j] / 2
    for i in range(n):
        sine = _sine(moved, n, i, a, i)
        twist, tilt = twist + a[WEIGHT, i] * sine * sine, tilt + a[WEIGHT, i] * sine
    return miss_a, miss_b, context_gap, twist - _TILT * tilt * tilt


@inlined
def _sine(moved: Singles, n: int, i: int, cloud: Singles, j: int) -> np.float32:
    """Of the angle between the tangents of one of `n` moved points and of a cloud's point."""
    x, y = moved[0, n + i] - moved[0, i], moved[1, n + i] - moved[1, i]
    return np.float32(
        (x * cloud[TANGENT_Y, j] - y * cloud[TANGENT_X, j]) / np.sqrt(x * x + y * y + np.float32(1e-9))
    )


@inner
def _context_gaps(a: Singles, b: Singles) -> Singles:
    gaps = np.zeros((a.shape[1], b.shape[1]), np.float32)
    for i in range(len(gaps)):
        for k in range(CONTEXT, ROWS, 4):  # four rows at a time, which vectorises
            p, q, r, s, row = a[k, i], a[k + 1, i], a[k + 2, i], a[k + 3, i], gaps[i]
            ps, qs, rs, ss = b[k], b[k + 1], b[k + 2], b[k + 3]
            for j in range(len(row)):
                row[j] += (p - ps[j]) ** 2 + (q - qs[j]) ** 2 + (r - rs[j]) ** 2 + (s - ss[j]) ** 2
    return gaps


@inner
def _pair(
    moved: Singles,
    b: Singles,
    gaps: Singles,
    weights: tuple[float, float],
    prices: Singles,
    partners: Numbers,
) -> None:
    """The most similar points, both ways, for the `weights` of orientation and context."""
    (n, m), turned, unlike = gaps.shape, np.float32(math.sqrt(weights[0])), np.float32(weights[1])
    xs, ys, coss, sins, back = b[X], b[Y], np.empty(m, np.float32), np.empty(m, np.float32), partners[n:]
    for j in range(m):
        cos, sin = double_angle(b[TANGENT_X, j], b[TANGENT_Y, j])
        coss[j], sins[j], back[j] = turned * cos, turned * sin, 2**31 - 1
    for i in range(n):
        x, y, price, theirs = moved[0, i], moved[1, i], prices[i], prices[n:]
        cos, sin = double_angle(moved[0, n + i] - x, moved[1, n + i] - y)
        cos, sin, best = turned * cos, turned * sin, np.int32(2**31 - 1)
        for j in range(m):
            dx, dy, dc, ds = x - xs[j], y - ys[j], cos - coss[j], sin - sins[j]
            distance = np.float32(dx * dx + dy * dy + dc * dc + ds * ds + unlike * gaps[i, j])
            best = min(best, _key(distance + theirs[j], j))
            back[j] = min(back[j], _key(distance + price, i))
        partners[i] = best
    for k in range(n + m):
        partners[k] &= _INDEX


@inlined
def _key(distance: np.float32, index: int) -> np.int32:
    return np.int32(np.int32(np.float32(distance).view(np.int32) & ~_INDEX) | np.int32(index))


@inlined
def _reprice(a: Singles, b: Singles, partners: Numbers, prices: Singles) -> None:
    for k in range(len(prices)):
        prices[k] *= np.float32(_FADING)
    for k in range(len(prices)):
        i, j, weight = _couple(a, b, partners, k)
        prices[a.shape[1] + j if k < a.shape[1] else i] += np.float32(_CROWDING) * (weight > 0)


@inlined
def _couple(a: Singles, b: Singles, partners: Numbers, k: int) -> tuple[int, int, np.float32]:
    """The point of a, the point of b and the weight of entry k of `partners`."""
    n, other = a.shape[1], int(np.int64(partners[k]))
    i, j = (k, other) if k < n else (other, k - n)
    ours, theirs = a[WEIGHT, i], b[WEIGHT, j]  # read outside any branch, or numba counts references
    return i, j, ours if k < n else theirs


@inlined
def _aim(
    a: Singles,
    moved: Singles,
    b: Singles,
    partners: Numbers,
    outlier: float,
    misses: Singles,
    targets: Singles,
) -> None:
    """Measure each miss, and sum where the points of a are pulled: weighted x, weighted y and weight."""
    n = a.shape[1]
    for i in range(n):
        targets[0, i] = targets[1, i] = targets[2, i] = 0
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
        targets[0, i] += weight * (x + dx)
        targets[1, i] += weight * (y + dy)
        targets[2, i] += weight
