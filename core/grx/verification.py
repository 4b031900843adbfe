"""Enrolling a writer from genuine samples and judging questioned ones, through the verifier plugins."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from grx import limits, registry
from grx.errors import GrxError, located
from grx.files import PathLike, Reader
from grx.interfaces.verifier import Verifier
from grx.model_file import ModelFile
from grx.modes import DEFAULT_MODE, as_graph, configured, each_input, recorded
from grx.pool import Pool
from grx.values.graph import Graph
from grx.values.verification import Verification

if TYPE_CHECKING:
    from grx.values.grammar import Grammar

TASK = "verify"  # the setting `task` by which a writer's file differs from a classifier's
SAMPLES = 1000  # the limit for one writer


class Writer:
    """An enrolled writer, from `enroll` or `load`. An input is a graph, a path, an image or strokes.

    >>> zigzag = [[(0, 0), (1, 3), (2, 0), (3, 3), (6, 1)]]
    >>> grx.enroll([zigzag]).verify(zigzag).accepted
    True
    """

    def __init__(self, mode: str, verifier: Verifier, enrolled: Any, reader: Reader) -> None:
        self._mode, self._verifier, self._enrolled, self.reader = mode, verifier, enrolled, reader

    @property
    def threshold(self) -> float:
        """The least score that is accepted."""
        return self._verifier.threshold

    @property
    def settings(self) -> dict[str, Any]:
        """The `model` block of the file."""
        every = {"task": TASK, "mode": self._mode, **self._verifier.settings(), **self.reader.options}
        return {name: value for name, value in every.items() if name != "engine" or value}

    def grammar(self) -> "Grammar":
        """The grammar that stores the writer."""
        with registry.find("verifier", self._mode).blamed():
            return self._verifier.grammar(self._enrolled).called("writer")

    def verify(self, graph: Any, threshold: float | None = None) -> Verification:
        """Whether the one input `graph` is this writer's, and why. `threshold` replaces the writer's own."""
        given = self.threshold if threshold is None else threshold
        least = Verifier.declared()["threshold"].convert("threshold", given)
        graph = as_graph(graph, self.reader)
        with registry.find("verifier", self._mode).blamed():
            return self._verifier.verify(graph, self._enrolled, least)

    def save(self, path: PathLike) -> None:
        """Write the whole model to the `.grm` file `path`."""
        ModelFile(path).write(self.settings, Writer.grammar, [self], Pool(workers=1))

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
    """Learn a writer from genuine samples alone, and return it.

    Args:
        genuine: Graphs, paths, images or lists of strokes. One will do, and five to ten are better.
        mode: The verifier.
        workers: See `Pool`.
        scheduler: See `Pool`.
        **options: Those of the mode, and those by which files and ink become graphs.

    >>> grx.enroll([[[(0, 0), (1, 3), (2, 0), (3, 3), (6, 1)]]], threshold=0.6)
    <Writer: mode=tolerant, threshold=0.6>
    """
    pool = Pool(workers=workers, scheduler=scheduler)
    verifier, reader = configured("verifier", mode, options)
    samples: list[Graph] = []
    for graph in each_input(lambda graph: usable(graph, verifier), genuine, reader, pool):
        samples.append(graph)
        limits.require_within(len(samples), SAMPLES, "genuine samples")
    if not samples:
        raise GrxError("there are no genuine samples to enroll")
    with registry.find("verifier", mode).blamed():
        return Writer(mode, verifier, verifier.enroll(samples, pool), recorded(reader, samples))


def restored_writer(mode: str, options: dict[str, Any], grammars: "Sequence[Grammar]") -> Writer:
    """The writer that a file's `model` block and grammar describe."""
    if (task := options.pop("task")) != TASK:
        raise GrxError(f"task = {task}: expected {TASK}, or no task for a classifier")
    if len(grammars) != 1:
        raise GrxError(f"a writer has one grammar, but the file has {len(grammars)}")
    verifier, reader = configured("verifier", mode, options)
    with located(f"grammar {grammars[0].name}"), registry.find("verifier", mode).blamed():
        return Writer(mode, verifier, verifier.restore(grammars[0]), reader)


def usable(graph: Graph, verifier: Verifier) -> Graph:
    """`graph`, if it can serve as a genuine sample."""
    if not len(graph):
        raise GrxError("the sample is blank")
    verifier.check(graph)
    return graph
