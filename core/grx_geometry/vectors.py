"""Vectors of three numbers and 3 × 3 matrices as tuples, which kernels keep in registers.

A vector in the plane ends in 0. Vectors are rows, so a matrix acts from the right.
"""

import math
from typing import TypeAlias

from grx.values import Floats
from grx_geometry.jit import inlined

__all__ = [
    *("IDENTITY", "ORIGIN", "Matrix", "Vector", "cross", "dot", "gap_squared", "matrix", "minus"),
    *("norm_squared", "overlap", "plus", "plus_outer", "row", "scaled", "store", "store_matrix", "turned"),
    *("unit", "vector"),
]

Vector: TypeAlias = tuple[float, float, float]
"""x, y and z."""
Matrix: TypeAlias = tuple[Vector, Vector, Vector]
"""Three rows."""

ORIGIN: Vector = (0.0, 0.0, 0.0)
"""The zero vector."""
IDENTITY: Matrix = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
"""The matrix that changes nothing."""


@inlined
def row(points: Floats, index: int) -> Vector:
    """Row `index` of the (n, 3) array `points`.

    >>> row(np.eye(3), 1)
    (0.0, 1.0, 0.0)
    """
    return points[index, 0], points[index, 1], points[index, 2]


@inlined
def vector(array: Floats) -> Vector:
    """The first three numbers of `array`.

    >>> vector(np.zeros(3)) == ORIGIN
    True
    """
    return array[0], array[1], array[2]


@inlined
def matrix(array: Floats) -> Matrix:
    """The (3, 3) `array` as a matrix.

    >>> matrix(np.eye(3)) == IDENTITY
    True
    """
    return row(array, 0), row(array, 1), row(array, 2)


@inlined
def store(array: Floats, u: Vector) -> None:
    """Write `u` into `array`.

    >>> store(array := np.zeros(3), (1, 2, 3)); array
    array([1., 2., 3.])
    """
    array[0], array[1], array[2] = u


@inlined
def store_matrix(array: Floats, m: Matrix) -> None:
    """Write `m` into the (3, 3) `array`.

    >>> store_matrix(array := np.zeros((3, 3)), IDENTITY); array.trace()
    3.0
    """
    array[0, 0], array[0, 1], array[0, 2] = m[0]
    array[1, 0], array[1, 1], array[1, 2] = m[1]
    array[2, 0], array[2, 1], array[2, 2] = m[2]


@inlined
def plus(u: Vector, v: Vector) -> Vector:
    """The sum `u` + `v`.

    >>> plus((1, 2, 3), (1, 1, 1))
    (2, 3, 4)
    """
    return u[0] + v[0], u[1] + v[1], u[2] + v[2]


@inlined
def minus(u: Vector, v: Vector) -> Vector:
    """The difference `u` - `v`.

    >>> minus((1, 2, 3), (1, 1, 1))
    (0, 1, 2)
    """
    return u[0] - v[0], u[1] - v[1], u[2] - v[2]


@inlined
def scaled(factor: float, u: Vector) -> Vector:
    """`u` times `factor`.

    >>> scaled(2, (1, 2, 3))
    (2, 4, 6)
    """
    return factor * u[0], factor * u[1], factor * u[2]


@inlined
def dot(u: Vector, v: Vector) -> float:
    """The scalar product of `u` and `v`.

    >>> dot((1, 2, 3), (1, 0, 1))
    4
    """
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]


@inlined
def cross(u: Vector, v: Vector) -> Vector:
    """The vector product of `u` and `v`.

    >>> cross((1, 0, 0), (0, 1, 0))
    (0, 0, 1)
    """
    return u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]


@inlined
def norm_squared(u: Vector) -> float:
    """The squared length of `u`.

    >>> norm_squared((3, 4, 0))
    25
    """
    return dot(u, u)


@inlined
def unit(u: Vector) -> Vector:
    """`u` scaled to length 1. The zero vector stays as it is.

    >>> unit((0, 2, 0))
    (0.0, 1.0, 0.0)
    """
    return scaled(1 / math.sqrt(norm_squared(u) + 1e-100), u)


@inlined
def gap_squared(points: Floats, first: int, second: int) -> float:
    """The squared distance between the rows `first` and `second` of `points`.

    >>> gap_squared(np.eye(3), 0, 1)
    2.0
    """
    return norm_squared(minus(row(points, first), row(points, second)))


@inlined
def turned(u: Vector, m: Matrix) -> Vector:
    """The product `u` @ `m`.

    >>> turned((1, 0, 0), ((0, 1, 0), (-1, 0, 0), (0, 0, 1)))
    (0, 1, 0)
    """
    return plus(plus(scaled(u[0], m[0]), scaled(u[1], m[1])), scaled(u[2], m[2]))


@inlined
def plus_outer(m: Matrix, u: Vector, v: Vector) -> Matrix:
    """`m` plus the outer product of `u` and `v`.

    >>> plus_outer(IDENTITY, (1, 0, 0), (0, 5, 0))[0]
    (1.0, 5.0, 0.0)
    """
    return plus(m[0], scaled(u[0], v)), plus(m[1], scaled(u[1], v)), plus(m[2], scaled(u[2], v))


@inlined
def overlap(p: Matrix, q: Matrix) -> float:
    """The sum of the products of the entries of `p` and `q`: their Frobenius product.

    >>> overlap(IDENTITY, IDENTITY)
    3.0
    """
    return dot(p[0], q[0]) + dot(p[1], q[1]) + dot(p[2], q[2])
