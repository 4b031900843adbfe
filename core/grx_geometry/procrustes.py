"""Procrustes alignment for kernels, in the plane and in space, with no LAPACK and no allocation.

Pairs of points are summed one at a time, so that a search can extend a fit cheaply. The fit is eq. 1 of
Sanromà, Serratosa and Alquézar. In space, the rotation is that of B. K. P. Horn, "Closed-form solution of
absolute orientation using unit quaternions", 1987.
"""

import math
from typing import NamedTuple

from grx.values import Floats, Ints
from grx_geometry.jit import inlined, inner
from grx_geometry.vectors import (
    IDENTITY,
    ORIGIN,
    Matrix,
    Vector,
    minus,
    norm_squared,
    overlap,
    plus,
    plus_outer,
    row,
    scaled,
    turned,
)


class Moments(NamedTuple):
    """All that a fit needs to know of a number of `pairs` of points (x, y). Start from `NO_PAIRS`.

    About the means `mean_x` and `mean_y`, `xx` is Σ |x|², `yy` is Σ |y|², and `xy` is Σ xᵀy.

    >>> add_pair(add_pair(NO_PAIRS, (0, 0, 0), (0, 0, 0)), (2, 0, 0), (0, 4, 0)).xx
    2.0
    """

    pairs: float
    mean_x: Vector
    mean_y: Vector
    xx: float
    yy: float
    xy: Matrix


class Similarity(NamedTuple):
    """The transform that takes x to `scale` * x @ `rotation` + `shift`.

    `distance` is the Procrustes distance that the fit left, from 0 to 1.

    >>> transformed(Similarity(1, vectors.IDENTITY, shift=(5, 0, 0), distance=0), (1, 1, 0))
    (6.0, 1.0, 0.0)
    """

    scale: float
    rotation: Matrix
    shift: Vector
    distance: float


NO_PAIRS = Moments(0.0, ORIGIN, ORIGIN, 0.0, 0.0, (ORIGIN, ORIGIN, ORIGIN))
"""The moments to start from."""


@inlined
def add_pair(moments: Moments, x: Vector, y: Vector) -> Moments:
    """`moments` with one more pair of points, `x` and `y`, by Welford's updates.

    >>> add_pair(add_pair(NO_PAIRS, (0, 0, 0), (0, 0, 0)), (2, 0, 0), (0, 4, 0)).mean_y
    (0.0, 2.0, 0.0)
    """
    x, y, share = minus(x, moments.mean_x), minus(y, moments.mean_y), 1 / (moments.pairs + 1)
    return Moments(
        moments.pairs + 1,
        plus(moments.mean_x, scaled(share, x)),
        plus(moments.mean_y, scaled(share, y)),
        moments.xx + (1 - share) * norm_squared(x),
        moments.yy + (1 - share) * norm_squared(y),
        plus_outer(moments.xy, scaled(1 - share, x), y),
    )


@inlined
def paired_moments(x: Floats, nodes: Ints, y: Floats, mapping: Ints) -> Moments:
    """The moments of the rows `nodes` of `x`, each with its row of `y` under `mapping`. -1 leaves one out.

    >>> paired_moments(np.eye(3), [0, 1, 2], np.eye(3), [1, -1, 0]).pairs
    2.0
    """
    moments = NO_PAIRS
    for rank in range(len(nodes)):
        if mapping[nodes[rank]] >= 0:
            moments = add_pair(moments, row(x, nodes[rank]), row(y, mapping[nodes[rank]]))
    return moments


@inner
def fit_similarity(moments: Moments, dimensions: int, rotate: bool, scale: float) -> Similarity:
    """The similarity that lays the x of `moments` on their y with the least squared error. It never mirrors.

    With 2 `dimensions` it turns about the z axis, and without `rotate` not at all. A `scale` above 0 is kept.

    >>> x = np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0]])
    >>> fit = fit_similarity(paired_moments(x, range(3), 2 * x + 1, range(3)), 2, True, 0.0)
    >>> np.round([fit.scale, *transformed(fit, (1, 1, 0))], 9)
    array([2., 3., 3., 1.])
    """
    xx, yy, rotation = moments.xx, moments.yy, IDENTITY
    if rotate:
        rotation = _planar_rotation(moments.xy) if dimensions == 2 else _spatial_rotation(moments.xy)
    product = max(overlap(rotation, moments.xy), 0.0)
    scale = scale if scale else product / xx if xx else 1.0
    misfit = 1 - product * product / (xx * yy) if xx and yy else 1.0 * (xx != yy)
    shift = minus(moments.mean_y, scaled(scale, turned(moments.mean_x, rotation)))
    return Similarity(scale, rotation, shift, math.sqrt(max(misfit, 0.0)))


@inlined
def transformed(similarity: Similarity, x: Vector) -> Vector:
    """Where `similarity` takes the point `x`.

    >>> transformed(Similarity(2, vectors.IDENTITY, (0, 1, 0), 0), (1, 1, 0))
    (2.0, 3.0, 0.0)
    """
    return plus(scaled(similarity.scale, turned(x, similarity.rotation)), similarity.shift)


@inlined
def _planar_rotation(xy: Matrix) -> Matrix:
    cos, sin = xy[0][0] + xy[1][1], xy[0][1] - xy[1][0]
    length = math.sqrt(cos**2 + sin**2)
    cos, sin = (cos / length, sin / length) if length else (1.0, 0.0)
    return (cos, sin, 0.0), (-sin, cos, 0.0), (0.0, 0.0, 1.0)


@inner
def _spatial_rotation(covariance: Matrix) -> Matrix:
    """Horn's quaternion is the top eigenvector of [[a b c d] [b e f g] [c f h i] [d g i j]].

    The shift makes that matrix positive, and squaring it again and again leaves only that vector.
    """
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = covariance
    shift = 1e-100
    for entry in (xx, xy, xz, yx, yy, yz, zx, zy, zz):
        shift += abs(entry)
    a, e, h, j = shift + xx + yy + zz, shift + xx - yy - zz, shift - xx + yy - zz, shift - xx - yy + zz
    b, c, d, f, g, i = yz - zy, zx - xz, xy - yx, xy + yx, zx + xz, yz + zy
    for _ in range(48):
        norm = 1 / (a + e + h + j) ** 2
        a, b, c, d, e, f, g, h, i, j = (
            norm * (a * a + b * b + c * c + d * d),
            norm * (a * b + b * e + c * f + d * g),
            norm * (a * c + b * f + c * h + d * i),
            norm * (a * d + b * g + c * i + d * j),
            norm * (b * b + e * e + f * f + g * g),
            norm * (b * c + e * f + f * h + g * i),
            norm * (b * d + e * g + f * i + g * j),
            norm * (c * c + f * f + h * h + i * i),
            norm * (c * d + f * g + h * i + i * j),
            norm * (d * d + g * g + i * i + j * j),
        )
        if a + e + h + j > 1 - 1e-10:
            break
    top = max(a, e, h, j)
    w, x, y, z = (
        (a, b, c, d) if a == top else (b, e, f, g) if e == top else (c, f, h, i) if h == top else (d, g, i, j)
    )
    s = 2 / (w * w + x * x + y * y + z * z)
    return (
        (1 - s * (y * y + z * z), s * (x * y + w * z), s * (x * z - w * y)),
        (s * (x * y - w * z), 1 - s * (x * x + z * z), s * (y * z + w * x)),
        (s * (x * z + w * y), s * (y * z - w * x), 1 - s * (x * x + y * y)),
    )
