"""Cutting small patches out of a large graph."""

import numpy as np

from grx.values import Ints
from grx_geometry import inner, nearest
from grx_geometry.vectors import Vector, minus, row, store
from grx_matchers.growth.model import Patch
from grx_matchers.growth.neighbourhoods import Neighbourhoods
from grx_matchers.shapes import Mesh


@inner
def around(surroundings: Neighbourhoods, place: Vector, count: int) -> Ints:
    """The nodes nearest to a place, nearest first."""
    found = np.empty(min(count, len(surroundings.spacing)), np.int64)
    nearest(surroundings.tree, place, found, np.empty(len(found)), np.empty((64, 3)))
    return found


@inner
def select(nodes: Ints, partners: Ints, matched: bool) -> Ints:
    """Those of `nodes` that have a partner, or those that have none."""
    chosen, count = np.empty(len(nodes), np.int64), 0
    for node in nodes:
        chosen[count] = node
        count += (partners[node] >= 0) == matched
    return chosen[:count]


@inner
def cut_patch(surroundings: Neighbourhoods, first: Ints, others: Ints, slots: Ints) -> Patch:
    """The nodes `first` and then the `others`, moved so that the very first is at the origin.

    `slots` is scratch space with an entry of -1 for each node of the graph.
    """
    whole, nodes, count, links = surroundings.mesh, np.empty(len(first) + len(others), np.int64), 0, 0
    for group in (first, others):
        for node in group:
            if slots[node] < 0:
                slots[node], nodes[count], count = count, node, count + 1
                links += whole.offsets[node + 1] - whole.offsets[node]
    points, spacing = np.empty((count, 3)), np.empty(count)
    offsets, neighbours, links = np.zeros(count + 1, np.int64), np.empty(links, np.int64), 0
    for slot, node in enumerate(nodes[:count]):
        store(points[slot], minus(row(whole.points, node), row(whole.points, nodes[0])))
        for edge in range(whole.offsets[node], whole.offsets[node + 1]):
            neighbours[links] = slots[whole.neighbours[edge]]
            links += neighbours[links] >= 0
        spacing[slot], offsets[slot + 1] = surroundings.spacing[node], links
    for node in nodes[:count]:
        slots[node] = -1
    return Patch(Mesh(points, offsets, neighbours[:links], whole.dimensions), spacing, nodes[:count])
