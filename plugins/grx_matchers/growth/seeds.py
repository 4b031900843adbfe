"""Where to start: a base of two close nodes of a (three in space), and the places in b where it may lie."""

import math
from typing import NamedTuple

import numpy as np

from grx.values import Floats, Ints
from grx_geometry import inlined, inner, rank_in
from grx_geometry.vectors import (
    ORIGIN,
    Vector,
    cross,
    gap_squared,
    minus,
    norm_squared,
    plus,
    row,
    store,
    unit,
)
from grx_matchers.growth.frames import Frame, frame_of, placed, transform_cost, within
from grx_matchers.growth.neighbourhoods import Neighbourhoods
from grx_matchers.shapes import Freedom
from grx_matchers.traits import Traits, trait_evidence

_PROBES = 7
_TOLERANCE = 0.12  # a probe's squared miss that counts half, over its squared distance from the base
_TRAIT_WEIGHT = 0.3
_CENTRE_WEIGHT = 0.1
_SLACK = 0.8  # how far a seed may fall behind the pace of those that are kept
_BITS = 21  # enough for a node's number
_FAR = 1e9


@inner
def choose_origins(a: Neighbourhoods, count: int, allowed: Ints) -> Ints:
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
def choose_base(a: Neighbourhoods, origin: int, allowed: Ints) -> Ints:
    """The origin and allowed nodes near it: joined to it if possible, and not too close to give a bearing."""
    points, offsets, neighbours, dimensions = a.mesh
    base = np.full(dimensions, origin)
    for step in range(1, dimensions):
        least = np.inf
        for rank, v in enumerate(a.nearby[origin]):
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


class _SeedDescriptor(NamedTuple):
    """A base and the nodes around it, in the base's own frame."""

    base: Ints
    frame: Frame
    probes: Floats
    centre: Vector
    centre_weight: float


@inner
def local_seeds(
    a: Neighbourhoods,
    base: Ints,
    b: Neighbourhoods,
    traits: Traits,
    freedom: Freedom,
    count: int,
    centred: bool,
) -> Ints:
    """The `count` likeliest images of the base among b's nodes and those near them, the best first.

    The nodes around the base are probes: laid around an image, each should land on a node. With `centred`,
    a seed is preferred if it also lays centre on centre, which tells the places in a regular grid apart.
    """
    frame = _frame(a.mesh.points, base[0], base[min(1, len(base) - 1)], base[-1], len(base))
    descriptor = _SeedDescriptor(
        base, frame, _probes(a, base, frame), within(frame, ORIGIN), _CENTRE_WEIGHT * centred
    )
    codes, costs = np.empty(count, np.int64), np.full(count, np.inf)
    _rank_images(descriptor, b, traits, freedom, codes, costs, np.empty((2 * b.nearby.shape[1], 3)))
    while count and costs[count - 1] == np.inf:
        count -= 1
    seeds = np.empty((count, len(base)), np.int64)
    for rank in range(count):
        for step in range(len(base)):
            seeds[rank, step] = codes[rank] >> step * _BITS & (1 << _BITS) - 1
    return seeds


@inlined
def _rank_images(
    descriptor: _SeedDescriptor,
    b: Neighbourhoods,
    traits: Traits,
    freedom: Freedom,
    codes: Ints,
    costs: Floats,
    around: Floats,
) -> None:
    points, nearby, probes, length = b.mesh.points, b.nearby, descriptor.probes, len(descriptor.base)
    many = nearby.shape[1]
    for first in b.tree.nodes:
        evidence = _TRAIT_WEIGHT * trait_evidence(traits, descriptor.base[0], first)
        for rank in range(many if length > 1 else 1):
            second = nearby[first, rank] if length > 1 else first
            _gather(points, nearby, first, second, around)
            for other in range(many if length > 2 else 1):
                third = nearby[first, other] if length > 2 else second
                if length > 2 and third == second:
                    continue
                image, bar, cost = _frame(points, first, second, third, length), costs[-1] + evidence, 0.0
                for probe in range(len(probes)):
                    cost += _probe_cost(image, row(probes, probe), around)
                    if cost > bar * (probe + 1) / len(probes) + _SLACK:
                        cost = np.inf
                        break
                if cost < bar:
                    offset = norm_squared(placed(image, descriptor.centre)) / b.spacing[first] ** 2
                    off_centre = descriptor.centre_weight * math.log(1 + offset)
                    cost += transform_cost(descriptor.frame, image, freedom) + off_centre
                    if cost < bar:
                        rank_in(codes, costs, first | second << _BITS | third << 2 * _BITS, cost - evidence)


@inlined
def _gather(points: Floats, nearby: Ints, first: int, second: int, around: Floats) -> None:
    """The places of the nodes near two nodes, but for the two themselves."""
    for slot in range(len(around)):
        node = nearby[second if slot % 2 else first, slot // 2]
        itself = (node == first) | (node == second)
        around[slot, 0], around[slot, 1], around[slot, 2] = plus(row(points, node), (_FAR * itself, 0.0, 0.0))


@inlined
def _frame(points: Floats, first: int, second: int, third: int, length: int) -> Frame:
    return frame_of(row(points, first), row(points, second), row(points, third), length == 3)


@inner
def _probes(a: Neighbourhoods, base: Ints, frame: Frame) -> Floats:
    """The nodes closest to the base's first two nodes, in its frame."""
    nodes, probes = np.full(len(base) + _PROBES, -1), np.empty((_PROBES, 3))
    for step, node in enumerate(base):
        nodes[step] = node
    count = 0
    for rank in range(a.nearby.shape[1]):
        for owner in base[:2]:
            node, fresh = a.nearby[owner, rank], count < _PROBES
            for other in nodes:
                fresh &= other != node
            if fresh:
                nodes[len(base) + count] = node
                store(probes[count], within(frame, row(a.mesh.points, node)))
                count += 1
    return probes[:count]


@inlined
def _probe_cost(image: Frame, probe: Vector, around: Floats) -> float:
    place, miss = placed(image, probe), np.inf
    for index in range(len(around)):
        gap = norm_squared(minus(row(around, index), place))
        miss = gap if gap < miss else miss
    return miss / (miss + _TOLERANCE * (0.25 + norm_squared(probe)) * norm_squared(image[1]))
