from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias, TypeVar

from numpy.typing import NDArray

from grx.errors import GrxError
from grx.files import DEFAULT_EXTRACTOR
from grx.options import Options
from grx.pool import Pool
from grx.values.graph import Graph
from grx.values.verdict import Explanation

if TYPE_CHECKING:
    from grx.values.grammar import Grammar

T = TypeVar("T")

Arrays: TypeAlias = Mapping[str, NDArray[Any]]


class Judge(ABC):
    """The classes that a recognizer has learnt. Several threads may call one judge at once."""

    recognizer: "Recognizer"  # with every choice that learning made, for the model file to record
    names: Sequence[str]

    @abstractmethod
    def grammar(self, index: int) -> "Grammar":
        """The grammar of a class, from which `Recognizer.restore` makes the same judge."""

    @abstractmethod
    def rank(self, graph: Graph, count: int) -> list[tuple[int, float, Explanation]]:
        """The `count` best classes, the best first, each with its probability. Explanations may be lazy."""

    def arrays(self) -> Arrays | None:
        """What `Recognizer.recall` needs, if that is quicker than reading the grammars."""
        return None


class Recognizer(Options, ABC):
    """A way to learn classes and judge inputs, chosen by `mode=`. A model file records its options."""

    extractor: ClassVar[str] = DEFAULT_EXTRACTOR  # for images and strokes, unless extractor= says otherwise

    @abstractmethod
    def learn(self, classes: Mapping[str, Sequence[Graph]], pool: Pool) -> Judge:
        """Learn each named class from its examples."""

    @abstractmethod
    def restore(self, grammars: "Sequence[Grammar]") -> Judge:
        """The judge that a file's grammars describe."""

    def load(self, parts: "Sequence[Callable[[], Sequence[Grammar]]]", pool: Pool) -> Judge:
        """`restore` for a file that is yet to be read. Each part reads some of its grammars."""
        return self.restore([grammar for found in pool.map(lambda read: read(), parts) for grammar in found])

    def recall(self, arrays: Arrays) -> Judge:
        """The judge that gave these `Judge.arrays`."""
        raise GrxError("this recognizer keeps no cache")


def by_name(classes: Iterable[tuple[str, T]]) -> dict[str, T]:
    """What was made of each of a file's grammars, by the grammar's name."""
    named: dict[str, T] = {}
    for name, made in classes:
        if name in named:
            raise GrxError(f"two grammars are called {name!r}; a class has one")
        named[name] = made
    return named
