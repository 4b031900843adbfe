"""The skeleton as a graph of paths between nodes, and the geometry that the steps share."""

import math
from typing import NamedTuple

import numpy as np

from grx.values import Complexes, Floats, Ints
from grx_geometry import inlined, inner

DOT, CORNER, BEND, END, JUNCTION = range(1, 6)  # the kinds of node; other points have the kind 0
KINDS = "", "dot", "corner", "bend", "end", "junction"  # and their names


class CentreLine(NamedTuple):
    """What is known of each point of the centre line. The steps change it in place."""

    points: Complexes
    radii: Floats  # the distance to the paper, roughly
    kinds: Ints
    widths: Floats  # of the stroke, to a fraction of a pixel; 0 where other ink is in the way
    shades: Floats  # the darkness in the middle of the stroke


class Skeleton(NamedTuple):
    """Path i visits the points route[starts[i]:starts[i + 1]]."""

    indices: Ints
    starts: Ints
    degrees: Ints  # of each point


@inner
def trace(links: Ints, kinds: Ints) -> Skeleton:
    """Follow the links between nodes: the points that have a kind, or other than two links."""
    degrees, first = np.zeros(len(kinds), np.int64), np.zeros(len(kinds), np.int64)
    following, used = np.empty(len(links), np.int64), np.zeros(len(links) // 2, np.int64)
    for end in range(len(links)):  # chain the link ends at each point, counted from 1
        following[end], first[links[end]] = first[links[end]], end + 1
        degrees[links[end]] += 1
    indices, starts = np.empty(len(links), np.int64), np.zeros(len(used) + 1, np.int64)
    length = paths = 0
    for rings in range(2):  # what the nodes do not reach is a ring
        for start in range(len(links)):
            if used[start // 2] or not (rings or degrees[links[start]] != 2 or kinds[links[start]]):
                continue
            indices[length], length, end = links[start], length + 1, start
            while not used[end // 2]:
                used[end // 2], point = 1, links[end ^ 1]
                indices[length], length = point, length + 1
                if degrees[point] == 2 and not kinds[point]:
                    end = (following[end ^ 1] if first[point] - 1 == end ^ 1 else first[point]) - 1
            paths += 1
            starts[paths] = length
    return Skeleton(indices[:length], starts[: paths + 1], degrees)


@inner
def retrace(graph: Skeleton, kinds: Ints, dropped: Ints) -> Skeleton:
    """The skeleton without the paths that are `dropped`, and with the nodes that `kinds` now has."""
    links, count = np.empty(2 * len(graph.indices), np.int64), 0
    for path in range(len(dropped)):
        if not dropped[path]:
            for i in range(graph.starts[path], graph.starts[path + 1] - 1):
                links[count], links[count + 1], count = graph.indices[i], graph.indices[i + 1], count + 2
    return trace(links[:count], kinds)


@inlined
def arms(graph: Skeleton) -> int:
    """An arm is a path seen from one end, like a half-edge: path i has the arms 2i and 2i + 1."""
    return 2 * len(graph.starts) - 2


@inner
def arm(graph: Skeleton, number: int) -> Ints:
    """The points of an arm, from its node outwards."""
    return graph.indices[graph.starts[number // 2] : graph.starts[number // 2 + 1]][:: 1 - 2 * (number % 2)]


@inlined
def is_ring(graph: Skeleton, path: Ints) -> bool:
    return bool(path[0] == path[-1] and graph.degrees[path[0]] == 2)


@inlined
def mean_on(values: Floats, path: Ints) -> float:
    total = 0.0
    for point in path:
        total += values[point]
    return total / len(path)


@inlined
def norm(vector: complex) -> float:
    return math.sqrt(vector.real * vector.real + vector.imag * vector.imag)


@inlined
def unit(vector: complex) -> complex:
    return vector * (1 / max(norm(vector), 1e-12))


@inlined
def dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


@inner
def arc_lengths(points: Complexes, path: Ints) -> Floats:
    """How far along `path` each of its points lies."""
    lengths = np.zeros(len(path))
    for i in range(1, len(path)):
        lengths[i] = lengths[i - 1] + norm(points[path[i]] - points[path[i - 1]])
    return lengths


@inlined
def advance(points: Complexes, path: Ints, start: int, distance: float) -> int:
    """The index of the first point after `start` that is `distance` away from it, or else of the last."""
    place = start
    while place < len(path) - 1 and norm(points[path[place]] - points[path[start]]) < distance:
        place += 1
    return place


@inlined
def farthest(points: Complexes, path: Ints, first: int, last: int) -> tuple[int, float]:
    """The index of the point farthest from the segment between `first` and `last`, and its distance."""
    start, chord = points[path[first]], points[path[last]] - points[path[first]]
    inverse, place, most = 1 / max(dot(chord, chord), 1e-18), (first + last) // 2, 0.0
    for i in range(first + 1, last):
        offset = points[path[i]] - start
        offset -= min(max(dot(offset, chord) * inverse, 0.0), 1.0) * chord
        if dot(offset, offset) > most + 1e-9:
            place, most = i, dot(offset, offset)
    return place, math.sqrt(most)


@inlined
def straighten(points: Complexes, widths: Floats, path: Ints, anchor: int) -> None:
    """Put the points before index `anchor` on a straight line, and mark their widths as unmeasured."""
    for i in range(1, anchor):
        points[path[i]] = points[path[0]] + (points[path[anchor]] - points[path[0]]) * (i / anchor)
        widths[path[i]] = 0.0
