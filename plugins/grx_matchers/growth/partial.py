"""A partial match: what it predicts for the next node, how it takes in a pair, and what it scores.

Each state adds one pair to its parent. The covariance of the matched nodes is factored a row at a time
(Cholesky), which turns their positions into independent innovations. A row depends only on which nodes of a
are matched, not on their partners, so states share rows.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from grx.jit import inner, leaf
from grx.values.arrays import Floats, Ints
from grx_matchers.growth.model import (
    MATERIALS,
    STRENGTH_DOUBT,
    Problem,
    edge_score,
    linear_freedom,
    strength_shape,
)
from grx_matchers.rotation import best_rotation
from grx_matchers.vectors import (
    ORIGIN,
    Vector,
    add_outer,
    cross,
    dot,
    minus,
    norm_squared,
    overlap,
    plus,
    row,
    scaled,
    store,
    turned,
    vector,
)

_SCALE_DOUBT = 0.5  # of the log of the scale, around the ratio of the graphs' spacings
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


class Forest(NamedTuple):
    """The states of one growth. State 0 is the empty match."""

    material: int
    order: Ints  # the nodes of a, in the order of their steps
    states: NDArray[Any]
    rows: Floats  # (row, step)
    sequels: Ints  # for each row: the row that last followed it, and at which step
    owners: Ints  # for each node of b: the last predicting state that has matched it, and to which node
    used: Ints  # the numbers of states and of rows


@inner
def new_forest(problem: Problem, material: int, order: Ints, states: int, rows: int) -> Forest:
    records = np.empty(1 + states, _STATE)
    root = records[0]
    root.count = root.kept = root.broken = root.row = 0
    root.local = root.score = root.weighted_xx = root.weighted_yy = 0.0
    root.rate = root.shape = STRENGTH_DOUBT
    root.scale = problem.scale
    root.xx = 1e-13 * problem.covariance[material, 0, 0]  # a trace of a shape, for points that coincide
    root.yy = root.xx * problem.scale**2
    store(root.mean_x, ORIGIN)
    store(root.mean_y, ORIGIN)
    for r in range(3):
        for c in range(3):
            root.rotation[r, c], root.weighted_xy[r, c] = r == c, 0.0
            root.xy[r, c] = root.xx * problem.scale / 3 * (r == c)
    sequels, owners = np.full((1 + rows, 2), -1), np.full((len(problem.b.points), 2), -1)
    return Forest(material, order, records, np.empty((1 + rows, len(order))), sequels, owners, np.full(2, 1))


@leaf
def condition(problem: Problem, forest: Forest, index: int, step: int) -> None:
    """Work out what a state's pairs say of the node of this step, and mark their partners in `owners`."""
    node, state = forest.order[step], forest.states[index]
    variance = prior = problem.covariance[forest.material, node, node]
    rest, guess = row(problem.a.points, node), ORIGIN
    links, at = 0, index
    while at:
        pair = forest.states[at]
        weight = forest.rows[pair.row, step]
        variance -= weight * weight
        rest = minus(rest, scaled(weight, vector(pair.new_x)))
        guess = plus(guess, scaled(weight, vector(pair.new_y)))
        forest.owners[pair.partner, 0], forest.owners[pair.partner, 1] = index, pair.node
        links += problem.linked[node, pair.node]
        at = pair.parent
    state.variance, state.links = max(variance, 1e-15 * prior), links
    store(state.rest_x, rest)
    store(state.guess_y, guess)


@leaf
def predict(state: State) -> tuple[Vector, float]:
    """Where a conditioned state expects the partner, and the spread of its Student density."""
    rest = vector(state.rest_x)
    place = plus(vector(state.guess_y), scaled(state.scale, turned(rest, state.rotation)))
    variance = state.variance + norm_squared(rest) / _transform_precision(state)
    return place, 2 * variance * state.scale**2 * state.rate


@leaf
def edges_of(problem: Problem, forest: Forest, index: int, step: int, partner: int) -> tuple[int, int]:
    """The edges that the state last conditioned would have kept and broken, were it to take this partner."""
    node, state, b = forest.order[step], forest.states[index], problem.b
    kept = links_in_b = 0
    for edge in range(b.offsets[partner], b.offsets[partner + 1]):
        if forest.owners[b.neighbours[edge], 0] == index:
            links_in_b += 1
            kept += problem.linked[node, forest.owners[b.neighbours[edge], 1]]
    return state.kept + kept, state.broken + state.links + links_in_b - 2 * kept


@leaf
def extend(
    problem: Problem, forest: Forest, parent: int, step: int, partner: int, edges: tuple[int, int]
) -> int:
    """Add a pair to a conditioned state, and return the new state, which is not yet scored."""
    index: int = forest.used[0]
    forest.used[0] += 1
    forest.states[index] = forest.states[parent]
    state, node = forest.states[index], forest.order[step]
    weight = 1 / math.sqrt(state.variance)
    state.row = _next_row(problem, forest, parent, step, weight)
    state.parent, state.node, state.partner, state.count = parent, node, partner, state.count + 1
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
        add_outer(state.weighted_xy, new_x, new_y)

    x, y = minus(row(problem.a.points, node), vector(state.mean_x)), minus(y, vector(state.mean_y))
    share = 1 / state.count  # Welford's updates
    store(state.mean_x, plus(vector(state.mean_x), scaled(share, x)))
    store(state.mean_y, plus(vector(state.mean_y), scaled(share, y)))
    state.xx += (1 - share) * norm_squared(x)
    state.yy += (1 - share) * norm_squared(y)
    add_outer(state.xy, scaled(1 - share, x), y)
    return index


@leaf
def _next_row(problem: Problem, forest: Forest, parent: int, step: int, weight: float) -> int:
    rows, last = forest.rows, forest.states[parent].row
    if forest.sequels[last, 1] == step:
        return forest.sequels[last, 0]  # type: ignore[no-any-return]
    new: int = forest.used[1]
    forest.used[1] += 1
    forest.sequels[last, 0], forest.sequels[last, 1] = new, step
    for later in range(step + 1, len(forest.order)):
        rows[new, later] = (
            weight * problem.covariance[forest.material, forest.order[step], forest.order[later]]
        )
    while parent:
        old = forest.states[parent].row
        factor = weight * rows[old, step]
        for ahead in range(np.uint64(step + 1), np.uint64(len(forest.order))):  # unsigned, to vectorise
            rows[new, ahead] -= factor * rows[old, ahead]
        parent = forest.states[parent].parent
    return new


@leaf
def evaluate(problem: Problem, forest: Forest, index: int) -> None:
    """Fit the state's transform by Procrustes, and score its positions and edges."""
    state, material, dimensions = forest.states[index], MATERIALS[forest.material], problem.a.dimensions
    count, scale = state.count, math.sqrt(state.yy / state.xx)
    misfit = 1 - best_rotation(state.xy[:], dimensions, state.rotation[:]) ** 2 / (state.xx * state.yy)
    residual = (
        state.weighted_xx
        + (state.weighted_yy / scale - 2 * overlap(state.rotation, state.weighted_xy)) / scale
    )
    state.scale, state.shape = scale, strength_shape(count, dimensions)
    state.rate = STRENGTH_DOUBT + max(residual, 0.0) / 2
    log_scale = math.log(scale)
    positions = state.local + problem.count_sums[2, count] - state.shape * math.log(state.rate)
    positions -= dimensions * (count - 1) * log_scale
    positions -= linear_freedom(dimensions) / 2 * math.log(_transform_precision(state))

    stretch = (log_scale - math.log(problem.scale)) ** 2
    turn = 3 - state.rotation[0, 0] - state.rotation[1, 1] - state.rotation[2, 2]
    costs = stretch * (_STRETCH_COST * count if problem.freedom.scale else 0.5 / _SCALE_DOUBT**2)
    costs += turn * (_UPRIGHT if problem.freedom.rotate else _TURN_COST * count)
    costs += count * (_MISFIT_COST * misfit + _MIRROR_COST * _mirroring(state, dimensions))

    whole = count == len(problem.a.points) == len(problem.b.points)
    prior = material.whole * whole
    state.score = positions - costs + prior + edge_score(problem.edge_sums, state.kept, state.broken)


@leaf
def _transform_precision(state: State) -> float:
    return state.weighted_xx + 4 * state.rate / state.shape  # type: ignore[no-any-return]


@leaf
def _mirroring(state: State, dimensions: int) -> float:
    """0 if the pairs keep their handedness, and about 1/4 for the mirror image of a round shape."""
    size = math.sqrt(state.xx * state.yy)
    third = (0.0, 0.0, 1.0) if dimensions == 2 else scaled(6 / size, row(state.xy, 2))
    return max(-dot(cross(row(state.xy, 0), row(state.xy, 1)), third) / size**2, 0.0)
