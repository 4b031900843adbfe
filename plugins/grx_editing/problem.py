"""Two graphs as a quadratic assignment problem: what each pair of nodes and each pair of links gains.

A *link* joins two different nodes, and stands for their edge or their two opposite edges. Link e has the arcs
2e and 2e + 1, one each way, so the reverse of arc a is a ^ 1. A loop counts with its node.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from grx.values import Floats, Ints
from grx_editing.parts import Parts, difference
from grx_geometry import inlined, inner, kernel

Indices: TypeAlias = NDArray[np.uint32]  # unsigned, so that indexing needs no test for negative numbers


class Prices(NamedTuple):
    """What pairing two equal parts saves, and what a change of word takes from that."""

    node: float
    node_change: float
    edge: float
    edge_change: float


class Arcs(NamedTuple):
    """Node u leaves by the arcs `leaving[starts[u] : starts[u + 1]]`."""

    starts: Indices
    leaving: Indices
    heads: Indices
    kinds: Indices  # each arc's row or column in the table of gains; a link's two share one if they are alike


class Problem(NamedTuple):
    """The graph a has no more nodes than b."""

    nodes: Floats  # (n, m)
    links: Floats  # (kinds of a, kinds of b); never negative, as an edge can be deleted and inserted instead
    a: Arcs
    b: Arcs


def problem_of(a: Parts, b: Parts, prices: Prices) -> tuple[Problem, bool]:
    """The problem, and whether all its gains are whole numbers."""
    nodes, links, ours, theirs, whole = _tabulated(a, b, prices)
    return Problem(nodes, links, Arcs(*ours), Arcs(*theirs)), whole


def kinds(parts: Parts) -> int:
    """At most how many kinds of arc there are."""
    return len(parts.edges) * (2 if parts.directed or _has_inverses(parts) else 1)


@inlined
def degree(arcs: Arcs, node: int) -> int:
    return int(np.int64(arcs.starts[node + 1]) - arcs.starts[node])


@inlined
def _has_inverses(parts: Parts) -> bool:
    return len(parts.words) > parts.size + len(parts.edges)


@kernel
def _tabulated(
    a: Parts, b: Parts, prices: Prices
) -> tuple[Floats, Floats, tuple[Indices, ...], tuple[Indices, ...], bool]:
    (ours, carried_a, loops_a), (theirs, carried_b, loops_b) = _arcs(a), _arcs(b)
    nodes, whole = np.empty((a.size, b.size)), True
    for i in range(a.size):
        for k in range(b.size):
            gain = prices.node - difference(a, i, b, k, prices.node_change)
            if loops_a[i] >= 0:
                gain += _edge_gain(a, loops_a[i], b, loops_b[k], prices)
            nodes[i, k], whole = gain, whole and gain == np.floor(gain)
    step_a, step_b = (
        (1 if a.directed or _has_inverses(a) else 2),
        (1 if b.directed or _has_inverses(b) else 2),
    )
    links = np.empty((len(carried_a) // step_a, len(carried_b) // step_b))
    for row in range(links.shape[0]):
        for column in range(links.shape[1]):
            gain = 0.0
            for way in range(2 if a.directed or b.directed else 1):
                x, y = carried_a[(row * step_a) ^ way], carried_b[(column * step_b) ^ way]
                gain += _edge_gain(a, x, b, y, prices)
            links[row, column], whole = gain, whole and gain == np.floor(gain)
    return nodes, links, ours, theirs, whole


@inlined
def _edge_gain(a: Parts, x: int, b: Parts, y: int, prices: Prices) -> float:
    return max(prices.edge - difference(a, x, b, y, prices.edge_change), 0.0) if x >= 0 and y >= 0 else 0.0


@inner
def _arcs(parts: Parts) -> tuple[tuple[Indices, ...], Ints, Ints]:
    """The fields of `Arcs`, the part that leads along each arc, and each node's loop; -1 for none."""
    size, edges = parts.size, parts.edges
    heads, carried, loops = (
        np.empty(2 * len(edges), np.uint32),
        np.full(2 * len(edges), -1),
        np.full(size, -1),
    )
    latest, earlier, count = np.full(size, -1), np.full(2 * len(edges), -1), 0  # each node's arcs, chained
    for edge in range(len(edges)):
        u, v, part = edges[edge, 0], edges[edge, 1], size + edge
        arc = latest[u] if parts.directed else -1
        while arc >= 0 and heads[arc] != v:
            arc = earlier[arc]
        if u == v:
            loops[u] = part
        elif arc >= 0:
            carried[arc] = part
        else:
            heads[count], heads[count + 1], carried[count] = v, u, part
            if not parts.directed:
                carried[count + 1] = part + len(edges) * _has_inverses(parts)
            earlier[count], earlier[count + 1], latest[u], latest[v] = latest[u], latest[v], count, count + 1
            count += 2
    starts, leaving, kind = (
        np.empty(size + 1, np.uint32),
        np.empty(count, np.uint32),
        np.empty(count, np.uint32),
    )
    starts[0] = filled = 0
    for u in range(size):
        arc = latest[u]
        while arc >= 0:
            leaving[filled], kind[arc] = arc, arc if parts.directed or _has_inverses(parts) else arc // 2
            arc, filled = earlier[arc], filled + 1
        starts[u + 1] = filled
    return (starts, leaving, heads[:count], kind), carried[:count], loops


@inner
def gain_of(problem: Problem, mapping: Ints) -> float:
    """What the `mapping` gains. Nodes with a negative entry have no partner."""
    nodes, links, a, b = problem
    total = 0.0
    for i in range(len(mapping)):
        k = mapping[i]
        if k >= 0:
            total += nodes[i, k]
            for s in range(a.starts[i], a.starts[i + 1]):
                arc = a.leaving[s]
                if not arc & 1:
                    for t in range(b.starts[k], b.starts[k + 1]):
                        if b.heads[b.leaving[t]] == mapping[a.heads[arc]]:
                            total += links[a.kinds[arc], b.kinds[b.leaving[t]]]
    return total
