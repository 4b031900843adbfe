from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from numpy.typing import NDArray

from grx.errors import GrxError
from grx.files import DEFAULT_EXTRACTOR
from grx.options import Options
from grx.pool import Pool
from grx.values.graph import Graph
from grx.values.verdict import Explanation

if TYPE_CHECKING:
    from grx.values.grammar import Grammar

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

    def recall(self, arrays: Arrays) -> Judge:
        """The judge that gave these `Judge.arrays`."""
        raise GrxError("this recognizer keeps no cache")


def by_name(grammars: "Sequence[Grammar]") -> "dict[str, Grammar]":
    """A file's grammars by the class that each stands for."""
    named: dict[str, Grammar] = {}
    for grammar in grammars:
        if named.setdefault(grammar.name, grammar) is not grammar:
            raise GrxError(f"two grammars are called {grammar.name!r}; a class has one")
    return named
