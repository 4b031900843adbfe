"""Vectors of three numbers as tuples, which kernels keep in registers. Planar ones end in 0."""

import math
from typing import TypeAlias

from grx.jit import leaf
from grx.values.arrays import Floats

Vector: TypeAlias = tuple[float, float, float]

ORIGIN: Vector = (0.0, 0.0, 0.0)


@leaf
def row(points: Floats, index: int) -> Vector:
    return points[index, 0], points[index, 1], points[index, 2]


@leaf
def vector(array: Floats) -> Vector:
    return array[0], array[1], array[2]


@leaf
def store(array: Floats, u: Vector) -> None:
    array[0], array[1], array[2] = u


@leaf
def plus(u: Vector, v: Vector) -> Vector:
    return u[0] + v[0], u[1] + v[1], u[2] + v[2]


@leaf
def minus(u: Vector, v: Vector) -> Vector:
    return u[0] - v[0], u[1] - v[1], u[2] - v[2]


@leaf
def scaled(factor: float, u: Vector) -> Vector:
    return factor * u[0], factor * u[1], factor * u[2]


@leaf
def dot(u: Vector, v: Vector) -> float:
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]


@leaf
def cross(u: Vector, v: Vector) -> Vector:
    return u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]


@leaf
def norm_squared(u: Vector) -> float:
    return dot(u, u)


@leaf
def unit(u: Vector) -> Vector:
    return scaled(1 / math.sqrt(norm_squared(u) + 1e-100), u)


@leaf
def gap_squared(points: Floats, first: int, second: int) -> float:
    return norm_squared(minus(row(points, first), row(points, second)))


@leaf
def turned(u: Vector, matrix: Floats) -> Vector:
    """u @ matrix"""
    return plus(
        plus(scaled(u[0], row(matrix, 0)), scaled(u[1], row(matrix, 1))), scaled(u[2], row(matrix, 2))
    )


@leaf
def add_outer(matrix: Floats, u: Vector, v: Vector) -> None:
    """matrix += uᵀv"""
    for index in range(3):
        matrix[index, 0], matrix[index, 1], matrix[index, 2] = plus(row(matrix, index), scaled(u[index], v))


@leaf
def overlap(p: Floats, q: Floats) -> float:
    """Σ p ∘ q for two 3 × 3 matrices."""
    return dot(row(p, 0), row(q, 0)) + dot(row(p, 1), row(q, 1)) + dot(row(p, 2), row(q, 2))
