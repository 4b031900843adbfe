"""The search on large graphs: find one window of a in b, then carry the match across, a window at a time.

Each window holds some matched nodes, which anchor it, and some new ones. Time and memory are linear.
"""

from typing import NamedTuple

import numpy as np

from grx.values import Floats, Ints
from grx_geometry import fit_similarity, inlined, inner, kernel, paired_moments, transformed
from grx_geometry.vectors import row
from grx_matchers.growth.beam import Beam, Results, enter_posteriors, grow, growth_order, new_results
from grx_matchers.growth.model import PRIORS, Patch, Problem, new_problem
from grx_matchers.growth.neighbourhoods import Neighbourhoods
from grx_matchers.growth.patches import around, cut_patch, select
from grx_matchers.growth.poses import global_seeds
from grx_matchers.growth.search import Effort, Outcome
from grx_matchers.growth.seeds import choose_base, choose_origins, local_seeds
from grx_matchers.posteriors import Posteriors, new_posteriors
from grx_matchers.shapes import Freedom
from grx_matchers.traits import Traits

_WINDOW = 44  # nodes of a
_CORE = 35  # the innermost of them, whose partners are kept: those on the rim lack their surroundings
_CANDIDATES = 62  # nodes of b
_ANCHORS = 10  # the fewest that hold a window
_SEEDS = 8
_NARROW, _WIDE = Beam(4, 4.0), Beam(12, 7.0)
# Scores for each node of a window. Unrelated windows reach about 1.3.
_HELD, _FOUND, _CLEAR = 1.3, 1.65, 3.0
_CHANCE_MARGIN = 130.0  # over the nodes of a window: the few of a small one fit somewhere by chance
_TRIES = 2  # windows that may fail at a node before it is given up
_ENOUGH = 0.8  # the matched share of a at which no further start is tried
_SAME = 0.05  # two starts whose numbers of pairs differ by less than this share have found the same match


class Task(NamedTuple):
    a: Neighbourhoods
    b: Neighbourhoods
    traits: Traits
    freedom: Freedom
    outwards: Ints  # the nodes of a from its centre outwards, whatever its new_problem and numbering


class Progress(NamedTuple):
    """The match so far."""

    mapping: Ints
    posteriors: Posteriors
    owners: Ints  # for each node of b, its node of a, or -1
    tries: Ints  # at each node of a; _TRIES once it is decided
    slots: Ints  # scratch for `cut_patch`


def search_windows(
    a: Neighbourhoods, b: Neighbourhoods, traits: Traits, freedom: Freedom, effort: Effort
) -> Outcome:
    """Match a, which has no more nodes than b. Of matches from several starts, the largest wins."""
    n = len(a.spacing)
    task = Task(a, b, traits, freedom, np.argsort(np.vecdot(a.mesh.points, a.mesh.points)))
    small = n <= _WINDOW  # one window is all of it, so even a doubtful match is worth giving
    best, most = Outcome(np.full(n, -1), new_posteriors(n), -np.inf, False), 0
    origins = _origins(a, min(2 * effort.starts, n))
    for run in range(len(origins)):
        mapping, partners, weights, score, found = _start(task, origins, run)
        if not (found or small):
            continue
        pairs, posteriors = int((mapping >= 0).sum()), Posteriors(partners, weights)
        outcome = Outcome(mapping, posteriors, score * (1 if small else pairs / _WINDOW), False)
        done = found and (pairs >= _ENOUGH * n or (not small and abs(pairs - most) < _SAME * pairs))
        if outcome.score > best.score if small else pairs > most:
            best, most = outcome, pairs
        if done:
            return best._replace(converged=True)
    return best


@kernel
def _origins(a: Neighbourhoods, count: int) -> Ints:
    return choose_origins(a, count, np.arange(len(a.spacing)))


@kernel
def _start(task: Task, origins: Ints, run: int) -> tuple[Ints, Ints, Floats, float, bool]:
    """The mapping and posteriors that spread from an origin, its window's score, and whether that is good."""
    left, right, results = _first_window(task, origins, run)
    found = results.best[0] > _FOUND * len(left.nodes) + _CHANCE_MARGIN / len(left.nodes)
    spreads = found or len(task.a.spacing) <= _WINDOW
    n, m = len(task.a.spacing) * spreads, len(task.b.spacing) * spreads
    progress = Progress(
        np.full(n, -1), new_posteriors(n), np.full(m, -1), np.zeros(n, np.int64), np.full(m, -1)
    )
    if spreads:
        _spread(task, left, right, results, progress)
    return progress.mapping, progress.posteriors.partners, progress.posteriors.weights, results.best[0], found


@inner
def _first_window(task: Task, origins: Ints, run: int) -> tuple[Patch, Patch, Results]:
    """Match the window around an origin from each of its seeds in turn, and return the best."""
    a, b, traits, freedom, everyone = task
    base, slots = choose_base(a, origins[run], everyone), np.full(len(b.spacing), -1)
    seeds = global_seeds(a, base, origins, b, freedom)
    if run % 2 or not len(seeds):
        seeds = local_seeds(a, base, b, traits, freedom, _SEEDS, run % 4 < 2)
    left = cut_patch(a, base, around(a, row(a.mesh.points, base[0]), _WINDOW), slots)
    record = -np.inf
    for rank in range(len(seeds)):
        right = cut_patch(
            b, seeds[rank], around(b, row(b.mesh.points, seeds[rank, 0]), _CANDIDATES + 16), slots
        )
        results = _grow_from(new_problem(left, right, traits, freedom), len(base), 0, len(PRIORS), _WIDE)
        if results.best[0] > record:
            best, record = (left, right, results), results.best[0]
        if results.best[0] > _CLEAR * len(left.nodes):
            break
    return best


@inner
def _spread(task: Task, left: Patch, right: Patch, results: Results, progress: Progress) -> None:
    """Keep a window's match, and carry it outwards for as long as it holds.

    The queue holds each open node at most once, and `vias` a matched place near it.
    """
    n, deformation = len(progress.mapping), int(results.best[1])
    _keep(left, right, results, n if n <= _WINDOW else _CORE, progress)
    queue, vias, head, tail = np.empty(n, np.int64), np.full(n, -1), 0, 0
    while True:
        if head == tail:
            head, tail = 0, _refill(task, progress, queue, vias)
            if not tail:
                break
        focus = queue[head % n]
        via, vias[focus], head = vias[focus], -1, head + 1
        if progress.tries[focus] < _TRIES:
            progress.tries[focus] += 1
            deformation, rim = _advance(task, deformation, progress, focus, via)
            for node in rim:
                if progress.tries[node] < _TRIES and vias[node] < 0:
                    queue[tail % n], vias[node], tail = node, focus, tail + 1


@inlined
def _refill(task: Task, progress: Progress, queue: Ints, vias: Ints) -> int:
    """Queue the open nodes beside matched ones or, failing those, the ones next to them in the tree's order.

    The latter reach across the gaps between the parts of a graph.
    """
    count, nodes = 0, task.a.tree.nodes
    for node in task.outwards:
        for via in task.a.nearby[node]:
            if progress.tries[node] < _TRIES and progress.mapping[via] >= 0 and vias[node] < 0:
                queue[count], vias[node], count = node, via, count + 1
    for rank in range(1, 0 if count else len(nodes)):
        for node, via in ((nodes[rank], nodes[rank - 1]), (nodes[rank - 1], nodes[rank])):
            if progress.tries[node] < _TRIES and progress.mapping[via] >= 0 and vias[node] < 0:
                queue[count], vias[node], count = node, via, count + 1
    return count


@inner
def _advance(task: Task, deformation: int, progress: Progress, focus: int, via: int) -> tuple[int, Ints]:
    """Match the window around `focus`. Return the prior that served, and the nodes to go on from."""
    a, b, traits, freedom, _ = task
    nodes = around(a, row(a.mesh.points, focus), _WINDOW)
    anchors, fresh = select(nodes, progress.mapping, True), select(nodes[:_CORE], progress.mapping, False)
    if len(anchors) < _ANCHORS:
        anchors = select(around(a, row(a.mesh.points, via), _WINDOW), progress.mapping, True)
    if len(anchors) <= a.mesh.dimensions:
        return deformation, nodes[:0]
    partners = anchors.copy()
    for rank, node in enumerate(anchors):
        partners[rank] = progress.mapping[node]
    moments = paired_moments(a.mesh.points, anchors, b.mesh.points, progress.mapping)
    fit = fit_similarity(moments, a.mesh.dimensions, True, 0.0)
    free = select(around(b, transformed(fit, row(a.mesh.points, focus)), _CANDIDATES), progress.owners, False)
    left, right = cut_patch(a, anchors, nodes, progress.slots), cut_patch(b, partners, free, progress.slots)
    problem = new_problem(left, right, traits, freedom)
    results = _grow_from(problem, len(anchors), deformation, deformation + 1, _NARROW)
    if results.best[0] < _CLEAR * len(left.nodes):
        results = _grow_from(problem, len(anchors), 0, len(PRIORS), _WIDE)
    if results.best[0] < _HELD * len(left.nodes):
        return deformation, nodes[:0]
    _keep(left, right, results, len(anchors) + len(fresh), progress)
    return int(results.best[1]), nodes[_CORE:]


@inner
def _grow_from(problem: Problem, given: int, first: int, end: int, beam: Beam) -> Results:
    """Grow a match under a range of priors from the first nodes of both windows, which are partners."""
    results, seed = new_results(problem), np.empty((1, given), np.int64)
    for node in range(given):
        seed[0, node] = node
    order = growth_order(problem, seed[0])
    for deformation in range(first, end):
        grow(problem, deformation, order, seed, beam, results)
    return results


@inlined
def _keep(left: Patch, right: Patch, results: Results, count: int, progress: Progress) -> None:
    """Decide those of the window's first `count` nodes that have no partner yet."""
    for rank, node in enumerate(left.nodes[:count]):
        if progress.mapping[node] < 0:
            progress.tries[node] = _TRIES
            enter_posteriors(progress.posteriors, node, results, rank, right.nodes)
            if results.mapping[rank] >= 0:
                partner = right.nodes[results.mapping[rank]]
                progress.mapping[node], progress.owners[partner] = partner, node
