"""Learning classes from examples and naming the class of new inputs, through the recognizer plugins."""

import numbers
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from grx import model_file, registry
from grx.errors import GrxError, located, unknown
from grx.files import PathLike, Reader
from grx.interfaces.recognizer import Judge, Recognizer
from grx.model_file import ModelFile
from grx.options import Option, require_known
from grx.pool import Pool
from grx.values.graph import Graph
from grx.values.verdict import Candidate, Explanation

if TYPE_CHECKING:
    from grx.values.grammar import Grammar

R = TypeVar("R")

DEFAULT_MODE = "tolerant"

_COUNT = Option(None, type=int, least=1)


class Model:
    """Learnt classes. An input is a graph, the path of a file, an image or a list of pen strokes."""

    def __init__(self, judge: Judge, mode: str, reading: Mapping[str, Any], numbered: bool) -> None:
        self._judge, self._mode, self._numbered = judge, mode, numbered
        self.reader = Reader(**reading)
        self.labels: tuple[Any, ...] = tuple(map(_number if numbered else str, judge.names))

    @property
    def settings(self) -> dict[str, Any]:
        """The `model` block of the file."""
        labels = {"labels": "integer"} if self._numbered else {}
        every = {"mode": self._mode, **labels, **self._judge.recognizer.settings(), **self.reader.options}
        return {name: value for name, value in every.items() if value is not None}

    def grammar(self, label: object) -> "Grammar":
        """The grammar of one class."""
        if str(label) not in self._judge.names:
            raise unknown("class", str(label), self._judge.names)
        return self._judge.grammar(self._judge.names.index(str(label)))

    def predict(
        self, graphs: Iterable[Any], *, workers: int | None = None, scheduler: str | None = None
    ) -> list[Any]:
        """The best label for each input, whether it fits or not."""
        return list(each_input(self._best, graphs, self.reader, Pool(workers=workers, scheduler=scheduler)))

    def rank(self, graph: Any, top: int = 3) -> list[Candidate]:
        """The `top` best classes for one input, the best first, with scores and reasons."""
        return [
            Candidate(label, score, **vars(why.findings()), explanation=why)
            for label, score, why in self.ranked(graph, top)
        ]

    def scores(self, graph: Any) -> dict[Any, float]:
        """The probability of each of the best ten classes, without the work of explaining them."""
        return {label: score for label, score, _ in self.ranked(graph, 10)}

    def ranked(self, graph: Any, top: int) -> list[tuple[Any, float, Explanation]]:
        """The labels and scores of `rank`, with explanations that are worked out only if asked."""
        graph, top = as_graph(graph, self.reader), _COUNT.convert("top", top)
        with registry.find("recognizer", self._mode).blamed():
            found = self._judge.rank(graph, top)
        return [(self.labels[index], score, why) for index, score, why in found]

    def save(self, path: PathLike, *, workers: int | None = None, scheduler: str | None = None) -> None:
        """Write the whole model as a `.grm` file."""
        pool = Pool(workers=workers, scheduler=scheduler)
        model_file.write(path, self.settings, self._judge.grammar, len(self.labels), pool)
        ModelFile(path).keep(self.settings, self._judge.arrays())

    def _best(self, graph: Graph) -> Any:
        return self.ranked(graph, 1)[0][0]

    def __repr__(self) -> str:
        return f"<Model: {len(self.labels)} classes, mode={self._mode}>"


def learn(
    graphs: Iterable[Any],
    labels: Iterable[Any] | None = None,
    *,
    mode: str = DEFAULT_MODE,
    workers: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Model:
    """Learn a grammar for each label, which is text or a whole number; by default each graph's category.

    The options are those of the mode, and those by which files and ink become graphs.
    """
    pool, (recognizer, reader) = Pool(workers=workers, scheduler=scheduler), configured(mode, options)
    examples = _examples(graphs, reader, pool)
    given = _labels(examples, labels)
    classes: dict[str, list[Graph]] = {str(label): [] for label in sorted(set(given))}
    for graph, label in zip(examples, given, strict=True):
        classes[str(label)].append(graph)
    reading = model_file.reading_settings(reader, any("ink" in graph.graph_attributes for graph in examples))
    with registry.find("recognizer", mode).blamed():
        return Model(recognizer.learn(classes, pool), mode, reading, isinstance(given[0], int))


def load(path: PathLike, *, workers: int | None = None, scheduler: str | None = None) -> Any:
    """The model or the writer in a `.grm` file. Grammars with no `model` block are classes in mode=exact."""
    file, pool = ModelFile(path), Pool(workers=workers, scheduler=scheduler)
    with located(path):
        settings = dict(file.settings)
        if "task" in settings:
            from grx.verification import Writer

            return Writer.restore(settings, [grammar for read in file.parts for grammar in read()])
        mode, labels = (
            str(settings.pop("mode", DEFAULT_MODE if settings else "exact")),
            settings.pop("labels", "text"),
        )
        if labels not in ("text", "integer"):
            raise GrxError(f"labels = {labels}: expected text or integer")
        recognizer, reader = configured(mode, settings)
        with registry.find("recognizer", mode).blamed():
            judge = (
                recognizer.load(file.parts, pool) if file.cached is None else recognizer.recall(file.cached)
            )
        if file.cached is None:
            file.keep(file.settings, judge.arrays())
        return Model(judge, mode, reader.options, labels == "integer")


def configured(mode: str, options: Mapping[str, Any], kind: str = "recognizer") -> tuple[Any, Reader]:
    """The plugin of a mode with its options, and a reader with the rest."""
    plugin = registry.load(kind, mode)
    reading = {name: value for name, value in options.items() if name not in plugin.declared()}
    if plugin.extractor != Recognizer.extractor:
        reading.setdefault("extractor", plugin.extractor)
    if reading:
        readers = Reader.plugins(reading.get("extractor", plugin.extractor))
        require_known(reading, chain(["extractor"], *(other.declared() for other in (plugin, *readers))))
    return plugin.pick(options), Reader(**reading)


def as_graph(given: Any, reader: Reader) -> Graph:
    """A graph as it is, or the one that `reader` makes of a file, an image or strokes."""
    if isinstance(given, Graph):
        return given
    if not isinstance(given, str | os.PathLike):
        from grx.inking import as_ink

        return reader.extractor.extract(as_ink(given))
    graphs = reader.graphs(given)
    if len(graphs) != 1:
        raise GrxError(f"{given}: expected one graph, but found {len(graphs)}; grx.read_all reads them all")
    return graphs[0]


def each_input(
    function: Callable[[Graph], R], inputs: Iterable[Any], reader: Reader, pool: Pool
) -> Iterator[R]:
    """Stream `function` of each input's graph. An error names the input."""
    if isinstance(inputs, str | Path) or not isinstance(inputs, Iterable):
        raise GrxError(f"expected a list of inputs, not one {type(inputs).__name__}: put it in brackets")

    def run(item: tuple[int, Any]) -> R:
        index, given = item
        with located(given if isinstance(given, str | os.PathLike) else f"graphs[{index}]"):
            return function(as_graph(given, reader))

    if not isinstance(inputs, Sized):
        return pool.map(run, enumerate(inputs))
    return pool.map(run, list(enumerate(inputs))) if len(inputs) > 1 else map(run, enumerate(inputs))


def _examples(inputs: Iterable[Any], reader: Reader, pool: Pool) -> list[Graph]:
    if isinstance(inputs, list | tuple) and all(isinstance(given, Graph) for given in inputs):
        return list(inputs)
    return list(each_input(lambda graph: graph, inputs, reader, pool))


def _labels(examples: list[Graph], given: Iterable[Any] | None) -> list[Any]:
    if not examples:
        raise GrxError("there are no examples to learn from")
    if given is not None and not isinstance(given, Iterable):
        raise GrxError(f"expected a list of labels, not {given!r}")
    labels = [graph.category for graph in examples] if given is None else list(given)
    if len(labels) != len(examples):
        raise GrxError(f"there are {len(examples)} graphs but {len(labels)} labels")
    if all(isinstance(label, numbers.Integral) and not isinstance(label, bool) for label in labels):
        return list(map(int, labels))
    for index, label in enumerate(labels):
        if not isinstance(label, str) or not label:
            raise GrxError(
                f"the label of graphs[{index}] is {label!r}: give all as text, or all as whole numbers"
            )
    return list(map(str, labels))


def _number(name: str) -> int:
    try:
        return int(name)
    except ValueError:
        raise GrxError(f"labels = integer, but a grammar is called {name!r}") from None
