"""What an experiment matches: the user's files, or distorted copies of the shipped letters."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from grx import registry
from grx.files import read
from grx.values.arrays import Ints, standardised
from grx.values.graph import Graph
from grx_cli.samples import Sample

_COPIES = 10
_JITTER, _SHEAR = 0.05, 0.08  # standard deviations, on a letter of unit radius
_SPUR_RATE, _SPUR_LENGTH = 0.3, 0.3


@dataclass(frozen=True)
class Case:
    """A data graph, and the models to match it with."""

    data: Sample
    models: range
    truth: Ints | None = None  # where there is none, equal ids are taken to mark the same node


@dataclass(frozen=True)
class Workload:
    models: list[Sample]
    cases: Iterable[Case]  # a list, or a stream

    def peeked(self) -> "tuple[Workload, list[Graph]]":
        """The same workload, and the graphs that are known so far: of a stream, only the first."""
        cases = self.cases
        seen = cases if isinstance(cases, list) else list(islice(cases := iter(cases), 1))
        graphs = [sample.graph for sample in (*self.models, *(case.data for case in seen))]
        return self if seen is cases else Workload(self.models, chain(seen, cases)), graphs

    def truth(self, case: Case, model: int) -> Ints | None:
        if case.truth is not None:
            return case.truth
        ours, theirs = case.data.graph, self.models[model].graph
        if _ids_only_count(ours, theirs):
            return None
        numbers = {name: node for node, name in enumerate(theirs.ids)}
        truth = np.array([numbers.get(name, -1) for name in ours.ids], np.int64)
        return truth if (truth >= 0).any() else None


def only_numbered(*graphs: Graph) -> bool:
    """Whether the ids do no more than count the nodes, as those of a table without ids do."""
    return all(graph.ids == tuple(map(str, range(1, len(graph) + 1))) for graph in graphs)


def _ids_only_count(a: Graph, b: Graph) -> bool:
    """Nodes 1 to n are the same landmarks only if there are as many, and no extractor chose their order."""
    if any(graph.ids[-1:] != (str(len(graph)),) for graph in (a, b)):
        return False
    extracted = "ink" in a.graph_attributes or "ink" in b.graph_attributes
    return len(a) != len(b) or (extracted and a != b)


def each_with_each(data: Iterable[Sample], models: list[Sample]) -> Workload:
    return Workload(models, (Case(sample, range(len(models))) for sample in data))


def synthetic_letters(seed: int) -> Workload:
    files = sorted(registry.load("dataset", "letters").glob("*.ieg"))
    models = [Sample(graph.name, graph, graph.name) for graph in map(read, files)]
    rng, cases = np.random.default_rng(seed), []
    for copy in range(_COPIES):
        for index, model in enumerate(models):
            graph, truth = _distorted(model.graph, rng)
            sample = Sample(f"{model.name}, copy {copy + 1}", graph, model.label)
            cases.append(Case(sample, range(index, index + 1), truth))
    return Workload(models, cases)


def _distorted(letter: Graph, rng: np.random.Generator) -> tuple[Graph, Ints]:
    """Jittered, sheared, turned, scaled, moved, shuffled, and sometimes given a stray stroke."""
    points = standardised(letter.require_points("a letter"))[0]
    edges, truth = letter.edges, np.arange(len(letter))
    points = (points + rng.normal(0, _JITTER, points.shape)) @ (np.eye(2) + rng.normal(0, _SHEAR, (2, 2)))
    if rng.random() < _SPUR_RATE:
        root = rng.integers(len(letter))
        points = np.vstack([points, points[root] + rng.normal(0, _SPUR_LENGTH, 2)])
        edges, truth = np.vstack([edges, [root, len(letter)]]), np.append(truth, -1)
    turn = rng.uniform(0.5, 2) * np.exp(1j * rng.uniform(-np.pi, np.pi))
    points = points @ [[turn.real, turn.imag], [-turn.imag, turn.real]] + rng.normal(0, 1, 2)
    order = rng.permutation(len(points))
    return Graph(points[order], np.argsort(order)[edges]), truth[order]
