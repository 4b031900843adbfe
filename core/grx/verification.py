"""Enrolling a writer from genuine samples and judging questioned ones, through the verifier plugins."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from grx import limits, model_file, registry
from grx.errors import GrxError
from grx.files import PathLike, Reader
from grx.interfaces.verifier import Examiner, Verifier
from grx.pool import Pool
from grx.recognition import DEFAULT_MODE, as_graph, configured, each_input
from grx.values.graph import Graph
from grx.values.verification import Verification

if TYPE_CHECKING:
    from grx.values.grammar import Grammar

TASK = "verify"  # the setting `task` by which a writer's file differs from a classifier's
SAMPLES = 1000  # the limit for one writer


class Writer:
    """An enrolled writer. An input is a graph, the path of a file, an image or a list of pen strokes."""

    def __init__(self, verifier: Verifier, examiner: Examiner, mode: str, reading: Mapping[str, Any]) -> None:
        self._verifier, self._examiner, self._mode = verifier, examiner, mode
        self.reader = Reader(**reading)

    @classmethod
    def restore(cls, settings: Mapping[str, Any], grammars: "Sequence[Grammar]") -> "Writer":
        """The writer that a file's `model` block and grammar describe."""
        options = dict(settings)
        if (task := options.pop("task")) != TASK:
            raise GrxError(f"task = {task}: expected {TASK}, or no task for a classifier")
        if len(grammars) != 1:
            raise GrxError(f"a writer has one grammar, but the file has {len(grammars)}")
        mode = str(options.pop("mode", DEFAULT_MODE))
        verifier, reader = configured(mode, options, "verifier")
        return cls(verifier, verifier.restore(grammars[0]), mode, reader.options)

    @property
    def threshold(self) -> float:
        return self._verifier.threshold

    @property
    def settings(self) -> dict[str, Any]:
        """The `model` block of the file."""
        return {"task": TASK, "mode": self._mode, **self._verifier.settings(), **self.reader.options}

    def grammar(self) -> "Grammar":
        return self._examiner.grammar()

    def verify(self, graph: Any, threshold: float | None = None) -> Verification:
        """Whether one input is this writer's, with a score and the reasons."""
        given = self.threshold if threshold is None else threshold
        least = Verifier.declared()["threshold"].convert("threshold", given)
        graph = as_graph(graph, self.reader)
        with registry.find("verifier", self._mode).blamed():
            return self._examiner.verify(graph, least)

    def save(self, path: PathLike) -> None:
        """Write the whole model as a `.grm` file."""
        model_file.write(path, self.settings, lambda _: self.grammar(), 1, Pool(workers=1))

    def __repr__(self) -> str:
        return f"<Writer: mode={self._mode}, threshold={self.threshold}>"


def enroll(
    genuine: Iterable[Any],
    *,
    mode: str = DEFAULT_MODE,
    workers: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Writer:
    """Learn a writer from genuine samples alone. One will do, and five to ten are better.

    The options are those of the mode, and those by which files and ink become graphs.
    """
    pool = Pool(workers=workers, scheduler=scheduler)
    verifier, reader = configured(mode, options, "verifier")
    samples: list[Graph] = []
    for graph in each_input(lambda graph: usable(graph, verifier), genuine, reader, pool):
        samples.append(graph)
        limits.require_within(len(samples), SAMPLES, "genuine samples")
    if not samples:
        raise GrxError("there are no genuine samples to enroll")
    reading = model_file.reading_settings(reader, any("ink" in graph.graph_attributes for graph in samples))
    with registry.find("verifier", mode).blamed():
        return Writer(verifier, verifier.enroll(samples, pool), mode, reading)


def usable(graph: Graph, verifier: Verifier) -> Graph:
    """`graph`, if it can serve as a genuine sample."""
    if not len(graph):
        raise GrxError("the sample is blank")
    verifier.check(graph)
    return graph
