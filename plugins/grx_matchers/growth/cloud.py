"""The work that is done once a graph: each node's surroundings."""

import math
from typing import NamedTuple

import numpy as np

from grx.jit import kernel, leaf
from grx.values.arrays import Floats, Ints
from grx_matchers.growth.tree import Tree, build_tree, nearest, rank_in
from grx_matchers.shapes import Mesh
from grx_matchers.vectors import gap_squared, row

_EDGE_PULL = 6.0  # an edge divides the squared distance between its ends by this
_COINCIDENT = 1e-9


class Cloud(NamedTuple):
    mesh: Mesh
    tree: Tree
    companions: Ints  # (n, up to 3 a dimension): the closest other nodes, closest first, with edges pulling
    spacing: Floats  # the side of the square or cube that each node has to itself


def survey(mesh: Mesh) -> Cloud:
    """The cloud of a mesh with at least one node."""
    return Cloud(mesh, *_surroundings(mesh))


@kernel
def _surroundings(mesh: Mesh) -> tuple[Tree, Ints, Floats]:
    points, offsets, neighbours, dimensions = mesh
    size, tree = len(points), build_tree(points)
    count = min(3 * dimensions, size - 1)
    companions, spacing, ranked = np.empty((size, count), np.int64), np.empty(size), np.empty(count)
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
                rank_in(companions[u], ranked, v, gap)
        for rank in range(count + 1):
            spacing[u] += math.sqrt(gaps[rank]) / expected
            if listed_for[found[rank]] != u and gaps[rank] < ranked[-1]:
                rank_in(companions[u], ranked, found[rank], gaps[rank])
    _spread_coincident(spacing)
    return tree, companions, spacing


@leaf
def _spread_coincident(spacing: Floats) -> None:
    """Give the nodes in a heap of coincident ones the least spacing that any other node has."""
    least = 1.0
    for value in spacing:
        if value > _COINCIDENT:
            least = min(least, value)
    for node in range(len(spacing)):
        spacing[node] = max(spacing[node], least)
