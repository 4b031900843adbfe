"""Learning classes from examples and naming the class of new inputs, through the recognizer plugins."""

import numbers
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any

from grx import registry
from grx.errors import GrxError, located, unknown
from grx.files import PathLike, Reader
from grx.interfaces.recognizer import Recognizer
from grx.model_file import ModelFile
from grx.modes import DEFAULT_MODE, as_graph, as_graphs, configured, each_input, recorded
from grx.options import Option
from grx.pool import Pool
from grx.values.graph import Graph
from grx.values.labels import Distribution, Nonterminal
from grx.values.verdict import Candidate, Findings
from grx.verification import restored_writer

if TYPE_CHECKING:
    from grx.values.grammar import Grammar

_COUNT = Option(None, type=int, least=1)
_MANY_EXAMPLES = 5000  # these take seconds to learn, which is worth starting processes for


class Model:
    """Classes with their `labels`, from `learn` or `load`. An input is a graph, a path, an image or strokes.

    >>> model = grx.learn([grx.Graph([(0, 0), (4, 0)]), grx.Graph([(0, 0), (0, 4)])], ["dash", "bar"])
    >>> model.labels, model.predict([grx.Graph([(1, 1), (1, 6)])])
    (('bar', 'dash'), ['bar'])
    """

    def __init__(self, mode: str, recognizer: Recognizer, classes: Mapping[Any, Any], reader: Reader) -> None:
        self._mode, self._recognizer, self._classes = mode, recognizer, list(classes.values())
        self._prepared = recognizer.prepare(self._classes)
        self.labels, self.reader = tuple(classes), reader

    @property
    def settings(self) -> dict[str, Any]:
        """The `model` block of the file."""
        labels = {"labels": "integer"} if isinstance(self.labels[0], int) else {}
        every = {"mode": self._mode, **labels, **self._recognizer.settings(), **self.reader.options}
        return {name: value for name, value in every.items() if value is not None}

    def grammar(self, label: object) -> "Grammar":
        """The grammar of the class `label`."""
        if str(label) not in (names := list(map(str, self.labels))):
            raise unknown("class", str(label), names)
        return _grammar(self._recognizer, (label, self._classes[names.index(str(label))]))

    def predict(
        self, graphs: Iterable[Any], *, workers: int | None = None, scheduler: str | None = None
    ) -> list[Any]:
        """The best label for each of `graphs`, fit or not. For `workers` and `scheduler`, see `Pool`."""
        pool = Pool(workers=workers, scheduler=scheduler)
        return list(each_input(lambda graph: self.ranked(graph, 1)[0][0], graphs, self.reader, pool))

    def rank(self, graph: Any, top: int = 3) -> list[Candidate]:
        """The `top` best classes for the one input `graph`, the best first, with scores and reasons."""
        return [explain() for _, _, explain in self.ranked(graph, top)]

    def scores(self, graph: Any) -> dict[Any, float]:
        """The probability of each of the best ten classes for `graph`, with no work spent on reasons."""
        return {label: score for label, score, _ in self.ranked(graph, 10)}

    def ranked(self, graph: Any, top: int) -> list[tuple[Any, float, Callable[[], Candidate]]]:
        """The `top` labels and scores for `graph`, each with a function that gives the whole candidate."""
        graph, entry = as_graph(graph, self.reader), registry.find("recognizer", self._mode)

        def candidate(label: Any, score: float, explain: Callable[[], Findings]) -> Candidate:
            with entry.blamed():
                return Candidate(label=label, score=score, graph=graph, **vars(explain()))

        with entry.blamed():
            ranking = self._recognizer.rank(graph, self._prepared, _COUNT.convert("top", top))
            found = [(self.labels[index], float(score), explain) for index, score, explain in ranking]
        return [(label, score, partial(candidate, label, score, explain)) for label, score, explain in found]

    def save(self, path: PathLike, *, workers: int | None = None, scheduler: str | None = None) -> None:
        """Write the whole model to the `.grm` file `path`. For `workers` and `scheduler`, see `Pool`."""
        classes, file = list(zip(self.labels, self._classes, strict=True)), ModelFile(path)
        with registry.find("recognizer", self._mode).blamed():
            pool = Pool(workers=workers, scheduler=scheduler)
            file.write(self.settings, partial(_grammar, self._recognizer), classes, pool)
            file.keep(self.settings, list(map(str, self.labels)), self._recognizer.pack(self._classes))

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
    """Learn classes from a few examples of each, and return the model.

    Args:
        graphs: The examples: graphs, paths, images or lists of strokes.
        labels: The class of each, all as text or all as whole numbers. By default, each graph's category.
        mode: The recognizer.
        workers: See `Pool`.
        scheduler: See `Pool`.
        **options: Those of the mode, `engine=`, and those by which files and ink become graphs.

    >>> grx.learn([[[(0, 2), (0, 0), (1, 0)]], [[(0, 2), (1, 0), (2, 2)]]], ["L", "V"])
    <Model: 2 classes, mode=tolerant>
    """
    pool = Pool(workers=workers, scheduler=scheduler)
    recognizer, reader = configured("recognizer", mode, options)
    examples = as_graphs(graphs, reader, pool)
    given = _labels(examples, labels)
    classes: dict[Any, list[Graph]] = {label: [] for label in sorted(set(given))}
    for graph, label in zip(examples, given, strict=True):
        classes[label].append(graph)

    def learnt(item: tuple[Any, list[Graph]]) -> tuple[Any, Any]:
        with located(f"class {item[0]}"):
            return item[0], recognizer.learn(item[1])

    with registry.find("recognizer", mode).blamed():
        recognizer = recognizer.adapted(list(classes.values()), pool)
        largest_first = sorted(classes.items(), key=lambda item: -len(item[1]))
        found = dict(pool.map(learnt, largest_first, long=len(examples) > _MANY_EXAMPLES))
        return Model(mode, recognizer, {label: found[label] for label in classes}, recorded(reader, examples))


def load(
    path: PathLike, *, engine: str | None = None, workers: int | None = None, scheduler: str | None = None
) -> Any:
    """Return the `Model` or the `Writer` in a file. Grammars with no `model` block are classes too.

    Args:
        path: A `.grm` file.
        engine: The grammar engine to use, in place of the one that the file records.
        workers: See `Pool`.
        scheduler: See `Pool`.

    >>> grx.learn([grx.Graph([(0, 0), (4, 0)])], ["dash"]).save("model.grm")
    >>> grx.load("model.grm").labels
    ('dash',)
    """
    file, pool = ModelFile(path, engine), Pool(workers=workers, scheduler=scheduler)
    with located(path):
        options = dict(file.settings)
        mode = str(options.pop("mode", DEFAULT_MODE if options else _mode_of(file)))
        options |= {"engine": engine} if engine else {}
        if "task" in options:
            return restored_writer(mode, options, [grammar for read in file.parts for grammar in read()])
        if (labels := options.pop("labels", "text")) not in ("text", "integer"):
            raise GrxError(f"labels = {labels}: expected text or integer")
        recognizer, reader = configured("recognizer", mode, options)
        with registry.find("recognizer", mode).blamed():
            names, classes = _classes(file, recognizer, pool)
            keys = list(map(_number, names)) if labels == "integer" else names
            if len(set(keys)) < len(keys):
                raise GrxError(
                    f"two grammars are called {Counter(keys).most_common(1)[0][0]!r}; a class has one"
                )
            return Model(mode, recognizer, dict(zip(keys, classes, strict=True)), reader)


def _mode_of(file: ModelFile) -> str:
    """For a file with no settings: exact if all its terminals are what that mode sees in ink."""
    grammars = [grammar for read in file.parts for grammar in read()]
    sides = [side for one in grammars for side in (one.start, *(p.right for p in one.productions))]
    labels = {label for side in sides if isinstance(side, Graph) for label in side.labels}
    terminals = {x for label in labels for x in (label if isinstance(label, Distribution) else [label])}
    seen = registry.load("extractor", registry.load("recognizer", "exact").extractor).labels
    return "exact" if all(x in seen or isinstance(x, Nonterminal) for x in terminals) else "syntactic"


def _classes(file: ModelFile, recognizer: Recognizer, pool: Pool) -> tuple[list[Any], list[Any]]:
    """The names and the classes of a file, from its cache if that has them."""
    if file.cached:
        return file.cached.names, recognizer.unpack(file.cached.arrays)

    def restored(grammar: "Grammar") -> tuple[str, Any]:
        with located(f"grammar {grammar.name}"):
            return grammar.name, recognizer.restore(grammar)

    found = list(chain.from_iterable(pool.map(lambda read: list(map(restored, read())), file.parts)))
    names, classes = [name for name, _ in found], [learnt for _, learnt in found]
    file.keep(file.settings, names, recognizer.pack(classes))
    return names, classes


def _grammar(recognizer: Recognizer, labelled: tuple[Any, Any]) -> "Grammar":
    return recognizer.grammar(labelled[1]).called(labelled[0])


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
