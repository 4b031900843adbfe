"""The search on graphs that are taken whole. It stops at the first stage after which the match is settled.

1. Global pose: one narrow search from the seeds that lay the whole of a on the whole of b.
2. Narrow searches from local seeds at several places.
3. Wide searches from local seeds, until enough of them agree.

Then the best match is refined: it is grown again from its own pairs, under each deformation prior.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar, cast

import numpy as np
from numba import njit

from grx.values import Floats, Ints
from grx_geometry import inner, kernel
from grx_matchers.growth.beam import Beam, Results, enter_posteriors, grow, growth_order, new_results
from grx_matchers.growth.model import FLEXIBLE, PRIORS, RIGID, SMOOTH, Patch, Problem, new_problem
from grx_matchers.growth.neighbourhoods import Neighbourhoods
from grx_matchers.growth.poses import global_seeds
from grx_matchers.growth.seeds import choose_base, choose_origins, local_seeds
from grx_matchers.posteriors import Posteriors, new_posteriors
from grx_matchers.shapes import Freedom
from grx_matchers.traits import Traits

F = TypeVar("F")

_NARROW_SEARCHES = 8
_NARROW = Beam(6, 5.0)
_WIDE_DEPTH, _REFINING_DEPTH = 8.0, 7.0
_SAME = 0.7  # the share of its pairs that a growth has in common with the best match, if they agree
# The strength of a match is its score less _MARGIN, divided by the number of coordinates of a.
_MARGIN = 11.0
_STRONG = 1.1  # needs one vote past the quorum, where a weaker match needs three
_CLEAR = 1.75  # needs only the quorum, if it leaves no node of a over
_FLAWLESS = 2.05  # and then needs no refinement either

# Compiled within its caller. As an `inner` function, each stage would optimise the whole beam search again.
_stage = cast(Callable[[F], F], njit(inline="always"))


class Effort(NamedTuple):
    starts: int
    width: int


class Outcome(NamedTuple):
    mapping: Ints
    posteriors: Posteriors
    score: float
    converged: bool


class _Search(NamedTuple):
    a: Neighbourhoods
    b: Neighbourhoods
    traits: Traits
    problem: Problem
    origins: Ints  # the nodes of a at which growths start
    results: Results


def search(a: Neighbourhoods, b: Neighbourhoods, traits: Traits, freedom: Freedom, effort: Effort) -> Outcome:
    """Match a, which has no more nodes than b."""
    mapping, partners, weights, score, converged = _search(a, b, traits, freedom, effort)
    return Outcome(mapping, Posteriors(partners, weights), score, converged)


@kernel
def _search(
    a: Neighbourhoods, b: Neighbourhoods, traits: Traits, freedom: Freedom, effort: Effort
) -> tuple[Ints, Ints, Floats, float, bool]:
    n = len(a.spacing)
    nodes, partners = np.arange(n), np.arange(len(b.spacing))
    problem = new_problem(
        Patch(a.mesh, a.spacing, nodes), Patch(b.mesh, b.spacing, partners), traits, freedom
    )
    origins, results = choose_origins(a, min(effort.starts, n), nodes), new_results(problem)
    task = _Search(a, b, traits, problem, origins, results)

    votes = _from_global_pose(task, nodes)
    votes, settled = _narrow_searches(task, nodes, votes)
    if not settled:
        votes, settled = _wide_searches(task, nodes, votes, effort.width)
    if not (_is_clear(task, votes) and _strength(task) > _FLAWLESS):
        _refine(task, Beam(effort.width // 3 + 1, _REFINING_DEPTH))

    posteriors = new_posteriors(n)
    for node in range(n):
        enter_posteriors(posteriors, node, results, node, partners)
    converged = settled or len(origins) == n
    return results.mapping, posteriors.partners, posteriors.weights, results.best[0], converged


@_stage
def _from_global_pose(task: _Search, nodes: Ints) -> int:
    """Returns the votes for the best match, as the other stages do."""
    base = choose_base(task.a, task.origins[0], nodes)
    seeds = global_seeds(task.a, base, task.origins, task.b, task.problem.freedom)
    return _vote(task, base, seeds, SMOOTH, _NARROW, 0)


@_stage
def _narrow_searches(task: _Search, nodes: Ints, votes: int) -> tuple[int, bool]:
    """Narrow beams make the same mistakes, so their votes are kept only for a strong match."""
    count = min(_NARROW_SEARCHES, len(task.origins))
    for rank in range(count):
        if _is_clear(task, votes):
            return votes, True
        base = choose_base(task.a, task.origins[rank], nodes)
        seeds = local_seeds(task.a, base, task.b, task.traits, task.problem.freedom, _NARROW.width, rank == 0)
        votes = _vote(task, base, seeds, (SMOOTH, SMOOTH, RIGID, FLEXIBLE)[rank % 4], _NARROW, votes)
    settled = _strength(task) > _STRONG and votes > _quorum(task)
    return votes * settled, settled


@_stage
def _wide_searches(task: _Search, nodes: Ints, votes: int, width: int) -> tuple[int, bool]:
    for rank, origin in enumerate(task.origins):
        base = choose_base(task.a, origin, nodes)
        seeds = local_seeds(task.a, base, task.b, task.traits, task.problem.freedom, 2 * width, False)
        votes = _vote(
            task, base, seeds, (FLEXIBLE, RIGID, FLEXIBLE)[rank % 3], Beam(width, _WIDE_DEPTH), votes
        )
        if _is_clear(task, votes) or votes >= _quorum(task) + (1 if _strength(task) > _STRONG else 3):
            return votes, True
    return votes, False


@_stage
def _refine(task: _Search, beam: Beam) -> None:
    """Grow the best match again under each prior, and then under its own prior from another side."""
    mapping = task.results.mapping
    for run in range(len(PRIORS) + 1):
        last = run == len(PRIORS)
        base = choose_base(task.a, choose_origins(task.a, 1 + last, mapping)[-1], mapping)
        seed = np.empty((1, len(base)), np.int64)
        for step, node in enumerate(base):
            seed[0, step] = mapping[node]
        _vote(task, base, seed, int(task.results.best[1]) if last else run, beam, 0)


@inner
def _vote(task: _Search, base: Ints, seeds: Ints, deformation: int, beam: Beam, votes: int) -> int:
    """Grow from the seeds. Agreeing with the best match adds a vote, and beating it starts a new count."""
    if not len(seeds):
        return votes
    record, order = task.results.best[0], growth_order(task.problem, base)
    if grow(task.problem, deformation, order, seeds, beam, task.results) > _SAME:
        return votes + 1
    return 1 if task.results.best[0] > record else votes


@inner
def _quorum(task: _Search) -> int:
    """In space a seed is more often missed, so that a nearly symmetric image of the truth gathers votes."""
    return 1 if task.a.mesh.dimensions == 2 else 6


@inner
def _strength(task: _Search) -> float:
    return float(task.results.best[0] - _MARGIN) / (len(task.a.spacing) * task.a.mesh.dimensions)


@inner
def _is_clear(task: _Search, votes: int) -> bool:
    clear = _strength(task) > _CLEAR and votes >= _quorum(task)
    for partner in task.results.mapping:
        clear &= partner >= 0
    return clear
