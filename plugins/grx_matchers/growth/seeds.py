"""Where to start: a base of two close nodes of a (three in space), and the places in b where it may lie."""

import math
from typing import TypeAlias

import numpy as np

from grx.jit import inner, leaf
from grx.values.arrays import Floats, Ints
from grx_matchers.growth.cloud import Cloud
from grx_matchers.traits import Traits, trait_evidence
from grx_matchers.growth.tree import rank_in
from grx_matchers.shapes import Freedom
from grx_matchers.vectors import (
    Vector,
    cross,
    dot,
    gap_squared,
    minus,
    norm_squared,
    plus,
    row,
    scaled,
    store,
    unit,
)

_PROBES = 7
_TOLERANCE = 0.12  # a probe's squared miss that counts half, over its squared distance from the base
_TRAIT_WEIGHT = 0.3
_CENTRE_WEIGHT = 0.1

Frame: TypeAlias = tuple[Vector, Vector, Vector, Vector]  # the middle of a base, and axes as long as it is


@inner
def choose_origins(a: Cloud, count: int, allowed: Ints) -> Ints:
    """Up to `count` nodes whose entry in `allowed` is not negative: a central one, then others far apart."""
    points, n = a.mesh.points, len(allowed)
    merit, chosen = np.empty(n), np.empty(count, np.int64)
    for u in range(n):
        merit[u] = 1 / ((1 + norm_squared(row(points, u))) ** 2 * math.sqrt(a.spacing[u])) * (allowed[u] >= 0)
    for rank in range(count):
        best = 0
        for u in range(n):
            best = u if merit[u] > merit[best] else best
        if not merit[best]:
            return chosen[:rank]
        chosen[rank] = best
        for u in range(n):
            gap = gap_squared(points, u, best) + 1e-9 * (u != best)
            merit[u] *= gap / (gap + 1)
    return chosen


@inner
def choose_base(a: Cloud, origin: int, allowed: Ints) -> Ints:
    """The origin with companions that are allowed, joined to it if possible, and not too close for a bearing."""
    points, offsets, neighbours, dimensions = a.mesh
    base = np.full(dimensions, origin)
    for step in range(1, dimensions):
        least = np.inf
        for rank, v in enumerate(a.companions[origin]):
            cost = 0.3 * rank + 1.0
            for edge in range(offsets[origin], offsets[origin + 1]):
                cost -= neighbours[edge] == v
            offset = minus(row(points, v), row(points, origin))
            if step == 2:
                offset = cross(offset, unit(minus(row(points, base[1]), row(points, origin))))
            cost += a.spacing[origin] ** 2 / (norm_squared(offset) + 1e-6 * a.spacing[origin] ** 2)
            if cost < least and allowed[v] >= 0 and (step == 1 or v != base[1]):
                least, base[step] = cost, v
        if least == np.inf:
            return base[:step]
    return base


@inner
def choose_seeds(
    a: Cloud, base: Ints, b: Cloud, traits: Traits, freedom: Freedom, count: int, centred: bool
) -> tuple[Ints, Floats]:
    """The `count` likeliest images of the base among b's nodes and their companions, with their costs.

    The nodes around the base are probes: laid around an image, each should land on a node. With `centred`,
    a seed is preferred if it also lays centre on centre, which tells the places in a regular grid apart.
    """
    frame = _frame(a.mesh.points, base[0], base[min(1, len(base) - 1)], base[-1], len(base))
    probes, centre = _probes(a, base, frame), _within(frame, (0.0, 0.0, 0.0))
    points, companions = b.mesh.points, b.companions
    seconds, thirds = companions.shape[1] if len(base) > 1 else 1, companions.shape[1] if len(base) > 2 else 1
    codes, costs, around = (
        np.empty(count, np.int64),
        np.full(count, np.inf),
        np.empty((2 * companions.shape[1], 3)),
    )
    for first in b.tree.nodes:
        evidence = _TRAIT_WEIGHT * trait_evidence(traits, base[0], first)
        for choice in range(seconds * thirds):
            code = first * seconds * thirds + choice
            _, second, third = _decode(companions, code, seconds, thirds, len(base))
            if len(base) > 2 and second == third:
                continue
            image = _frame(points, first, second, third, len(base))
            cost = _transform_cost(frame, image, freedom) - evidence
            if centred:
                miss = norm_squared(_placed(image, centre))
                cost += _CENTRE_WEIGHT * math.log(1 + miss / b.spacing[first] ** 2)
            for rank in range(companions.shape[1]):
                for side, (owner, other) in enumerate(((first, second), (second, first))):
                    node = companions[owner, rank]
                    place = (1e9, 0.0, 0.0) if node == other else row(points, node)
                    around[2 * rank + side, 0], around[2 * rank + side, 1], around[2 * rank + side, 2] = place
            for probe in range(len(probes)):
                if cost >= costs[-1]:
                    break
                cost += _probe_cost(image, row(probes, probe), around)
            if cost < costs[-1]:
                rank_in(codes, costs, code, cost)
    while count and costs[count - 1] == np.inf:
        count -= 1
    seeds = np.empty((count, len(base)), np.int64)
    for rank in range(count):
        for step in range(len(base)):
            seeds[rank, step] = _decode(companions, codes[rank], seconds, thirds, len(base))[step]
    return seeds, costs[:count]


@leaf
def _decode(companions: Ints, code: int, seconds: int, thirds: int, length: int) -> tuple[int, int, int]:
    first = code // (seconds * thirds)
    second = companions[first, code // thirds % seconds] if length > 1 else first
    return first, second, companions[first, code % thirds] if length > 2 else second


@leaf
def _frame(points: Floats, first: int, second: int, third: int, length: int) -> Frame:
    along = minus(row(points, second), row(points, first))
    along = along if norm_squared(along) > 1e-20 else (1e-10, 0.0, 0.0)
    up = unit(cross(along, minus(row(points, third), row(points, first)))) if length == 3 else (0.0, 0.0, 1.0)
    middle = plus(row(points, first), scaled(0.5, along))
    return middle, along, cross(up, along), scaled(math.sqrt(norm_squared(along)), up)


@leaf
def _within(frame: Frame, place: Vector) -> Vector:
    offset = scaled(1 / norm_squared(frame[1]), minus(place, frame[0]))
    return dot(offset, frame[1]), dot(offset, frame[2]), dot(offset, frame[3])


@leaf
def _placed(frame: Frame, u: Vector) -> Vector:
    return plus(plus(frame[0], scaled(u[0], frame[1])), plus(scaled(u[1], frame[2]), scaled(u[2], frame[3])))


@inner
def _probes(a: Cloud, base: Ints, frame: Frame) -> Floats:
    """The closest companions of the base's first two nodes, in its frame."""
    nodes, probes = np.full(len(base) + _PROBES, -1), np.empty((_PROBES, 3))
    for step, node in enumerate(base):
        nodes[step] = node
    count = 0
    for rank in range(a.companions.shape[1]):
        for owner in base[:2]:
            node, fresh = a.companions[owner, rank], count < _PROBES
            for other in nodes:
                fresh &= other != node
            if fresh:
                nodes[len(base) + count] = node
                store(probes[count], _within(frame, row(a.mesh.points, node)))
                count += 1
    return probes[:count]


@leaf
def _probe_cost(image: Frame, probe: Vector, around: Floats) -> float:
    place, miss = _placed(image, probe), np.inf
    for index in range(len(around)):
        miss = min(miss, norm_squared(minus(row(around, index), place)))
    return miss / (miss + _TOLERANCE * (0.25 + norm_squared(probe)) * norm_squared(image[1]))


@leaf
def _transform_cost(frame: Frame, image: Frame, freedom: Freedom) -> float:
    """The cost of a turn or a stretch that is forbidden, and a trace of one for any turn."""
    sizes = norm_squared(frame[1]), norm_squared(image[1])
    turn = 1 - (dot(frame[1], image[1]) + dot(frame[2], image[2])) / (2 * math.sqrt(sizes[0] * sizes[1]))
    cost = turn * (1e-4 if freedom.rotate else 6.0)
    return cost + math.log(sizes[1] / sizes[0] / freedom.scale**2) ** 2 if freedom.scale else cost
