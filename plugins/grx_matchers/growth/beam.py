"""Beam search: take the nodes of a in turn, and keep the best few ways to match or skip each."""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from grx.jit import inner, leaf
from grx.values.arrays import Floats, Ints
from grx_matchers.growth.model import Problem, count_score, edge_score
from grx_matchers.growth.partial import Forest, condition, edges_of, evaluate, extend, new_forest, predict
from grx_matchers.growth.tree import rank_in
from grx_matchers.rivals import Rivals
from grx_matchers.vectors import gap_squared, norm_squared

_EDGE_PULL = 4.0  # how much more a node is drawn next by a neighbour than by another node as near
_TEMPERATURE = 1.5  # the model is too sure of itself, so rivals are weighed by softened scores

_MOVE = np.dtype(
    [("score", np.float64), *((name, np.int64) for name in ("state", "partner", "kept", "broken"))]
)
Moves: TypeAlias = NDArray[Any]  # of _MOVE


class Beam(NamedTuple):
    width: int
    depth: float  # how far below the best score a state may fall


class Findings(NamedTuple):
    """What the growths on one problem have found so far."""

    mapping: Ints  # the best match
    best: Floats  # its score and its material
    peaks: Floats  # (n, m + 1): the best score of any match with this pair; the last column is for no partner


@inner
def new_findings(problem: Problem) -> Findings:
    n, m = problem.unary.shape
    return Findings(np.full(n, -1), np.full(2, -np.inf), np.full((n, m + 1), -np.inf))


@inner
def route(problem: Problem, first: Ints) -> Ints:
    """The nodes of a from `first` outwards, each next the one that those before it surround most closely."""
    points, n = problem.a.points, len(problem.a.points)
    order, pull = np.empty(n, np.int64), np.zeros(n)
    for step in range(n):
        node = first[step] if step < len(first) else _largest(pull)
        order[step], pull[node] = node, -np.inf
        for other in range(n):
            strength = _EDGE_PULL if problem.linked[node, other] else 1.0
            pull[other] += strength / (gap_squared(points, node, other) + 1e-18)
    return order


@leaf
def _largest(values: Floats) -> int:
    best = 0
    for index in range(len(values)):
        if values[index] > values[best]:
            best = index
    return best


@inner
def grow(problem: Problem, material: int, order: Ints, seeds: Ints, beam: Beam, findings: Findings) -> float:
    """Grow matches from `seeds`, rows of partners for the first nodes of `order`.

    Return the share of the resulting pairs that the best match had already.
    """
    n, given = len(order), seeds.shape[1]
    grown = beam.width * (n - given)
    forest = new_forest(problem, material, order, seeds.size + grown, given + grown)
    alive, moves = np.zeros(max(len(seeds), beam.width), np.int64), np.empty(beam.width, _MOVE)
    count, gaps = len(seeds), np.empty(len(problem.b.points))
    for slot in range(count):
        for step in range(given):
            partner = seeds[slot, step]
            condition(problem, forest, alive[slot], step)
            edges = edges_of(problem, forest, alive[slot], step, partner)
            alive[slot] = extend(problem, forest, alive[slot], step, partner, edges)
        evaluate(problem, forest, alive[slot])
    for step in range(given, n):
        count = _best_moves(problem, forest, alive[:count], step, beam.depth, moves, gaps)
        for slot in range(count):
            move = moves[slot]
            alive[slot] = move.state
            if move.partner >= 0:
                edges = move.kept, move.broken
                alive[slot] = extend(problem, forest, alive[slot], step, move.partner, edges)
                evaluate(problem, forest, alive[slot])
    shared = _shared_pairs(forest, alive[0], findings.mapping)
    for index in alive[:count]:
        _record(problem, forest, index, findings)
    return shared


@leaf
def _shared_pairs(forest: Forest, index: int, mapping: Ints) -> float:
    count, shared = forest.states[index].count, 0
    while index:
        pair = forest.states[index]
        shared, index = shared + (mapping[pair.node] == pair.partner), pair.parent
    return shared / count  # type: ignore[no-any-return]


@leaf
def _best_moves(
    problem: Problem, forest: Forest, alive: Ints, step: int, depth: float, moves: Moves, gaps: Floats
) -> int:
    """Fill `moves`, best first, with ways for the states to match or skip this step's node; count them."""
    node, half_dimensions, axes = forest.order[step], problem.a.dimensions / 2, problem.axes
    most_unary = problem.unary[node, _largest(problem.unary[node])]
    count, cut = 0, -np.inf
    for index in alive:
        condition(problem, forest, index, step)
        state = forest.states[index]
        score = state.score + count_score(problem.count_sums, state.count, step + 1 - state.count)
        if score > cut or not count:
            count, cut = _offer(moves, count, depth, score, index, -1, (0, 0))

        # A Student density around the predicted place. Even with every edge kept, its reach is bounded.
        (x, y, z), spread = predict(state)
        tail = state.shape + half_dimensions
        base = state.score + count_score(problem.count_sums, state.count + 1, step - state.count)
        base -= edge_score(problem.edge_sums, state.kept, state.broken)
        base -= half_dimensions * math.log(math.pi * spread / state.shape)
        hope = base + edge_score(problem.edge_sums, state.kept + state.links, state.broken)
        reach = spread * (math.exp((hope + most_unary - cut) / tail) - 1)
        for partner in range(len(gaps)):
            gaps[partner] = norm_squared((axes[0, partner] - x, axes[1, partner] - y, axes[2, partner] - z))
        for partner in range(len(gaps)):
            if gaps[partner] < reach and forest.owners[partner, 0] != index:
                fit = problem.unary[node, partner] - tail * math.log(1 + gaps[partner] / spread)
                if hope + fit > cut:
                    edges = edges_of(problem, forest, index, step, partner)
                    score = base + fit + edge_score(problem.edge_sums, edges[0], edges[1])
                    if score > cut:
                        count, cut = _offer(moves, count, depth, score, index, partner, edges)
    while moves[count - 1].score < cut:
        count -= 1
    return count


@leaf
def _offer(
    moves: Moves, count: int, depth: float, score: float, state: int, partner: int, edges: tuple[int, int]
) -> tuple[int, float]:
    """Rank a move among the first `count`. Return their new number, and the score that the next must beat."""
    rank = min(count, len(moves) - 1)
    count = rank + 1
    while rank and moves[rank - 1].score < score:
        moves[rank] = moves[rank - 1]
        rank -= 1
    move = moves[rank]
    move.score, move.state, move.partner = score, state, partner
    move.kept, move.broken = edges
    return count, max(moves[0].score - depth, moves[-1].score if count == len(moves) else -np.inf)


@leaf
def _record(problem: Problem, forest: Forest, index: int, findings: Findings) -> None:
    """Enter a finished match in the findings."""
    n, state = len(forest.order), forest.states[index]
    score = state.score + count_score(problem.count_sums, state.count, n - state.count)
    score -= problem.count_sums[1, n]
    leads = score > findings.best[0]
    if leads:
        findings.best[0], findings.best[1] = score, forest.material
    for step in range(n - 1, -1, -1):
        node, partner, pair = forest.order[step], -1, forest.states[index]
        if index and pair.node == node:
            partner, index = pair.partner, pair.parent
        findings.peaks[node, partner] = max(findings.peaks[node, partner], score)
        if leads:
            findings.mapping[node] = partner


@leaf
def enter_rivals(rivals: Rivals, node: int, findings: Findings, index: int, names: Ints) -> None:
    """Weigh the partners that some good match gave to the problem's node `index`. `names` numbers them."""
    partners, weights, total = rivals.partners[node], rivals.weights[node], 0.0
    for rank in range(len(partners)):
        partners[rank], weights[rank] = -1, 0.0
    for partner, score in enumerate(findings.peaks[index]):
        if score > -np.inf:
            weight = math.exp((score - findings.best[0]) / _TEMPERATURE)
            total += weight
            if partner < len(names) and -weight < weights[-1]:
                rank_in(partners, weights, names[partner], -weight)
    for rank in range(len(partners)):
        weights[rank] = abs(weights[rank]) / total
