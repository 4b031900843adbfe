"""A k-d tree that kernels can query (Friedman, Bentley and Finkel, 1977)."""

from typing import NamedTuple

import numpy as np

from grx.values import Floats, Ints
from grx_geometry.jit import inlined, inner
from grx_geometry.ranking import rank_in
from grx_geometry.vectors import Vector, minus, norm_squared, row

_LEAF = 10


class KdTree(NamedTuple):
    """`points` in an order in which the middle of each range splits it along the axis `axes[middle]`.

    `nodes` are the rows that the points had when they were given to `build_tree`.

    >>> tree = build_tree(given := np.random.default_rng(0).random((50, 3)))
    >>> np.array_equal(tree.points, given[tree.nodes])
    True
    """

    points: Floats
    nodes: Ints
    axes: Ints


@inner
def build_tree(given: Floats) -> KdTree:
    """The tree of the (n, 3) points `given`. Its `nodes` list their rows so that near ones stay together.

    >>> len(build_tree(np.eye(3)).nodes)
    3
    """
    points, nodes, axes = given.copy(), np.arange(len(given)), np.zeros(len(given), np.int64)
    pending = np.empty((64, 2), np.int64)
    pending[0, 0], pending[0, 1], count = 0, len(given), 1
    while count:
        count -= 1
        low, high = pending[count, 0], pending[count, 1]
        while high - low > _LEAF:
            middle, widest = (low + high) // 2, -1.0
            for axis in range(3):
                least, most = np.inf, -np.inf
                for index in range(low, high):
                    least, most = min(least, points[index, axis]), max(most, points[index, axis])
                if most - least > widest:
                    widest, axes[middle] = most - least, axis
            _select(points, nodes, axes[middle], low, high - 1, middle)
            pending[count, 0], pending[count, 1] = middle + 1, high
            count, high = count + 1, middle
    return KdTree(points, nodes, axes)


@inlined
def _select(points: Floats, nodes: Ints, axis: int, first: int, last: int, middle: int) -> None:
    """Hoare's selection: put the median along `axis` at `middle`, with the lesser rows before it."""
    while first < last:
        pivot, left, right = points[middle, axis], first, last
        while left <= right:
            while points[left, axis] < pivot:
                left += 1
            while points[right, axis] > pivot:
                right -= 1
            if left <= right:
                nodes[left], nodes[right] = nodes[right], nodes[left]
                for c in range(3):
                    points[left, c], points[right, c] = points[right, c], points[left, c]
                left, right = left + 1, right - 1
        first, last = left if right < middle else first, right if middle < left else last


@inlined
def nearest(tree: KdTree, place: Vector, found: Ints, gaps: Floats, pending: Floats) -> None:
    """Fill `found` with the nodes of `tree` nearest to `place`, in order, and `gaps` with squared distances.

    `pending` is scratch space of shape (64, 3).

    >>> found, gaps = np.zeros(1, int), np.zeros(1)
    >>> nearest(build_tree(np.eye(3)), (0, 3, 0), found, gaps, np.empty((64, 3))); found, gaps
    (array([1]), array([4.]))
    """
    points, nodes, axes = tree
    last = len(found) - 1
    for rank in range(last + 1):
        gaps[rank] = np.inf
    pending[0, 0], pending[0, 1], pending[0, 2], count = 0, len(nodes), 0, 1
    while count:
        count -= 1
        low, high, reach = int(pending[count, 0]), int(pending[count, 1]), pending[count, 2]
        if reach >= gaps[last]:
            continue
        if high - low > _LEAF:
            middle = (low + high) // 2
            axis = axes[middle]
            across = place[axis] - points[middle, axis]
            before, after = (count, count + 1) if across > 0 else (count + 1, count)  # the near side on top
            pending[before, 0], pending[before, 1] = low, middle
            pending[after, 0], pending[after, 1] = middle + 1, high
            pending[count, 2], pending[count + 1, 2] = max(reach, across * across), reach
            low, high, count = middle, middle + 1, count + 2
        for index in range(low, high):
            gap = norm_squared(minus(row(points, index), place))
            if gap < gaps[last]:
                rank_in(found, gaps, nodes[index], gap)
