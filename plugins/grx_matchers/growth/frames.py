"""Frames of reference that two points fix in the plane, and three in space. Two frames make a similarity."""

import math
from typing import TypeAlias

from grx_geometry import inlined
from grx_geometry.vectors import Vector, cross, dot, minus, norm_squared, plus, scaled, unit
from grx_matchers.shapes import Freedom

_FORBIDDEN_TURN, _ANY_TURN = 6.0, 1e-4

Frame: TypeAlias = tuple[Vector, Vector, Vector, Vector]  # an origin, and three axes of one length


@inlined
def frame_of(first: Vector, second: Vector, third: Vector, spatial: bool) -> Frame:
    """Its origin is midway between the first two points, and its first axis runs from one to the other."""
    along = minus(second, first)
    along = along if norm_squared(along) > 1e-20 else (1e-10, 0.0, 0.0)
    up = unit(cross(along, minus(third, first))) if spatial else (0.0, 0.0, 1.0)
    return (
        plus(first, scaled(0.5, along)),
        along,
        cross(up, along),
        scaled(math.sqrt(norm_squared(along)), up),
    )


@inlined
def within(frame: Frame, place: Vector) -> Vector:
    offset = scaled(1 / norm_squared(frame[1]), minus(place, frame[0]))
    return dot(offset, frame[1]), dot(offset, frame[2]), dot(offset, frame[3])


@inlined
def placed(frame: Frame, u: Vector) -> Vector:
    return plus(plus(frame[0], scaled(u[0], frame[1])), plus(scaled(u[1], frame[2]), scaled(u[2], frame[3])))


@inlined
def transform_cost(frame: Frame, image: Frame, freedom: Freedom) -> float:
    """The cost of a turn or a stretch that is forbidden, and a trace of one for any turn."""
    sizes = norm_squared(frame[1]), norm_squared(image[1])
    turn = 1 - (dot(frame[1], image[1]) + dot(frame[2], image[2])) / (2 * math.sqrt(sizes[0] * sizes[1]))
    cost = turn * (_ANY_TURN if freedom.rotate else _FORBIDDEN_TURN)
    return cost + math.log(sizes[1] / sizes[0] / freedom.scale**2) ** 2 if freedom.scale else cost
