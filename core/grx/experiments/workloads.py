"""What an experiment matches: the user's files, a pair file, or distorted copies of the shipped letters."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from grx import limits, registry
from grx.errors import GrxError, located
from grx.files import read
from grx.samples import Sample
from grx.values.arrays import Ints, standardised
from grx.values.graph import Graph
from grx.values.match import as_mapping, require_fit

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

    def truth(self, case: Case, model: int) -> Ints | None:
        if case.truth is not None:
            return case.truth
        ours, theirs = case.data.graph.ids, self.models[model].graph.ids
        if len(ours) != len(theirs) and all(ids[-1:] == (str(len(ids)),) for ids in (ours, theirs)):
            return None  # the ids only count the nodes
        numbers = {name: node for node, name in enumerate(theirs)}
        truth = np.array([numbers.get(name, -1) for name in ours], np.int64)
        return truth if (truth >= 0).any() else None


def each_with_each(data: Iterable[Sample], models: list[Sample]) -> Workload:
    return Workload(models, (Case(sample, range(len(models))) for sample in data))


def synthetic_letters(seed: int) -> Workload:
    files = sorted(registry.load("dataset", "letters").glob("*.ieg"))
    models = [Sample(graph.name, graph, graph.name) for graph in map(read, files)]
    rng, cases = np.random.default_rng(seed), []
    for copy in range(_COPIES):
        for index, model in enumerate(models):
            graph, truth = _distorted(model.graph, rng)
            cases.append(
                Case(
                    Sample(f"{model.name}, copy {copy + 1}", graph, model.label),
                    range(index, index + 1),
                    truth,
                )
            )
    return Workload(models, cases)


def _distorted(letter: Graph, rng: np.random.Generator) -> tuple[Graph, Ints]:
    """Jittered, sheared, turned, scaled, moved, shuffled, and sometimes given a stray stroke."""
    points, edges, truth = (
        standardised(letter.require_points("a letter"))[0],
        letter.edges,
        np.arange(len(letter)),
    )
    points = (points + rng.normal(0, _JITTER, points.shape)) @ (np.eye(2) + rng.normal(0, _SHEAR, (2, 2)))
    if rng.random() < _SPUR_RATE:
        root = rng.integers(len(letter))
        points = np.vstack([points, points[root] + rng.normal(0, _SPUR_LENGTH, 2)])
        edges, truth = np.vstack([edges, [root, len(letter)]]), np.append(truth, -1)
    turn = rng.uniform(0.5, 2) * np.exp(1j * rng.uniform(-np.pi, np.pi))
    points = points @ [[turn.real, turn.imag], [-turn.imag, turn.real]] + rng.normal(0, 1, 2)
    order = rng.permutation(len(points))
    return Graph(points[order], np.argsort(order)[edges]), truth[order]


def pair_file(path: Path, report: Callable[[GrxError], None]) -> Workload:
    """A line a pair: {"a": {"points", "edges"}, "b": {...}, "truth": [...]}. Bad lines go to `report`."""
    models: list[Sample] = []
    cases = []
    for number, line in _lines(path):
        name = f"{path}:{number}"
        try:
            with located(name):
                a, b, truth = _pair(line)
        except GrxError as error:
            report(error)
            continue
        cases.append(Case(Sample(name, a, ""), range(len(models), len(models) + 1), truth))
        models.append(Sample("b", b, ""))
    if not cases:
        raise GrxError(f"{path}: the file holds no pair")
    return Workload(models, cases)


def read_start(path: Path) -> Ints:
    """A mapping from JSON: a list, or a document with the key "mapping", as `grx run --json` prints it."""
    with located(path):
        document = _parsed("".join(line for _, line in _lines(path)))
        return as_mapping(
            document.get("mapping", "") if isinstance(document, dict) else document, "the mapping"
        )


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    with located(path):
        limits.require_within(path.stat().st_size, limits.FILE_BYTES, "bytes")
        try:
            with path.open(encoding="utf-8-sig") as file:
                yield from ((number, line) for number, line in enumerate(file, 1) if line.strip())
        except UnicodeDecodeError as error:
            raise GrxError("the file is not UTF-8 text") from error


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise GrxError(f"not valid JSON at character {error.pos + 1}: {error.msg}") from error
    except (RecursionError, ValueError) as error:
        raise GrxError("the JSON is nested too deeply, or a number in it is too long") from error


def _pair(line: str) -> tuple[Graph, Graph, Ints]:
    record = _parsed(line)
    if not isinstance(record, dict) or not {"a", "b", "truth"} <= record.keys():
        raise GrxError('expected an object with "a", "b" and "truth" on each line')
    graphs = []
    for key in "ab":
        with located(f'"{key}"'):
            if not isinstance(part := record[key], dict) or not part.keys() & {"points", "edges"}:
                raise GrxError('expected an object with "points", "edges" or both')
            if not isinstance(labels := part.get("labels"), list | None):
                raise GrxError('"labels" must be a list')
            graphs.append(Graph(part.get("points"), part.get("edges"), labels=labels))
    require_fit(truth := as_mapping(record["truth"], '"truth"'), len(graphs[0]), len(graphs[1]), '"truth"')
    return graphs[0], graphs[1], truth
