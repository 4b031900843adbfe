"""Beam search: take the nodes of a in turn, and keep the best few ways to match or skip each."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grx.values import Floats, Ints
from grx_geometry import inlined, inner, make_room, rank_in
from grx_geometry.vectors import gap_squared, norm_squared
from grx_matchers.growth.model import Problem, count_score, edge_score
from grx_matchers.growth.states import (
    SearchTree,
    condition,
    edges_of,
    evaluate,
    extend,
    new_search_tree,
    predict,
)
from grx_matchers.posteriors import Posteriors

_EDGE_PULL = 4.0  # how much more a node is drawn next by a neighbour than by another node as near
_TEMPERATURE = 1.5  # the model is too sure of itself, so candidates are weighed by softened scores

_MOVE = np.dtype([(name, np.int64) for name in ("state", "partner", "kept", "broken")])


class Moves(NamedTuple):
    """Ways to extend a state by one node, the best first."""

    records: NDArray[Any]  # of _MOVE
    costs: Floats  # their scores, negated


class Beam(NamedTuple):
    width: int
    depth: float  # how far below the best score a state may fall


class Results(NamedTuple):
    """What the growths on one problem have found so far."""

    mapping: Ints  # the best match
    best: Floats  # its score and its deformation
    max_marginals: (
        Floats  # (n, m + 1): the best score of any match with this pair; the last column is for no partner
    )


@inner
def new_results(problem: Problem) -> Results:
    n, m = problem.unary.shape
    return Results(np.full(n, -1), np.full(2, -np.inf), np.full((n, m + 1), -np.inf))


@inner
def growth_order(problem: Problem, first: Ints) -> Ints:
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


@inlined
def _largest(values: Floats) -> int:
    best = 0
    for index in range(len(values)):
        if values[index] > values[best]:
            best = index
    return best


@inner
def grow(problem: Problem, deformation: int, order: Ints, seeds: Ints, beam: Beam, results: Results) -> float:
    """Grow matches from `seeds`, rows of partners for the first nodes of `order`.

    Return the share of the resulting pairs that the best match had already.
    """
    n, given = len(order), seeds.shape[1]
    grown = beam.width * (n - given)
    tree = new_search_tree(problem, deformation, order, seeds.size + grown, given + grown)
    alive = np.zeros(max(len(seeds), beam.width), np.int64)
    moves = Moves(np.empty(beam.width, _MOVE), np.empty(beam.width))
    count, gaps = len(seeds), np.empty(len(problem.b.points))
    for slot in range(count):
        for step in range(given):
            partner = seeds[slot, step]
            condition(problem, tree, alive[slot], step)
            edges = edges_of(problem, tree, alive[slot], step, partner)
            alive[slot] = extend(problem, tree, alive[slot], step, partner, edges)
        evaluate(problem, tree, alive[slot])
    for step in range(given, n):
        count = _best_moves(problem, tree, alive[:count], step, beam.depth, moves, gaps)
        for slot in range(count):
            move = moves.records[slot]
            alive[slot] = move.state
            if move.partner >= 0:
                edges = move.kept, move.broken
                alive[slot] = extend(problem, tree, alive[slot], step, move.partner, edges)
                evaluate(problem, tree, alive[slot])
    shared = _shared_pairs(tree, alive[0], results.mapping)
    for index in alive[:count]:
        _record(problem, tree, index, results)
    return shared


@inlined
def _shared_pairs(tree: SearchTree, index: int, mapping: Ints) -> float:
    count, shared = tree.states[index].count, 0
    while index:
        pair = tree.states[index]
        shared, index = shared + (mapping[pair.node] == pair.partner), pair.parent
    return shared / count  # type: ignore[no-any-return]


@inlined
def _best_moves(
    problem: Problem, tree: SearchTree, alive: Ints, step: int, depth: float, moves: Moves, gaps: Floats
) -> int:
    """Fill `moves`, best first, with ways for the states to match or skip this step's node; count them."""
    node, half_dimensions, axes = tree.order[step], problem.a.dimensions / 2, problem.axes
    most_unary = problem.unary[node, _largest(problem.unary[node])]
    count, cut = 0, -np.inf
    for index in alive:
        condition(problem, tree, index, step)
        state = tree.states[index]
        score = state.score + count_score(problem.count_sums, state.count, step + 1 - state.count)
        if score > cut or not count:
            count, cut = _offer(moves, count, depth, score, index, -1, (0, 0))

        # A Student density around the predicted place. Even with every edge kept, its reach is bounded.
        (x, y, z), spread = predict(state)
        tail = state.shape + half_dimensions
        base = state.score + count_score(problem.count_sums, state.count + 1, step - state.count)
        base -= edge_score(problem.edge_sums, state.kept, state.broken)
        base -= half_dimensions * math.log(math.pi * spread / state.shape)
        bound = base + edge_score(problem.edge_sums, state.kept + state.links, state.broken)
        reach = spread * (math.exp((bound + most_unary - cut) / tail) - 1)
        for partner in range(len(gaps)):
            gaps[partner] = norm_squared((axes[0, partner] - x, axes[1, partner] - y, axes[2, partner] - z))
        for partner in range(len(gaps)):
            if gaps[partner] < reach and tree.owners[partner, 0] != index:
                fit = problem.unary[node, partner] - tail * math.log(1 + gaps[partner] / spread)
                if bound + fit > cut:
                    edges = edges_of(problem, tree, index, step, partner)
                    score = base + fit + edge_score(problem.edge_sums, edges[0], edges[1])
                    if score > cut:
                        count, cut = _offer(moves, count, depth, score, index, partner, edges)
    while -moves.costs[count - 1] < cut:
        count -= 1
    return count


@inlined
def _offer(
    moves: Moves, count: int, depth: float, score: float, state: int, partner: int, edges: tuple[int, int]
) -> tuple[int, float]:
    """Rank a move among the first `count`. Return their new number, and the score that the next must beat."""
    records, costs = moves
    move = records[make_room(records, costs, count, -score)]
    move.state, move.partner, (move.kept, move.broken) = state, partner, edges
    count = min(count + 1, len(costs))
    return count, max(-costs[0] - depth, -costs[-1] if count == len(costs) else -np.inf)


@inlined
def _record(problem: Problem, tree: SearchTree, index: int, results: Results) -> None:
    """Enter a finished match in the results."""
    n, state = len(tree.order), tree.states[index]
    score = state.score + count_score(problem.count_sums, state.count, n - state.count)
    score -= problem.count_sums[1, n]
    leads = score > results.best[0]
    if leads:
        results.best[0], results.best[1] = score, tree.deformation
    for step in range(n - 1, -1, -1):
        node, partner, pair = tree.order[step], -1, tree.states[index]
        if index and pair.node == node:
            partner, index = pair.partner, pair.parent
        results.max_marginals[node, partner] = max(results.max_marginals[node, partner], score)
        if leads:
            results.mapping[node] = partner


@inlined
def enter_posteriors(posteriors: Posteriors, node: int, results: Results, index: int, names: Ints) -> None:
    """Weigh the partners that some good match gave to the problem's node `index`. `names` numbers them."""
    partners, weights, total = posteriors.partners[node], posteriors.weights[node], 0.0
    for rank in range(len(partners)):
        partners[rank], weights[rank] = -1, 0.0
    for partner, score in enumerate(results.max_marginals[index]):
        if score > -np.inf:
            weight = math.exp((score - results.best[0]) / _TEMPERATURE)
            total += weight
            if partner < len(names) and -weight < weights[-1]:
                rank_in(partners, weights, names[partner], -weight)
    for rank in range(len(partners)):
        weights[rank] = abs(weights[rank]) / total
