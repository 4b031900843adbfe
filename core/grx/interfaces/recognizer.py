from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

from grx.files import DEFAULT_EXTRACTOR
from grx.options import Options, option
from grx.pool import Pool
from grx.values.arrays import Arrays
from grx.values.graph import Graph
from grx.values.verdict import Findings

if TYPE_CHECKING:
    from grx.values.grammar import Grammar


class Mode(Options):
    """What recognizers and verifiers share. `mode=` chooses one, and the file records its options."""

    extractor: ClassVar[str] = DEFAULT_EXTRACTOR
    """The extractor for images and strokes, unless `extractor=` names another."""

    engine: str | None = option(None, "The grammar engine; by default setpl.")

    def grammar(self, learnt: Any) -> "Grammar":
        """The grammar that stores what was `learnt`. By default, that is a grammar already."""
        return learnt  # type: ignore[no-any-return]

    def restore(self, grammar: "Grammar") -> Any:
        """What was learnt, from its `grammar` in a file. By default, the grammar itself."""
        return grammar


class Recognizer(Mode, ABC):
    """Learns classes and ranks them for an input. Only `learn` and `rank` are required.

    Several threads may call one recognizer at once. For random graphs, an `Aligner` is less work.

    >>> exact, graph = grx.registry.load("recognizer", "exact")(), grx.Graph([(0, 0), (1, 0)])
    >>> [(index, score) for index, score, _ in exact.rank(graph, exact.prepare([exact.learn([graph])]), 1)]
    [(0, 1.0)]
    """

    def adapted(self, classes: Sequence[Sequence[Graph]], pool: Pool) -> Self:
        """A copy whose open options are settled by the examples of all `classes`, working on `pool`."""
        return self

    @abstractmethod
    def learn(self, examples: Sequence[Graph]) -> Any:
        """One class from its `examples`: a `Grammar`, or anything that `grammar` and `restore` convert."""

    def prepare(self, classes: Sequence[Any]) -> Any:
        """The work that is done once a model. By default, the list of learnt `classes` as it is."""
        return classes

    @abstractmethod
    def rank(
        self, graph: Graph, prepared: Any, count: int
    ) -> list[tuple[int, float, Callable[[], Findings]]]:
        """The `count` best `prepared` classes for `graph`: index, probability and a function to say why."""

    def pack(self, classes: Sequence[Any]) -> Arrays | None:
        """The learnt `classes` as named arrays for the cache, if those load faster than grammars do."""
        return None

    def unpack(self, arrays: Arrays) -> list[Any]:
        """The classes that `pack` made `arrays` of."""
        raise NotImplementedError
