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
from grx_matchers.growth.patches import around, cut_patch, select
from grx_matchers.growth.poses import posed_seeds
from grx_matchers.growth.search import Effort, Outcome
from grx_matchers.growth.seeds import choose_base, choose_origins, choose_seeds
from grx_matchers.rivals import Rivals, new_rivals
from grx_matchers.shapes import FREE, Freedom, align, moved
from grx_matchers.traits import Traits
from grx_matchers.vectors import row

_WINDOW = 44  # nodes of a
_CORE = 35  # the innermost of them, whose partners are kept: those on the rim lack their surroundings
_CANDIDATES = 62  # nodes of b
_ANCHORS = 10  # the fewest that hold a window
_SEEDS = 8
_QUICK, _CAREFUL = Beam(4, 4.0), Beam(12, 7.0)
# Scores for each node of a window. Unrelated windows reach about 1.3.
_HELD, _FOUND, _PLAIN = 1.3, 1.65, 3.0
_LUCK = 130.0  # over the nodes of a window: the few of a small one fit somewhere by chance
_TRIES = 2  # windows that may fail at a node before it is given up
_ENOUGH = 0.8  # the matched share of a at which no further start is tried
_SAME = 0.05  # two starts whose numbers of pairs differ by less than this share have found the same match


class Task(NamedTuple):
    a: Cloud
    b: Cloud
    traits: Traits
    freedom: Freedom
    outwards: Ints  # the nodes of a from its centre outwards, whatever its pose and numbering


class Pairing(NamedTuple):
    """The match so far."""

    mapping: Ints
    rivals: Rivals
    owners: Ints  # for each node of b, its node of a, or -1
    tries: Ints  # at each node of a; _TRIES once it is decided
    slots: Ints  # scratch for `cut_patch`


def search_windows(a: Cloud, b: Cloud, traits: Traits, freedom: Freedom, effort: Effort) -> Outcome:
    """Match a, which has no more nodes than b. Of matches from several starts, the largest wins."""
    n, m = len(a.spacing), len(b.spacing)
    task = Task(a, b, traits, freedom, np.argsort(np.vecdot(a.mesh.points, a.mesh.points)))
    small = n <= _WINDOW  # one window is all of it, so even a doubtful match is worth giving
    best, most = Outcome(np.full(n, -1), new_rivals(n), -np.inf, False), 0
    origins = _origins(a, min(2 * effort.starts, n))
    for run in range(len(origins)):
        left, right, findings = _plant(task, origins, run)
        score = float(findings.best[0])
        found = score > _FOUND * len(left.nodes) + _LUCK / len(left.nodes)
        if not (found or small):
            continue
        pairing = Pairing(
            np.full(n, -1), new_rivals(n), np.full(m, -1), np.zeros(n, np.int64), np.full(m, -1)
        )
        _spread(task, left, right, findings, pairing)
        pairs = int((pairing.mapping >= 0).sum())
        outcome = Outcome(pairing.mapping, pairing.rivals, score * (1 if small else pairs / _WINDOW), False)
        done = found and (pairs >= _ENOUGH * n or (not small and abs(pairs - most) < _SAME * pairs))
        if outcome.score > best.score if small else pairs > most:
            best, most = outcome, pairs
        if done:
            return best._replace(converged=True)
    return best


@kernel
def _origins(a: Cloud, count: int) -> Ints:
    return choose_origins(a, count, np.arange(len(a.spacing)))


@kernel
def _plant(task: Task, origins: Ints, run: int) -> tuple[Patch, Patch, Findings]:
    """Match the window around an origin from each of its seeds in turn, and return the best."""
    a, b, traits, freedom, everyone = task
    base, slots = choose_base(a, origins[run], everyone), np.full(len(b.spacing), -1)
    seeds = posed_seeds(a, base, origins, b, freedom)
    if run % 2 or not len(seeds):
        seeds = choose_seeds(a, base, b, traits, freedom, _SEEDS, run % 4 < 2)
    left = cut_patch(a, base, around(a, row(a.mesh.points, base[0]), _WINDOW), slots)
    record = -np.inf
    for rank in range(len(seeds)):
        right = cut_patch(
            b, seeds[rank], around(b, row(b.mesh.points, seeds[rank, 0]), _CANDIDATES + 16), slots
        )
        findings = _grow_from(pose(left, right, traits, freedom), len(base), 0, len(MATERIALS), _CAREFUL)
        if findings.best[0] > record:
            best, record = (left, right, findings), findings.best[0]
        if findings.best[0] > _PLAIN * len(left.nodes):
            break
    return best


@kernel
def _spread(task: Task, left: Patch, right: Patch, findings: Findings, pairing: Pairing) -> None:
    """Keep a window's match, and carry it outwards for as long as it holds.

    The queue holds each open node at most once, and `vias` a matched place near it.
    """
    n, material = len(pairing.mapping), int(findings.best[1])
    _keep(left, right, findings, n if n <= _WINDOW else _CORE, pairing)
    queue, vias, head, tail = np.empty(n, np.int64), np.full(n, -1), 0, 0
    while True:
        if head == tail:
            head, tail = 0, _refill(task, pairing, queue, vias)
            if not tail:
                break
        focus = queue[head % n]
        via, vias[focus], head = vias[focus], -1, head + 1
        if pairing.tries[focus] < _TRIES:
            pairing.tries[focus] += 1
            material, rim = _advance(task, material, pairing, focus, via)
            for node in rim:
                if pairing.tries[node] < _TRIES and vias[node] < 0:
                    queue[tail % n], vias[node], tail = node, focus, tail + 1


@leaf
def _refill(task: Task, pairing: Pairing, queue: Ints, vias: Ints) -> int:
    """Queue the open nodes beside matched ones or, failing those, the ones next to them in the tree's order.

    The latter reach across the gaps between the parts of a graph.
    """
    count, nodes = 0, task.a.tree.nodes
    for node in task.outwards:
        for via in task.a.companions[node]:
            if pairing.tries[node] < _TRIES and pairing.mapping[via] >= 0 and vias[node] < 0:
                queue[count], vias[node], count = node, via, count + 1
    for rank in range(1, 0 if count else len(nodes)):
        for node, via in ((nodes[rank], nodes[rank - 1]), (nodes[rank - 1], nodes[rank])):
            if pairing.tries[node] < _TRIES and pairing.mapping[via] >= 0 and vias[node] < 0:
                queue[count], vias[node], count = node, via, count + 1
    return count


@inner
def _advance(task: Task, material: int, pairing: Pairing, focus: int, via: int) -> tuple[int, Ints]:
    """Match the window around `focus`. Return the material that served, and the nodes to go on from."""
    a, b, traits, freedom, _ = task
    nodes = around(a, row(a.mesh.points, focus), _WINDOW)
    anchors, fresh = select(nodes, pairing.mapping, True), select(nodes[:_CORE], pairing.mapping, False)
    if len(anchors) < _ANCHORS:
        anchors = select(around(a, row(a.mesh.points, via), _WINDOW), pairing.mapping, True)
    if len(anchors) <= a.mesh.dimensions:
        return material, nodes[:0]
    partners, rotation = anchors.copy(), np.eye(3)
    for rank, node in enumerate(anchors):
        partners[rank] = pairing.mapping[node]
    fit = align(a.mesh, anchors, b.mesh, pairing.mapping, FREE, np.empty((3, 3)), rotation)
    free = select(
        around(b, moved(fit, rotation, row(a.mesh.points, focus)), _CANDIDATES), pairing.owners, False
    )
    left, right = cut_patch(a, anchors, nodes, pairing.slots), cut_patch(b, partners, free, pairing.slots)
    problem = pose(left, right, traits, freedom)
    findings = _grow_from(problem, len(anchors), material, material + 1, _QUICK)
    if findings.best[0] < _PLAIN * len(left.nodes):
        findings = _grow_from(problem, len(anchors), 0, len(MATERIALS), _CAREFUL)
    if findings.best[0] < _HELD * len(left.nodes):
        return material, nodes[:0]
    _keep(left, right, findings, len(anchors) + len(fresh), pairing)
    return int(findings.best[1]), nodes[_CORE:]


@inner
def _grow_from(problem: Problem, given: int, first: int, end: int, beam: Beam) -> Findings:
    """Grow a match in a range of materials from the first nodes of both windows, which are partners."""
    findings, seed = new_findings(problem), np.empty((1, given), np.int64)
    for node in range(given):
        seed[0, node] = node
    order = route(problem, seed[0])
    for material in range(first, end):
        grow(problem, material, order, seed, beam, findings)
    return findings


@leaf
def _keep(left: Patch, right: Patch, findings: Findings, count: int, pairing: Pairing) -> None:
    """Decide those of the window's first `count` nodes that have no partner yet."""
    for rank, node in enumerate(left.nodes[:count]):
        if pairing.mapping[node] < 0:
            pairing.tries[node] = _TRIES
            enter_rivals(pairing.rivals, node, findings, rank, right.nodes)
            if findings.mapping[rank] >= 0:
                partner = right.nodes[findings.mapping[rank]]
                pairing.mapping[node], pairing.owners[partner] = partner, node
