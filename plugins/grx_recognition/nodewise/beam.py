"""The error-correcting parse of a drawing against a random graph.

Each input node in turn is either the outcome of one of the variant's nodes or a stray. A beam keeps the
likeliest partial readings. The cost is -log P(drawing), summed over the readings that survive.
"""

import math
from typing import NamedTuple

import numpy as np

from grx.values import Floats, Ints
from grx_geometry import (
    NO_PAIRS,
    Similarity,
    add_pair,
    fit_similarity,
    inlined,
    inner,
    kernel,
    make_room,
    paired_moments,
    transformed,
)
from grx_geometry.vectors import minus, row, scaled, turned, vector

# A variant's table has a row a node: its mean (3 columns), these, a cost for each kind of node, and then, for
# each other node, the cost of no edge to it, the further cost of an edge, and that edge's kind.
SPREAD, PRESENT, ABSENT, KINDS = 3, 4, 5, 6
# The head of a variant: its centre (3 columns), and these.
SIZE, STRAYS, STRAY_EDGES = 3, 4, 5

_WIDTH = 10
_TAILS = 20.0  # degrees of freedom of a node's Student distribution
_OTHER_EDGE = 2.5  # the cost of an edge of the wrong kind
_MOVING = 10.0  # the cost of moving a drawing, where the examples all lay in one place
_TURNS = 12


class Drawings(NamedTuple):
    """Drawing g has the nodes starts[g] to starts[g + 1]."""

    points: Floats  # (nodes, 3)
    kinds: Ints
    links: Ints  # (nodes, most nodes): the kind of the edge to each node of the same drawing, or -1
    starts: Ints


class Bank(NamedTuple):
    """Variant v's table is tables[starts[v] : starts[v + 1]], of sizes[v] rows."""

    tables: Floats
    starts: Ints
    sizes: Ints
    heads: Floats


class Pose(NamedTuple):
    """Where a drawing may lie."""

    dimensions: int
    in_place: bool
    moved: bool
    turned: bool


@kernel
def parse_all(drawings: Drawings, bank: Bank, pose: Pose) -> tuple[Floats, Ints, Floats]:
    """The (drawings, variants) costs and, for each variant, every node's partner and its place once posed."""
    costs = np.empty((len(drawings.starts) - 1, len(bank.sizes)))
    mappings = np.empty((len(bank.sizes), len(drawings.points)), np.int64)
    places = np.empty((len(bank.sizes), len(drawings.points), 3))
    for v, m in enumerate(bank.sizes):
        table = bank.tables[bank.starts[v] : bank.starts[v + 1]]
        rows, head = table.reshape(m, len(table) // max(m, 1)), bank.heads[v]
        for g in range(len(costs)):
            first, last = drawings.starts[g], drawings.starts[g + 1]
            given, kinds, links = (
                drawings.points[first:last],
                drawings.kinds[first:last],
                drawings.links[first:last],
            )
            costs[g, v] = np.inf
            for start in range(-int(pose.in_place), pose.moved * (_TURNS if pose.turned else 1)):
                points, mapping = given.copy(), np.empty(last - first, np.int64)
                cost = 0.0
                if start >= 0:
                    scale = _centre(points, head, 2 * math.pi * start / _TURNS)
                    _beam(points, kinds, links, rows, head, pose.dimensions, mapping)
                    scale *= _refit(points, mapping, rows, pose.turned)
                    freedom = max(pose.dimensions * (len(points) - 1) - 1, 0)
                    cost = _MOVING * pose.in_place - freedom * math.log(scale)  # the Jacobian of the move
                cost += _beam(points, kinds, links, rows, head, pose.dimensions, mapping)
                if not cost >= costs[g, v]:
                    costs[g, v] = cost if cost < 1e300 else 1e300
                    for i in range(len(points)):
                        mappings[v, first + i] = mapping[i]
                        for axis in range(3):
                            places[v, first + i, axis] = points[i, axis]
    return costs, mappings, places


@inner
def _beam(
    points: Floats, kinds: Ints, links: Ints, table: Floats, head: Floats, dimensions: int, mapping: Ints
) -> float:
    n, m = len(points), len(table)
    apart = table.shape[1] - 3 * m
    joined, kind = apart + m, apart + 2 * m
    stray_edge, no_stray_edge = -math.log(head[STRAY_EDGES]), -math.log1p(-head[STRAY_EDGES])
    readings, totals = np.empty((2, _WIDTH, n), np.int64), np.zeros((2, _WIDTH))
    # For each reading and choice, the cost of no edge to any node so far. Edges then need only correct it.
    unjoined = np.zeros((2, _WIDTH, m + 1))
    strays = np.zeros((2, _WIDTH), np.int64)
    moves, neighbours = np.empty(_WIDTH, np.int64), np.empty(n, np.int64)  # a move: parent * (m + 1) + choice
    alone, costs, held = np.empty(m + 1), np.empty(m + 1), 1  # the last choice is to be a stray
    for i in range(n):
        old, new, count, degree = i % 2, 1 - i % 2, 0, 0
        _node_costs(points[i], kinds[i], table, head, dimensions, alone)
        for j in range(i):
            neighbours[degree] = j
            degree += links[i, j] >= 0
        for parent in range(held):
            shared = totals[old, parent] + strays[old, parent] * no_stray_edge
            for a in range(m + 1):
                costs[a] = alone[a] + unjoined[old, parent, a]
            for k in range(degree):
                b, link = readings[old, parent, neighbours[k]], links[i, neighbours[k]]
                if b < 0:
                    shared += stray_edge - no_stray_edge
                    continue
                for a in range(m):
                    costs[a] += table[b, joined + a] + _OTHER_EDGE * (0 <= table[b, kind + a] != link)
                costs[m] += stray_edge - no_stray_edge
            for a in range(m + 1):
                total = shared + costs[a]
                if (a == m and not count) or total < (np.inf if count < _WIDTH else totals[new, count - 1]):
                    moves[make_room(moves, totals[new], count, total)] = parent * (m + 1) + a
                    count = min(count + 1, _WIDTH)
        for k in range(count):
            parent, choice = divmod(moves[k], m + 1)
            for j in range(i):
                readings[new, k, j] = readings[old, parent, j]
            readings[new, k, i] = choice if choice < m else -1
            strays[new, k] = strays[old, parent] + (choice == m)
            for a in range(m + 1):
                unjoined[new, k, a] = unjoined[old, parent, a]
            if choice < m:
                for a in range(m):
                    unjoined[new, k, a] += table[choice, apart + a]
                unjoined[new, k, choice] = np.inf  # it is taken
                unjoined[new, k, m] += no_stray_edge
        held = count
    best, odds = totals[n % 2, 0], 0.0
    for k in range(held):
        odds += math.exp(best - totals[n % 2, k])
    for i in range(n):
        mapping[i] = readings[n % 2, 0, i]
    for a in range(m):
        best += table[a, ABSENT]
    return float(best - math.log(odds) + head[STRAYS])


@inlined
def _node_costs(
    point: Floats, kind: int, table: Floats, head: Floats, dimensions: int, costs: Floats
) -> None:
    """What it costs for a node to be each of the variant's rather than leave that out, or to be a stray."""
    for a in range(len(table)):
        miss = _squared(point, table[a], table[a, SPREAD])
        costs[a] = (
            (_TAILS + dimensions) / 2 * math.log1p(miss / _TAILS) + table[a, PRESENT] + table[a, KINDS + kind]
        )
    choices = table.shape[1] - 3 * len(table) - KINDS if len(table) else 1
    costs[-1] = _squared(point, head, head[SIZE]) / 2 + math.log(choices / head[STRAYS])
    costs[-1] += dimensions * math.log(head[SIZE])


@inlined
def _squared(a: Floats, b: Floats, unit: float) -> float:
    return float(((a[0] - b[0]) / unit) ** 2 + ((a[1] - b[1]) / unit) ** 2 + ((a[2] - b[2]) / unit) ** 2)


@inner
def _centre(points: Floats, head: Floats, turn: float) -> float:
    """Give the points the variant's centre and size. Returns the scale."""
    moments = NO_PAIRS
    for i in range(len(points)):
        moments = add_pair(moments, row(points, i), vector(head))
    squares = moments.xx / len(points)
    scale = head[SIZE] / math.sqrt(squares) if 1e-290 < squares < 1e290 else 1.0
    cos, sin = math.cos(turn), math.sin(turn)
    rotation = (cos, sin, 0.0), (-sin, cos, 0.0), (0.0, 0.0, 1.0)
    shift = minus(vector(head), scaled(scale, turned(moments.mean_x, rotation)))
    _move(points, Similarity(scale, rotation, shift, 0.0))
    return scale


@inner
def _refit(points: Floats, mapping: Ints, table: Floats, rotate: bool) -> float:
    """Lay the matched points on their partners, so that strays no longer bias the pose. Returns the scale."""
    moments = paired_moments(points, np.arange(len(points)), table, mapping)
    if moments.pairs < 3 or not (moments.xx and moments.yy):
        return 1.0
    fit = fit_similarity(moments, 2, rotate, math.sqrt(moments.yy / moments.xx))
    _move(points, fit)
    return fit.scale


@inlined
def _move(points: Floats, similarity: Similarity) -> None:
    for i in range(len(points)):
        points[i, 0], points[i, 1], points[i, 2] = transformed(similarity, row(points, i))
