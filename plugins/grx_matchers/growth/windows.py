"""The search on large graphs: find one window of a in b, then carry the match across, a window at a time.

Each window holds some matched nodes, which anchor it, and some new ones. Time and memory are linear.
"""

from typing import NamedTuple

import numpy as np

from grx.jit import inner, kernel, leaf
from grx.values.arrays import Ints
from grx_matchers.growth.beam import Beam, Findings, enter_rivals, grow, new_findings, route
from grx_matchers.growth.cloud import Cloud
from grx_matchers.growth.model import MATERIALS, Patch, Problem, pose
from grx_matchers.rivals import Rivals, new_rivals
from grx_matchers.growth.search import Effort, Outcome
from grx_matchers.growth.seeds import choose_base, choose_origins, choose_seeds
from grx_matchers.traits import Traits
from grx_matchers.growth.tree import nearest
from grx_matchers.shapes import FREE, Freedom, Mesh, align, moved
from grx_matchers.vectors import Vector, minus, row, store

_WINDOW = 44  # nodes of a
_CORE = 32  # the innermost of them, whose partners are kept: those on the rim lack their surroundings
_SLACK = 1.5  # nodes of b for each of a
_SEEDS = 8
_SEED_BEAM, _SPREAD_BEAM = Beam(12, 7.0), Beam(8, 5.0)
_FOUND = 1.05  # the score, for each coordinate of a window, that shows it to be more than chance
_HELD = 0.7  # and the score that keeps a spreading match alive
_TRIES = 2  # windows that may leave a node unmatched before it is given up
_ENOUGH = 0.8  # the matched share of a at which no further start is tried


class Pairing(NamedTuple):
    """The match so far, and scratch space that is as large as the graphs."""

    mapping: Ints
    rivals: Rivals
    owners: Ints  # for each node of b, its node of a, or -1
    tries: Ints
    slots: Ints  # a node's place in the window being cut, or -1


@kernel
def search_windows(a: Cloud, b: Cloud, traits: Traits, freedom: Freedom, effort: Effort) -> Outcome:
    """Match a, which has no more nodes than b. Of matches from several starts, the one with most pairs wins."""
    n, m = len(a.spacing), len(b.spacing)
    everyone = np.arange(n)
    best, most = Outcome(np.full(n, -1), new_rivals(n), -np.inf, False), 0
    for run, origin in enumerate(choose_origins(a, min(2 * effort.starts, n), everyone)):
        pairing = Pairing(
            np.full(n, -1), new_rivals(n), np.full(m, -1), np.zeros(n, np.int64), np.full(m, -1)
        )
        base = choose_base(a, origin, everyone)
        seeds, _ = choose_seeds(a, base, b, traits, freedom, _SEEDS, run % 4 == 0)
        score, material = _plant(a, base, b, seeds, traits, freedom, pairing)
        found = score > _FOUND * min(n, _WINDOW) * a.mesh.dimensions
        if n <= _WINDOW:  # one window is all of a, so the scores can be compared
            if score > best.score:
                best = Outcome(pairing.mapping, pairing.rivals, score, found)
        elif found:
            count = _spread(a, b, traits, freedom, material, pairing)
            if count >= _ENOUGH * n or abs(count - most) < (1 - _ENOUGH) * count / 4:  # or the same one again
                return Outcome(pairing.mapping, pairing.rivals, float(count), True)
            if count > most:
                best, most = Outcome(pairing.mapping, pairing.rivals, float(count), False), count
    return best


@inner
def _plant(
    a: Cloud, base: Ints, b: Cloud, seeds: Ints, traits: Traits, freedom: Freedom, pairing: Pairing
) -> tuple[float, int]:
    """Match the window around the base from each seed, and keep the best. Return its score and its material."""
    left = _cut(a, _around(a, row(a.mesh.points, base[0]), _WINDOW), base, pairing.slots)
    score, material = -np.inf, 0
    for rank in range(len(seeds)):
        seed = seeds[rank]
        nodes = _around(b, row(b.mesh.points, seed[0]), int(_SLACK * len(left.nodes)) + 12)
        right = _cut(b, nodes, seed, pairing.slots)
        problem = pose(left, right, traits, freedom)
        findings = _grow_from(problem, len(base), range(len(MATERIALS)), _SEED_BEAM)
        if findings.best[0] > score + 1:  # of two that tie, as in a grid, the first seed is the better
            score, material = findings.best[0], int(findings.best[1])
            for node in left.nodes:
                if pairing.mapping[node] >= 0:
                    pairing.owners[pairing.mapping[node]], pairing.mapping[node] = -1, -1
            _keep(left, right, findings, len(left.nodes) if len(a.spacing) <= _WINDOW else _CORE, pairing)
    return score, material


@inner
def _spread(a: Cloud, b: Cloud, traits: Traits, freedom: Freedom, material: int, pairing: Pairing) -> int:
    """Carry the match outwards for as long as it holds, and return the number of pairs."""
    mapping, n = pairing.mapping, len(a.spacing)
    queue, queued, head, tail = np.empty((n, 2), np.int64), np.zeros(n, np.int64), 0, 0
    while True:
        if head == tail:  # go on from neighbours in the tree's order, which also cross the gaps between parts
            head = tail = 0
            for rank in range(1, n):
                for side in range(2):
                    focus, via = a.tree.nodes[rank - side], a.tree.nodes[rank - 1 + side]
                    if mapping[via] >= 0 and _is_open(pairing, focus) and not queued[focus]:
                        queue[tail, 0], queue[tail, 1], queued[focus], tail = focus, via, 1, tail + 1
            if not tail:
                break
        focus, via = queue[head % n, 0], queue[head % n, 1]
        head, queued[focus] = head + 1, 0
        if _is_open(pairing, focus):
            material, rim = _advance(a, b, traits, freedom, material, pairing, focus, via)
            for node in rim:
                if _is_open(pairing, node) and not queued[node]:
                    queue[tail % n, 0], queue[tail % n, 1], queued[node], tail = node, focus, 1, tail + 1
    count = 0
    for partner in mapping:
        count += partner >= 0
    return count


@leaf
def _is_open(pairing: Pairing, node: int) -> bool:
    return pairing.mapping[node] < 0 and pairing.tries[node] < _TRIES  # type: ignore[no-any-return]


@inner
def _advance(
    a: Cloud,
    b: Cloud,
    traits: Traits,
    freedom: Freedom,
    material: int,
    pairing: Pairing,
    focus: int,
    via: int,
) -> tuple[int, Ints]:
    """Match the window around `focus`. Return the material that served, and the nodes to go on from."""
    points, dimensions = a.mesh.points, a.mesh.dimensions
    nodes = _around(a, row(points, focus), _WINDOW)
    anchors = _select(nodes, pairing.mapping, True)
    if len(anchors) < _WINDOW // 6:
        anchors = _select(_around(a, row(points, via), _WINDOW), pairing.mapping, True)
    fresh = _select(nodes[:_CORE], pairing.mapping, False)
    for node in fresh:
        pairing.tries[node] += 1
    pairing.tries[focus] += 1
    if len(anchors) <= dimensions:
        return material, nodes[:0]
    partners = anchors.copy()
    for rank, node in enumerate(anchors):
        partners[rank] = pairing.mapping[node]
    rotation = np.eye(3)
    fit = align(a.mesh, anchors, b.mesh, pairing.mapping, FREE, np.empty((3, 3)), rotation)
    place = moved(fit, rotation, row(points, focus))
    free = _select(_around(b, place, int(_SLACK * _WINDOW)), pairing.owners, False)
    left, right = _cut(a, nodes, anchors, pairing.slots), _cut(b, free, partners, pairing.slots)
    problem = pose(left, right, traits, freedom)
    for materials in (range(material, material + 1), range(len(MATERIALS))):
        findings = _grow_from(problem, len(anchors), materials, _SPREAD_BEAM)
        if findings.best[0] > _HELD * len(left.nodes) * dimensions:
            _keep(left, right, findings, len(anchors) + len(fresh), pairing)
            return int(findings.best[1]), nodes[_CORE:]
    return material, nodes[:0]


@inner
def _grow_from(problem: Problem, given: int, materials: range, beam: Beam) -> Findings:
    """Grow a match from the first nodes of both windows, which are partners."""
    findings, seed = new_findings(problem), np.arange(given)
    order = route(problem, seed)
    for material in materials:
        grow(problem, material, order, seed.reshape(1, given), beam, findings)
    return findings


@inner
def _keep(left: Patch, right: Patch, findings: Findings, count: int, pairing: Pairing) -> None:
    """Enter the new pairs of the window's first `count` nodes."""
    for rank, node in enumerate(left.nodes[:count]):
        if pairing.mapping[node] < 0:
            enter_rivals(pairing.rivals, node, findings, rank, right.nodes)
            if findings.mapping[rank] >= 0:
                partner = right.nodes[findings.mapping[rank]]
                pairing.mapping[node], pairing.owners[partner] = partner, node


@inner
def _around(cloud: Cloud, place: Vector, count: int) -> Ints:
    found = np.empty(min(count, len(cloud.spacing)), np.int64)
    nearest(cloud.tree, place, found, np.empty(len(found)), np.empty((64, 3)))
    return found


@inner
def _select(nodes: Ints, partners: Ints, matched: bool) -> Ints:
    chosen, count = nodes.copy(), 0
    for node in nodes:
        chosen[count] = node
        count += (partners[node] >= 0) == matched
    return chosen[:count]


@inner
def _cut(cloud: Cloud, others: Ints, first: Ints, slots: Ints) -> Patch:
    """The patch of the nodes `first` and then of the `others`, moved so that the first is at the origin."""
    whole, nodes, count, links = cloud.mesh, np.empty(len(first) + len(others), np.int64), 0, 0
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
        spacing[slot], offsets[slot + 1] = cloud.spacing[node], links
    for node in nodes[:count]:
        slots[node] = -1
    return Patch(Mesh(points, offsets, neighbours[:links], whole.dimensions), spacing, nodes[:count])
