"""Runs each setting on each pair, under seeded noise and corruption."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from grx.errors import GrxError, located
from grx.matching import Prepared
from grx.pool import Pool
from grx.values.arrays import Ints, require_fit, standardised
from grx.values.graph import Graph
from grx.values.match import Match
from grx_cli.experiments.sweeps import Setting
from grx_cli.experiments.workloads import Case, Workload
from grx_cli.samples import Sample

_MODELS_A_TASK = 32


@dataclass(frozen=True)
class Trial:
    """One match."""

    setting: int
    pair: tuple[int, int]  # the numbers of the case and of the model
    repeat: int
    data: Sample
    truth: Ints | None
    match: Match
    seconds: float

    @property
    def correct(self) -> float | None:
        """The share of the true pairs that were found."""
        if self.truth is None or not (known := self.truth >= 0).any():
            return None
        return float(np.count_nonzero(known & (self.match.mapping == self.truth)) / np.count_nonzero(known))


@dataclass(frozen=True)
class Experiment:
    """A trial's randomness depends on the seed, the pair and the repeat alone, so settings meet the same."""

    settings: list[Setting]
    workload: Workload
    repeats: int = 1
    start: Ints | None = None
    _prepared: dict[tuple[str, int], Prepared] = field(default_factory=dict)

    def run(self, cases: Iterable[Case], pool: Pool) -> Iterator[Trial | GrxError]:
        """Stream the trials of `cases`, in an order that does not depend on the pool."""
        portable = replace(self, workload=replace(self.workload, cases=()))
        tasks = (
            (setting, number, replace(case, models=case.models[first : first + _MODELS_A_TASK]))
            for number, case in enumerate(cases)
            for first, setting in product(
                range(0, len(case.models), _MODELS_A_TASK), range(len(self.settings))
            )
        )
        for results in pool.map(lambda task: list(portable._task(*task)), tasks):
            yield from results

    def _task(self, index: int, number: int, case: Case) -> Iterator[Trial | GrxError]:
        """One case under one setting. The data graph is prepared once, unless noise changes it."""
        setting, prepared = self.settings[index], None
        for repeat, model in product(range(self.repeats), case.models):
            seeds = [setting.conditions.seed, number, repeat]
            try:
                target, truth = self._model(setting, model), self.workload.truth(case, model)
                with located(case.data.name):
                    if not prepared or (setting.conditions.noise and model == case.models[0]):
                        data = replace(
                            case.data, graph=with_noise(case.data.graph, setting.conditions.noise, seeds)
                        )
                        prepared = setting.matcher.prepare(data.graph)
                    start = self._start(setting, truth, prepared.size, target.size, [*seeds, model + 1])
                    began = time.perf_counter()
                    match = setting.matcher.match(prepared, target, start)
                yield Trial(index, (number, model), repeat, data, truth, match, time.perf_counter() - began)
            except GrxError as error:
                yield error

    def _start(self, setting: Setting, truth: Ints | None, n: int, m: int, seeds: list[int]) -> Ints | None:
        if not setting.matcher.plugin.takes_start():
            return None
        if setting.conditions.corruption is not None:
            if truth is None:
                raise GrxError("corruption= needs the true match, and no node has an id of the model's")
            return corrupted(truth, m, setting.conditions.corruption, seeds)
        if self.start is not None:
            require_fit(self.start, n, m, "init")
        return self.start

    def _model(self, setting: Setting, index: int) -> Prepared:
        if (key := (setting.matcher.key, index)) not in self._prepared:
            with located((model := self.workload.models[index]).name):
                self._prepared[key] = setting.matcher.prepare(model.graph)
        return self._prepared[key]


def with_noise(graph: Graph, share: float, seeds: list[int]) -> Graph:
    """White Gaussian noise on the points, with `share` of their total variance."""
    if not share:
        return graph
    points, rng = graph.require_points("noise="), np.random.default_rng(seeds)
    deviation = standardised(points)[2] * np.sqrt(share / points.shape[1])
    return graph.replace(points=points + rng.normal(0, deviation, points.shape))


def corrupted(truth: Ints, size: int, share: float, seeds: list[int]) -> Ints:
    """`truth` with `share` of its nodes, on average, sent to a wrong one of the model's `size` nodes."""
    rng = np.random.default_rng(seeds)
    start, nodes = truth.copy(), rng.permutation(len(truth))[: int(share * len(truth) + rng.random())]
    if size > 1:
        wrong = rng.integers(size - (truth[nodes] >= 0))
        start[nodes] = wrong + ((truth[nodes] >= 0) & (wrong >= truth[nodes]))
    return start
