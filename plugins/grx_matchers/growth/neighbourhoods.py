"""The work that is done once a graph: each node's surroundings."""

import math
from typing import NamedTuple

import numpy as np

from grx.values import Floats, Ints
from grx_geometry import KdTree, build_tree, inlined, kernel, nearest, rank_in
from grx_geometry.vectors import gap_squared, row
from grx_matchers.shapes import Mesh

_EDGE_PULL = 6.0  # an edge divides the squared distance between its ends by this
_COINCIDENT = 1e-9


class Neighbourhoods(NamedTuple):
    mesh: Mesh
    tree: KdTree
    nearby: Ints  # (n, up to 3 a dimension): the closest other nodes, closest first, with edges pulling
    spacing: Floats  # the side of the square or cube that each node has to itself


def neighbourhoods(mesh: Mesh) -> Neighbourhoods:
    """Those of a mesh with at least one node."""
    tree, nearby, spacing = _neighbourhoods(mesh)
    return Neighbourhoods(mesh, KdTree(*tree), nearby, spacing)


@kernel
def _neighbourhoods(mesh: Mesh) -> tuple[tuple[Floats, Ints, Ints], Ints, Floats]:
    points, offsets, neighbours, dimensions = mesh
    size, tree = len(points), build_tree(points)
    count = min(3 * dimensions, size - 1)
    nearby, spacing, ranked = np.empty((size, count), np.int64), np.empty(size), np.empty(count)
    found, gaps, pending = np.empty(count + 1, np.int64), np.empty(count + 1), np.empty((64, 3))
    listed_for = np.full(size, -1)
    expected = 1e-100
    for rank in range(1, count + 1):  # among random points, the r-th nearest is about r - 1/4 cells away
        expected += ((rank - 0.25) / (math.pi * (dimensions + 1) / 3)) ** (1 / dimensions)
    for u in tree.nodes:
        nearest(tree, row(points, u), found, gaps, pending)
        spacing[u], listed_for[u] = 0.0, u
        ranked.fill(np.inf)
        for v in neighbours[offsets[u] : offsets[u + 1]]:
            listed_for[v], gap = u, gap_squared(points, u, v) / _EDGE_PULL
            if gap < ranked[-1]:
                rank_in(nearby[u], ranked, v, gap)
        for rank in range(count + 1):
            spacing[u] += math.sqrt(gaps[rank]) / expected
            if listed_for[found[rank]] != u and gaps[rank] < ranked[-1]:
                rank_in(nearby[u], ranked, found[rank], gaps[rank])
    _spread_coincident(spacing)
    return (tree.points, tree.nodes, tree.axes), nearby, spacing


@inlined
def _spread_coincident(spacing: Floats) -> None:
    """Give the nodes in a heap of coincident ones the least spacing that any other node has."""
    least = 1.0
    for value in spacing:
        if value > _COINCIDENT:
            least = min(least, value)
    for node in range(len(spacing)):
        spacing[node] = max(spacing[node], least)
