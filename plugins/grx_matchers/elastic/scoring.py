"""One input against many variants: sketches make a shortlist, a short warp thins it, and full warps decide."""

from collections.abc import Iterable, Sequence
from itertools import chain, takewhile

import numpy as np
from numpy.typing import NDArray

from grx import Graph
from grx.interfaces.modeller import Scorer
from grx.jit import kernel
from grx.values.arrays import Floats, Ints
from grx.values.variant import Comparison, Family, Variant
from grx_matchers.elastic.cloud import ROWS, SKETCH, Singles, sketch
from grx_matchers.elastic.pairing import WORST, Drawing, Pairing
from grx_matchers.elastic.warp import cost, mean_cost, modes, warp

_SHARPNESS = 7.0  # log-likelihood a unit of cost
_SHORTLIST = 24
_SKETCH_MARGIN = 3.0  # times the best sketch's distance
_GLANCE = 3  # rounds
_FINALISTS = 6
_GLANCE_MARGIN = 0.6  # over the best cost


class CloudScorer(Scorer):
    def __init__(self, families: Sequence[Family], rotate: bool, most: float) -> None:
        self.rotate, self.most = rotate, most
        self.drawings = [Drawing(variant, most) for family in families for variant in family.variants]
        self.owners = np.repeat(np.arange(len(families)), [len(family.variants) for family in families])
        clouds = [drawing.cloud.points for drawing in self.drawings]
        self.sketches = np.array(list(map(sketch, clouds)))
        self.bank = np.concatenate([cloud.ravel() for cloud in clouds])
        self.starts = np.cumsum([0, *(cloud.size for cloud in clouds)])

    def scores(self, graph: Graph, wanted: int) -> Floats:
        query = Drawing(Variant.of(graph), self.most)
        if not query.cloud.points.size:
            return -_SHARPNESS * WORST * (np.diff(self.starts) > 0)
        clouds = [cloud.points for cloud in (query.turned() if self.rotate else [query.cloud])]
        rough = np.array([_distances(sketch(cloud), self.sketches) for cloud in clouds])
        tried = _best(rough.ravel(), _SHORTLIST * (1 + self.rotate), rough.min() * _SKETCH_MARGIN)
        if len(tried) > 1:
            glances = self._costs(clouds, tried, _GLANCE)
            order = _best(glances, len(tried), np.inf)
            tried, close = tried[order], glances[order[:_FINALISTS]] <= glances.min() + _GLANCE_MARGIN
        finalists = tried[: close.sum()] if len(tried) > 1 else tried
        costs = np.full(len(self.owners), np.inf)
        np.minimum.at(costs, finalists % len(costs), self._costs(clouds, finalists, 0))
        if wanted > 1 and len(others := self._others(costs, chain(tried, rough.argsort(None)), wanted)):
            # They only fill the list, so that the best class is the same however many are wanted.
            costs[others % len(costs)] = np.maximum(
                self._costs(clouds, others, 0), costs.min() + _GLANCE_MARGIN
            )
        return -_SHARPNESS * costs

    def compare(self, graph: Graph, variant: int) -> Comparison:
        query = Drawing(Variant.of(graph), self.most)
        return Pairing.of(query, self.drawings[variant], self.rotate).comparison()

    def _costs(self, clouds: Sequence[Singles], tried: Ints, rounds: int) -> Floats:
        """The cost of each trial, whose number is turn * variants + variant."""
        if len(clouds) == 1:
            return _costs(clouds[0], self.bank, self.starts, tried, rounds)
        trials = (divmod(trial, len(self.owners)) for trial in tried)
        return np.concatenate([self._costs([clouds[turn]], np.array([v]), rounds) for turn, v in trials])

    def _others(self, costs: Floats, trials: Iterable[int], wanted: int) -> Ints:
        """The first trial of each further class, until `wanted` classes have one."""
        classes, others = set(self.owners[np.isfinite(costs)]), []
        for trial in takewhile(lambda _: len(classes) < wanted, trials):
            if (owner := self.owners[trial % len(costs)]) not in classes:
                classes.add(owner)
                others.append(trial)
        return np.array(others, np.int64)


@kernel
def _distances(query: NDArray[np.uint8], sketches: NDArray[np.uint8]) -> Floats:
    distances = np.empty(len(sketches))
    for row in range(len(sketches)):
        total = np.int32(0)
        for k in range(SKETCH):
            gap = np.int16(np.int16(query[k]) - np.int16(sketches[row, k]))
            total = np.int32(total + np.int32(np.int32(gap) * np.int32(gap)))
        distances[row] = total
    return distances


@kernel
def _best(values: Floats, count: int, limit: float) -> Ints:
    """The places of up to `count` least values that are within `limit`, the least first."""
    places, held = np.empty(count, np.int64), 0
    for i, value in enumerate(values):
        if value <= limit and (held < count or value < values[places[-1]]):
            held = min(held + 1, count)
            k = held - 1
            while k and values[places[k - 1]] > value:
                places[k] = places[k - 1]
                k -= 1
            places[k] = i
    return places[:held]


@kernel
def _costs(query: Singles, bank: Singles, starts: Ints, variants: Ints, rounds: int) -> Floats:
    """The costs of a short warp of the query or, with no `rounds`, of full warps both ways."""
    bends, costs = modes(query, np.empty((2, 0), np.float32)), np.full(len(variants), WORST)
    for k, variant in enumerate(variants):
        cloud = bank[starts[variant] : starts[variant + 1]]
        if len(cloud):
            target = cloud.reshape(ROWS, len(cloud) // ROWS)
            costs[k] = cost(warp(query, bends, target, rounds)) if rounds else mean_cost(query, target)
    return costs
