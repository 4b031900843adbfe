"""One input against many variants: sketches make a shortlist, short warps thin it, and full warps decide."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, takewhile

import numpy as np

from grx import Graph
from grx.interfaces.modeller import Scorer
from grx.jit import kernel
from grx.values.arrays import Floats, Ints
from grx.values.variant import Comparison, Family, Variant
from grx_matchers.elastic import strokes
from grx_matchers.elastic.bends import modes
from grx_matchers.elastic.cloud import ROWS, Singles
from grx_matchers.elastic.costs import GLANCE, WORST, both_ways, one_way
from grx_matchers.elastic.pairing import Drawing, Pairing
from grx_matchers.elastic.sketches import sketch, sketch_costs

# How many go on at each stage, and by how much they may cost more than the best.
_SHORTLIST, _SKETCH_MARGIN = 24, 2.0
_FINALISTS, _GLANCE_MARGIN = 8, 6.0
_EARLY = 0.15  # the share of the strokes' cost that counts beside the sketches, whose own costs differ little
_FAR_BEHIND = 8.0  # the least by which a class that was sorted out costs more than the best


class CloudScorer(Scorer):
    """A trial is a turn of the input against a variant, numbered turn * variants + variant."""

    def __init__(self, families: Sequence[Family], rotate: bool) -> None:
        self.rotate = rotate
        self.variants = [variant for family in families for variant in family.variants]
        self.owners = np.repeat(np.arange(len(families)), [len(family.variants) for family in families])
        self.strokes = np.array([strokes.of_class(family.figures) for family in families])[self.owners]
        clouds = [Drawing.of(variant).cloud.points for variant in self.variants]
        self.sketches = np.array(list(map(sketch, clouds)))
        self.bank = np.concatenate([cloud.ravel() for cloud in clouds])
        self.starts = np.cumsum([0, *(cloud.size for cloud in clouds)])

    def scores(self, graph: Graph, wanted: int) -> Floats:
        query = Drawing.of(Variant.of(graph))
        if query.blank:
            return np.where(np.diff(self.starts) > 0, -WORST, 0.0)
        clouds = [turn.cloud.points for turn in (query.turns() if self.rotate else [query])]
        lifts = strokes.costs(graph, self.strokes)
        rough = np.concatenate([sketch_costs(sketch(one), self.sketches) + _EARLY * lifts for one in clouds])
        tried = finalists = _best(rough, _SHORTLIST * (1 + self.rotate), _SKETCH_MARGIN)
        if len(tried) > 1:
            glances = self._costs(clouds, tried, GLANCE) + rough[tried] + lifts[tried % len(lifts)]
            tried, finalists = tried[glances.argsort()], tried[_best(glances, _FINALISTS, _GLANCE_MARGIN)]
        costs = np.full(len(self.variants), np.inf)
        np.minimum.at(costs, finalists % len(costs), self._costs(clouds, finalists, 0))
        costs += lifts
        if wanted > 1:
            # These only fill the list: the best class is the same however many are wanted.
            others = self._others(costs, chain(tried, _in_order(rough)), wanted)
            places, least = others % len(costs), costs.min() + _FAR_BEHIND
            costs[places] = np.maximum(self._costs(clouds, others, 0) + lifts[places], least)
        return -costs

    def compare(self, graph: Graph, variant: int) -> Comparison:
        query, model = Drawing.of(Variant.of(graph)), Drawing.of(self.variants[variant])
        comparison = Pairing.of(query, model, self.rotate).comparison()
        return replace(comparison, remarks=strokes.remarks(graph, self.strokes[variant]))

    def _costs(self, clouds: Sequence[Singles], trials: Ints, rounds: int) -> Floats:
        (turns, variants), costs = np.divmod(trials, len(self.variants)), np.empty(len(trials))
        for turn in set(turns.tolist()):
            costs[turns == turn] = _costs(
                clouds[turn], self.bank, self.starts, variants[turns == turn], rounds
            )
        return costs

    def _others(self, costs: Floats, trials: Iterable[int], wanted: int) -> Ints:
        """The first trial of each further class, until `wanted` classes have one."""
        classes, others = set(self.owners[np.isfinite(costs)]), []
        for trial in takewhile(lambda _: len(classes) < wanted, trials):
            if (owner := self.owners[trial % len(costs)]) not in classes:
                classes.add(owner)
                others.append(trial)
        return np.array(others, np.int64)


def _in_order(values: Floats) -> Iterable[int]:
    """The places of the values, the least first. Seldom are more than a few asked for."""
    yield from _best(values, _SHORTLIST, np.inf)
    yield from values.argsort(kind="stable")


@kernel
def _best(values: Floats, count: int, margin: float) -> Ints:
    """The places of up to `count` values that are within `margin` of the least, the least first."""
    places, held = np.empty(count, np.int64), 0
    for i, value in enumerate(values):
        if held < count or value < values[places[-1]]:
            held = min(held + 1, count)
            k = held - 1
            while k and values[places[k - 1]] > value:
                places[k] = places[k - 1]
                k -= 1
            places[k] = i
    while values[places[held - 1]] > values[places[0]] + margin:
        held -= 1
    return places[:held]


@kernel
def _costs(query: Singles, bank: Singles, starts: Ints, variants: Ints, rounds: int) -> Floats:
    """The costs of a short warp of the query or, with no `rounds`, the whole costs."""
    bends, costs = modes(query, np.empty((2, 0), np.float32)), np.empty(len(variants))
    for k, variant in enumerate(variants):
        flat = bank[starts[variant] : starts[variant + 1]]
        cloud = flat.reshape(ROWS, len(flat) // ROWS)
        if not len(flat):
            costs[k] = WORST
        else:
            costs[k] = one_way(query, bends, cloud, rounds) if rounds else both_ways(query, bends, cloud)[0]
    return costs
