"""Distance-ordered thinning to lines one pixel wide, which keeps every component, hole and stroke end.

The work grows with the number of ink pixels, whatever the width of the strokes.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from grx.values import Complexes, Floats, Grey, Ints
from grx_geometry import inlined, inner

Depths: TypeAlias = NDArray[np.uint16]

_SIDE, _DIAGONAL = 3, 4  # the chamfer distances between neighbours: 4 / 3 approximates √2


def _is_deletable(code: int) -> bool:
    """Whether a pixel with these eight neighbours, in turn from the east, is simple and no end point."""
    paper = [not code >> (i % 8) & 1 for i in range(9)]
    connectivity = sum(paper[i] and not (paper[i + 1] and paper[i + 2]) for i in (0, 2, 4, 6))  # Yokoi's
    return connectivity == 1 and code.bit_count() > 1


_DELETABLE = np.array([_is_deletable(code) for code in range(256)])


@inner
def _distance_transform(size: int, pixels: Ints, stride: int) -> Depths:
    """The chamfer distance from each pixel of ink to the paper."""
    depth = np.zeros(size, np.uint16)
    for p in pixels:
        side = min(depth[p - 1], depth[p - stride])
        diagonal = min(depth[p - stride - 1], depth[p - stride + 1])
        depth[p] = min(side + _SIDE, diagonal + _DIAGONAL)
    for p in pixels[::-1]:
        side = min(depth[p + 1], depth[p + stride])
        diagonal = min(depth[p + stride - 1], depth[p + stride + 1])
        depth[p] = min(depth[p], side + _SIDE, diagonal + _DIAGONAL)
    return depth


@inlined
def _peel(mask: Grey, layer: Ints, stride: int, exposed: Ints) -> int:
    """Delete pixels of `layer` from each side in turn. The rest move to its front, and are counted."""
    count, before = len(layer), -1
    while count != before:
        before = count
        for side in (-stride, stride, 1, -1):
            found = kept = 0
            for i in range(count):
                p = layer[i]
                layer[kept], exposed[found] = p, p
                kept, found = kept + mask[p + side], found + 1 - mask[p + side]
            for i in range(found):
                p = exposed[i]
                up, down = p - stride, p + stride
                code = mask[p + 1] | mask[up + 1] << 1 | mask[up] << 2 | mask[up - 1] << 3 | mask[p - 1] << 4
                stays = not _DELETABLE[code | mask[down - 1] << 5 | mask[down] << 6 | mask[down + 1] << 7]
                mask[p], layer[kept], kept = stays, p, kept + stays
            count = kept
    return count


@inner
def _layers(pixels: Ints, depth: Depths, stride: int) -> tuple[Ints, Ints]:
    """The pixels by depth, and where each layer starts. Ridges come last, or tapering strokes wear away."""
    keys, last = np.empty(len(pixels), np.uint16), 0
    for p in pixels:
        last = max(last, depth[p] + 1)
    starts = np.zeros(last + 3, np.int64)
    for i, p in enumerate(pixels):
        highest = depth[p]
        for row in range(p - stride, p + 2 * stride, stride):
            highest = max(highest, depth[row - 1], depth[row], depth[row + 1])
        keys[i] = depth[p] if highest >= depth[p] + _SIDE or depth[p] <= _DIAGONAL else last
        starts[keys[i] + 2] += 1
    for key in range(last + 2):
        starts[key + 1] += starts[key]
    layers = np.empty(len(pixels), np.int64)
    for i, p in enumerate(pixels):
        layers[starts[keys[i] + 1]] = p
        starts[keys[i] + 1] += 1
    return layers, starts[:-1]


@inner
def _thin(mask: Grey, pixels: Ints, depth: Depths, stride: int) -> int:
    """Peel layer after layer, and then the ridges with all that is left. Counts the pixels that remain."""
    layers, starts = _layers(pixels, depth, stride)
    exposed, left = np.empty(len(pixels), np.int64), 0
    for key in range(len(starts) - 1):
        layer = layers[starts[key] : starts[key + 1]]
        for i in range(_peel(mask, layer, stride, exposed) if key < len(starts) - 2 else len(layer)):
            layers[left], left = layer[i], left + 1
    return _peel(mask, layers[:left], stride, exposed)


@inner
def skeletonise(mask: Grey, pixels: Ints, stride: int) -> tuple[Complexes, Floats, Ints]:
    """Thin `mask` in place. Returns the points, the stroke's radius at each, and links as pairs of points."""
    depth = _distance_transform(len(mask), pixels, stride)
    count = _thin(mask, pixels, depth, stride)
    points, radii, links = np.empty(count, np.complex128), np.empty(count), np.empty(8 * count, np.int64)
    kept, count, linked, above = np.empty(count, np.int64), 0, 0, 0
    for p in pixels:
        if not mask[p]:
            continue
        kept[count], points[count] = p, complex(p % stride, p // stride)
        radii[count] = depth[p] / _SIDE - 0.25
        up = p - stride
        if mask[p - 1] and not (mask[up] and mask[up - 1]):  # four pixels in a square enclose nothing
            links[linked], links[linked + 1], linked = count - 1, count, linked + 2
        for step in (-1, 0, 1):
            if mask[up + step] and not (step and (mask[up] or mask[p + step])):  # no short cuts
                while kept[above] < up + step:
                    above += 1
                links[linked], links[linked + 1], linked = above, count, linked + 2
        count += 1
    return points, radii, links[:linked]
