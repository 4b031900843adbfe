from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from grx.files import DEFAULT_EXTRACTOR
from grx.options import Options, option
from grx.pool import Pool
from grx.values.graph import Graph
from grx.values.verification import Verification

if TYPE_CHECKING:
    from grx.values.grammar import Grammar


class Examiner(ABC):
    """What a verifier has learnt of one writer. Several threads may call one examiner at once."""

    @abstractmethod
    def grammar(self) -> "Grammar":
        """The grammar from which `Verifier.restore` makes the same examiner."""

    @abstractmethod
    def verify(self, graph: Graph, threshold: float) -> Verification:
        """The verdict, which accepts a score of `threshold` or more."""


class Verifier(Options, ABC):
    """A way to tell a writer's own samples from others, chosen by `mode=`. The file records its options."""

    extractor: ClassVar[str] = DEFAULT_EXTRACTOR  # for images and strokes, unless extractor= says otherwise

    threshold: float = option(0.5, "The least score that is accepted.")

    def check(self, graph: Graph) -> None:
        """Raise a `GrxError` if `graph` cannot serve as a genuine sample."""

    @abstractmethod
    def enroll(self, genuine: Sequence[Graph], pool: Pool) -> Examiner:
        """Learn a writer from one genuine sample or more."""

    @abstractmethod
    def restore(self, grammar: "Grammar") -> Examiner:
        """The examiner that a file's grammar describes."""
