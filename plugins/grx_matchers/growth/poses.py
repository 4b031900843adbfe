"""Seeds from the pose of the whole: lay centre on centre, and an outer node on one that is as far out.

Along an evenly sampled outline every place looks like every other, and only the whole tells them apart.
"""

import numpy as np

from grx.values import Floats, Ints
from grx_geometry import inlined, inner, nearest, rank_in
from grx_geometry.vectors import ORIGIN, Vector, cross, norm_squared, row
from grx_matchers.growth.frames import Frame, frame_of, placed, transform_cost, within
from grx_matchers.growth.neighbourhoods import Neighbourhoods
from grx_matchers.shapes import Freedom

_SHELL = 24  # nodes of b that are tried for an outer node of a
_POSES = 6
_FITS = 0.5  # the mean cost of the probes, of which each costs 1/2 when it misses by half the spacing
_AS_GOOD = 1.25  # times the least cost


@inner
def global_seeds(a: Neighbourhoods, base: Ints, probes: Ints, b: Neighbourhoods, freedom: Freedom) -> Ints:
    """The images of the base in the poses under which the probes fit best, the best first. Often none."""
    spatial, points = a.mesh.dimensions == 3, b.mesh.points
    outer = _farthest(a.mesh.points, probes, ORIGIN)
    side = _farthest(a.mesh.points, probes, outer)
    frame = frame_of(ORIGIN, outer, side, spatial)
    outers, sides = _shell(points, outer, _SHELL), _shell(points, side, _SHELL if spatial else 1)
    poses, costs = np.empty(_POSES, np.int64), np.full(_POSES, _FITS)
    scratch = np.empty(1, np.int64), np.empty(1), np.empty((64, 3))
    for pose in range(len(outers) * len(sides)):
        image = _image(points, outers, sides, pose, spatial)
        cost, bar = transform_cost(frame, image, freedom), min(costs[-1], _AS_GOOD * costs[0] + 0.01)
        for rank, probe in enumerate(probes):
            if cost > bar * min((rank + 2) / len(probes), 1.0):
                cost = np.inf
                break
            node, gap = _landing(b, placed(image, within(frame, row(a.mesh.points, probe))), scratch)
            cost += gap / (gap + (b.spacing[node] / 2) ** 2) / len(probes)
        if cost < bar:
            rank_in(poses, costs, pose, cost)
    seeds, count = np.empty((_POSES, len(base)), np.int64), 0
    for rank in range(_POSES):
        usable = costs[rank] < min(_FITS, _AS_GOOD * costs[0] + 0.01)
        for step in range(len(base) if usable else 0):
            image = _image(points, outers, sides, poses[rank], spatial)
            seeds[count, step] = _landing(
                b, placed(image, within(frame, row(a.mesh.points, base[step]))), scratch
            )[0]
            for earlier in range(step):
                usable &= seeds[count, earlier] != seeds[count, step]
        count += usable
    return seeds[:count]


@inlined
def _farthest(points: Floats, nodes: Ints, axis: Vector) -> Vector:
    """The place among `nodes` that is farthest from a line through the centre, or from the centre itself."""
    best, most = ORIGIN, -1.0
    for node in nodes:
        place = row(points, node)
        gap = norm_squared(cross(place, axis) if norm_squared(axis) else place)
        if gap > most:
            best, most = place, gap
    return best


@inner
def _shell(points: Floats, place: Vector, count: int) -> Ints:
    """The nodes whose distance from the centre is most like that of `place`."""
    nodes = np.empty(min(count, len(points)), np.int64)
    gaps = np.full(len(nodes), np.inf)
    for node in range(len(points)):
        gap = abs(norm_squared(row(points, node)) - norm_squared(place))
        if gap < gaps[-1]:
            rank_in(nodes, gaps, node, gap)
    return nodes


@inlined
def _image(points: Floats, outers: Ints, sides: Ints, pose: int, spatial: bool) -> Frame:
    return frame_of(
        ORIGIN, row(points, outers[pose // len(sides)]), row(points, sides[pose % len(sides)]), spatial
    )


@inlined
def _landing(b: Neighbourhoods, place: Vector, scratch: tuple[Ints, Floats, Floats]) -> tuple[int, float]:
    """The nearest node of b, and its squared distance."""
    nearest(b.tree, place, scratch[0], scratch[1], scratch[2])
    return scratch[0][0], scratch[1][0]
