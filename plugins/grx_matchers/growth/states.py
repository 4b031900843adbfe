"""A partial match: what it predicts for the next node, how it takes in a pair, and what it scores.

Each state adds one pair to its parent. The covariance of the matched nodes is factored a row at a time
(Cholesky), which turns their positions into independent innovations. A row depends only on which nodes of a
are matched, not on their partners, so states share rows.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from grx.values import Floats, Ints
from grx_geometry import Moments, add_pair, fit_similarity, inlined, inner
from grx_geometry.vectors import (
    ORIGIN,
    Vector,
    cross,
    dot,
    matrix,
    minus,
    norm_squared,
    overlap,
    plus,
    plus_outer,
    row,
    scaled,
    store,
    store_matrix,
    turned,
    vector,
)
from grx_matchers.growth.model import (
    PRIORS,
    STRENGTH_PRIOR,
    Problem,
    edge_score,
    linear_freedom,
    strength_shape,
)

_SCALE_DEVIATION = 0.5  # of the log of the scale, around the ratio of the graphs' spacings
_MISFIT_COST = 0.5  # a node, times the squared Procrustes distance
# Shear could imitate any linear map, so what the transform may not do has a cost for each node.
_MIRROR_COST, _TURN_COST, _STRETCH_COST = 10.0, 6.0, 25.0
_UPRIGHT = 1e-5  # between the equal matches of a symmetric shape, prefer the least turn

_VECTOR, _MATRIX = (np.float64, (3,)), (np.float64, (3, 3))
_STATE = np.dtype(
    [
        # the last pair, and the innovations of its two points
        *((name, np.int64) for name in ("parent", "row", "node", "partner")),
        *((name, *_VECTOR) for name in ("new_x", "new_y")),
        # sums over all pairs: plain ones of the points, and weighted ones of the innovations
        *((name, np.int64) for name in ("count", "kept", "broken", "links")),
        *((name, np.float64) for name in ("local", "xx", "yy", "weighted_xx", "weighted_yy")),
        *((name, *_VECTOR) for name in ("mean_x", "mean_y")),
        *((name, *_MATRIX) for name in ("xy", "weighted_xy", "rotation")),
        *((name, np.float64) for name in ("score", "scale", "rate", "shape")),
        # for the next node: what the pairs leave unexplained of x, and what they expect of y
        ("variance", np.float64),
        *((name, *_VECTOR) for name in ("rest_x", "guess_y")),
    ],
    align=True,
)
State: TypeAlias = Any  # a record of _STATE


class SearchTree(NamedTuple):
    """The states of one growth. State 0 is the empty match."""

    deformation: int
    order: Ints  # the nodes of a, in the order of their steps
    states: NDArray[Any]
    rows: Floats  # (row, step)
    successors: Ints  # for each row: the row that last followed it, and at which step
    owners: Ints  # for each node of b: the last predicting state that has matched it, and to which node
    used: Ints  # the numbers of states and of rows


@inner
def new_search_tree(problem: Problem, deformation: int, order: Ints, states: int, rows: int) -> SearchTree:
    records = np.empty(1 + states, _STATE)
    root = records[0]
    root.count = root.kept = root.broken = root.row = 0
    root.local = root.score = root.weighted_xx = root.weighted_yy = 0.0
    root.rate = root.shape = STRENGTH_PRIOR
    root.scale = problem.scale
    root.xx = 1e-13 * problem.covariance[deformation, 0, 0]  # a trace of a shape, for points that coincide
    root.yy = root.xx * problem.scale**2
    store(root.mean_x, ORIGIN)
    store(root.mean_y, ORIGIN)
    for r in range(3):
        for c in range(3):
            root.rotation[r, c], root.weighted_xy[r, c] = r == c, 0.0
            root.xy[r, c] = root.xx * problem.scale / 3 * (r == c)
    successors, owners = np.full((1 + rows, 2), -1), np.full((len(problem.b.points), 2), -1)
    return SearchTree(
        deformation, order, records, np.empty((1 + rows, len(order))), successors, owners, np.full(2, 1)
    )


@inlined
def condition(problem: Problem, tree: SearchTree, index: int, step: int) -> None:
    """Work out what a state's pairs say of the node of this step, and mark their partners in `owners`."""
    node, state = tree.order[step], tree.states[index]
    variance = prior = problem.covariance[tree.deformation, node, node]
    rest, guess = row(problem.a.points, node), ORIGIN
    links, at = 0, index
    while at:
        pair = tree.states[at]
        weight = tree.rows[pair.row, step]
        variance -= weight * weight
        rest = minus(rest, scaled(weight, vector(pair.new_x)))
        guess = plus(guess, scaled(weight, vector(pair.new_y)))
        tree.owners[pair.partner, 0], tree.owners[pair.partner, 1] = index, pair.node
        links += problem.linked[node, pair.node]
        at = pair.parent
    state.variance, state.links = max(variance, 1e-15 * prior), links
    store(state.rest_x, rest)
    store(state.guess_y, guess)


@inlined
def predict(state: State) -> tuple[Vector, float]:
    """Where a conditioned state expects the partner, and the spread of its Student density."""
    rest = vector(state.rest_x)
    place = plus(vector(state.guess_y), scaled(state.scale, turned(rest, matrix(state.rotation))))
    variance = state.variance + norm_squared(rest) / _transform_precision(state)
    return place, 2 * variance * state.scale**2 * state.rate


@inlined
def edges_of(problem: Problem, tree: SearchTree, index: int, step: int, partner: int) -> tuple[int, int]:
    """The edges that the state last conditioned would have kept and broken, were it to take this partner."""
    node, state, b = tree.order[step], tree.states[index], problem.b
    kept = links_in_b = 0
    for edge in range(b.offsets[partner], b.offsets[partner + 1]):
        if tree.owners[b.neighbours[edge], 0] == index:
            links_in_b += 1
            kept += problem.linked[node, tree.owners[b.neighbours[edge], 1]]
    return state.kept + kept, state.broken + state.links + links_in_b - 2 * kept


@inlined
def extend(
    problem: Problem, tree: SearchTree, parent: int, step: int, partner: int, edges: tuple[int, int]
) -> int:
    """Add a pair to a conditioned state, and return the new state, which is not yet scored."""
    index: int = tree.used[0]
    tree.used[0] += 1
    tree.states[index] = tree.states[parent]
    state, node = tree.states[index], tree.order[step]
    weight = 1 / math.sqrt(state.variance)
    state.row = _next_row(problem, tree, parent, step, weight)
    state.parent, state.node, state.partner = parent, node, partner
    state.kept, state.broken = edges
    state.local += problem.unary[node, partner]

    y = row(problem.b.points, partner)
    new_x, new_y = scaled(weight, vector(state.rest_x)), scaled(weight, minus(y, vector(state.guess_y)))
    store(state.new_x, new_x)
    store(state.new_y, new_y)
    if parent:  # the first pair only fixes the translation
        state.local += problem.a.dimensions * math.log(weight)
        state.weighted_xx += norm_squared(new_x)
        state.weighted_yy += norm_squared(new_y)
        store_matrix(state.weighted_xy, plus_outer(matrix(state.weighted_xy), new_x, new_y))

    moments = add_pair(_moments(state), row(problem.a.points, node), y)
    state.count, state.xx, state.yy = state.count + 1, moments.xx, moments.yy
    store(state.mean_x, moments.mean_x)
    store(state.mean_y, moments.mean_y)
    store_matrix(state.xy, moments.xy)
    return index


@inlined
def _moments(state: State) -> Moments:
    means = vector(state.mean_x), vector(state.mean_y)
    return Moments(float(state.count), means[0], means[1], state.xx, state.yy, matrix(state.xy))


@inlined
def _next_row(problem: Problem, tree: SearchTree, parent: int, step: int, weight: float) -> int:
    rows, last = tree.rows, tree.states[parent].row
    if tree.successors[last, 1] == step:
        return tree.successors[last, 0]  # type: ignore[no-any-return]
    new: int = tree.used[1]
    tree.used[1] += 1
    tree.successors[last, 0], tree.successors[last, 1] = new, step
    for later in range(step + 1, len(tree.order)):
        rows[new, later] = weight * problem.covariance[tree.deformation, tree.order[step], tree.order[later]]
    while parent:
        old = tree.states[parent].row
        factor = weight * rows[old, step]
        for ahead in range(np.uint64(step + 1), np.uint64(len(tree.order))):  # unsigned, to vectorise
            rows[new, ahead] -= factor * rows[old, ahead]
        parent = tree.states[parent].parent
    return new


@inlined
def evaluate(problem: Problem, tree: SearchTree, index: int) -> None:
    """Fit the state's transform by Procrustes, and score its positions and edges."""
    state, prior, dimensions = tree.states[index], PRIORS[tree.deformation], problem.a.dimensions
    count, scale = state.count, math.sqrt(state.yy / state.xx)
    fit = fit_similarity(_moments(state), dimensions, True, scale)
    store_matrix(state.rotation, fit.rotation)
    cross_term = overlap(fit.rotation, matrix(state.weighted_xy))
    residual = state.weighted_xx + (state.weighted_yy / scale - 2 * cross_term) / scale
    state.scale, state.shape = scale, strength_shape(count, dimensions)
    state.rate = STRENGTH_PRIOR + max(residual, 0.0) / 2
    log_scale = math.log(scale)
    positions = state.local + problem.count_sums[2, count] - state.shape * math.log(state.rate)
    positions -= dimensions * (count - 1) * log_scale
    positions -= linear_freedom(dimensions) / 2 * math.log(_transform_precision(state))

    stretch = (log_scale - math.log(problem.scale)) ** 2
    turn = 3 - state.rotation[0, 0] - state.rotation[1, 1] - state.rotation[2, 2]
    costs = stretch * (_STRETCH_COST * count if problem.freedom.scale else 0.5 / _SCALE_DEVIATION**2)
    costs += turn * (_UPRIGHT if problem.freedom.rotate else _TURN_COST * count)
    costs += count * (_MISFIT_COST * fit.distance**2 + _MIRROR_COST * _mirroring(state, dimensions))

    whole = count == len(problem.a.points) == len(problem.b.points)
    state.score = (
        positions - costs + prior.whole * whole + edge_score(problem.edge_sums, state.kept, state.broken)
    )


@inlined
def _transform_precision(state: State) -> float:
    return state.weighted_xx + 4 * state.rate / state.shape  # type: ignore[no-any-return]


@inlined
def _mirroring(state: State, dimensions: int) -> float:
    """0 if the pairs keep their handedness, and about 1/4 for the mirror image of a round shape."""
    size = math.sqrt(state.xx * state.yy)
    third = (0.0, 0.0, 1.0) if dimensions == 2 else scaled(6 / size, row(state.xy, 2))
    return max(-dot(cross(row(state.xy, 0), row(state.xy, 1)), third) / size**2, 0.0)
