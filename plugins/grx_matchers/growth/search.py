"""The search on graphs that are taken whole.

First a glance from the pose of the whole and some from local seeds, then wide starts until enough of them
agree, then a polish.
"""

from typing import NamedTuple

import numpy as np

from grx.jit import inner, kernel, leaf
from grx.values.arrays import Ints
from grx_matchers.growth.beam import Beam, Findings, enter_rivals, grow, new_findings, route
from grx_matchers.growth.cloud import Cloud
from grx_matchers.growth.model import MATERIALS, SMOOTH, STIFF, SUPPLE, Patch, Problem, pose
from grx_matchers.growth.poses import posed_seeds
from grx_matchers.growth.seeds import choose_base, choose_origins, choose_seeds
from grx_matchers.rivals import Rivals, new_rivals
from grx_matchers.shapes import Freedom
from grx_matchers.traits import Traits

_GLANCES = 8
_GLANCE = Beam(6, 5.0)
_DEPTH, _POLISH_DEPTH = 8.0, 7.0
_SAME = 0.7  # the share of its pairs that a growth has in common with the best match, if they agree
# Scores for each coordinate of a, past a margin. A strong match needs few votes. One that leaves no node of a
# over needs no second vote if it is plain, and no polish if it is flawless.
_STRONG, _PLAIN, _FLAWLESS, _MARGIN = 1.1, 1.75, 2.05, 11.0


class Effort(NamedTuple):
    starts: int
    width: int


class Outcome(NamedTuple):
    mapping: Ints
    rivals: Rivals
    score: float
    converged: bool


@kernel
def search(a: Cloud, b: Cloud, traits: Traits, freedom: Freedom, effort: Effort) -> Outcome:
    """Match a, which has no more nodes than b."""
    n, dimensions = len(a.spacing), a.mesh.dimensions
    everyone, partners = np.arange(n), np.arange(len(b.spacing))
    problem = pose(Patch(a.mesh, a.spacing, everyone), Patch(b.mesh, b.spacing, partners), traits, freedom)
    findings, origins = new_findings(problem), choose_origins(a, min(effort.starts, n), everyone)
    glances = min(_GLANCES, len(origins))
    # In space a seed is more often missed, so that a nearly symmetric image of the truth gathers the votes.
    quorum = 1 if dimensions == 2 else 6
    votes, strength, settled, plain = 0, 0.0, False, False
    for run in range(-1, glances + len(origins)):
        rank, material, beam, count = _plan(max(run, 0), glances, effort)
        base, record = choose_base(a, origins[rank], everyone), findings.best[0]
        if run < 0:
            seeds = posed_seeds(a, base, origins, b, freedom)
        else:
            seeds = choose_seeds(a, base, b, traits, freedom, count, run == 0)
        if not len(seeds):
            continue
        if grow(problem, material, route(problem, base), seeds, beam, findings) > _SAME:
            votes += 1
        elif findings.best[0] > record:
            votes = 1
        strength = (findings.best[0] - _MARGIN) / (n * dimensions)
        if run == glances - 1 and not (strength > _STRONG and votes > quorum):
            votes = 0  # narrow beams make the same mistakes
        plain = strength > _PLAIN and votes >= quorum and _is_complete(findings.mapping)
        settled = plain or (run >= glances - 1 and votes >= quorum + (1 if strength > _STRONG else 3))
        if settled:
            break
    for run in range(0 if plain and strength > _FLAWLESS else len(MATERIALS) + 1):
        again = run == len(MATERIALS)  # each material once, then the best one from another side
        order, seeds = _own_seed(problem, a, findings, 1 + again)
        material = int(findings.best[1]) if again else run
        grow(problem, material, order, seeds, Beam(effort.width // 3 + 1, _POLISH_DEPTH), findings)
    rivals = new_rivals(n)
    for node in range(n):
        enter_rivals(rivals, node, findings, node, partners)
    return Outcome(findings.mapping, rivals, findings.best[0], settled or len(origins) == n)


@leaf
def _plan(run: int, glances: int, effort: Effort) -> tuple[int, int, Beam, int]:
    """Which origin a run starts from, its material, its beam and its number of seeds."""
    if run < glances:
        return run, (SMOOTH, SMOOTH, STIFF, SUPPLE)[run % 4], _GLANCE, _GLANCE.width
    rank = run - glances
    return rank, (SUPPLE, STIFF, SUPPLE)[rank % 3], Beam(effort.width, _DEPTH), 2 * effort.width


@leaf
def _is_complete(mapping: Ints) -> bool:
    complete = True
    for partner in mapping:
        complete &= partner >= 0
    return complete


@inner
def _own_seed(problem: Problem, a: Cloud, findings: Findings, rank: int) -> tuple[Ints, Ints]:
    """A route and a seed from which to grow the best match again."""
    base = choose_base(a, choose_origins(a, rank, findings.mapping)[-1], findings.mapping)
    seed = np.empty((1, len(base)), np.int64)
    for step, node in enumerate(base):
        seed[0, step] = findings.mapping[node]
    return route(problem, base), seed
