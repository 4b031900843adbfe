"""What a classifier answers, and why."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from grx.values.picture import Pair, Panel, Picture


@dataclass(frozen=True)
class Part:
    """A node or an edge: of the input if it is matched or extra, and of the class if it is missing."""

    kind: Literal["node", "edge"]
    index: int  # the node's number or the edge's row, in its graph
    words: str

    def __str__(self) -> str:
        return self.words


@dataclass(frozen=True)
class Findings:
    """How an input compares with one class."""

    fit: float  # from 0 to 1, whatever the other classes are
    fits: bool
    reason: str
    matched: tuple[Part, ...] = ()
    missing: tuple[Part, ...] = ()
    extra: tuple[Part, ...] = ()


class Explanation(ABC):
    """Works out the findings only for those who ask."""

    @abstractmethod
    def findings(self) -> Findings: ...

    @abstractmethod
    def panels(self, label: str) -> "list[Panel | Pair]":
        """The input beside the class, with their parts in the tones "matched", "missing" and "extra"."""


@dataclass(frozen=True)
class Candidate:
    """A class that an input may belong to."""

    label: Any
    score: float  # its probability, given that the input is of one of the model's classes
    fit: float  # how like the class the input is, from 0 to 1
    fits: bool  # whether that is enough
    reason: str
    matched: tuple[Part, ...] = field(repr=False)
    missing: tuple[Part, ...] = field(repr=False)
    extra: tuple[Part, ...] = field(repr=False)
    explanation: Explanation = field(repr=False, compare=False)

    def panels(self) -> "list[Panel | Pair]":
        return self.explanation.panels(f"{self.label}: score {self.score:.2f}, fit {self.fit:.2f}")

    def picture(self) -> "Picture":
        """The input beside the class, for `grx.write`."""
        return explained(self.panels())

    def __str__(self) -> str:
        return f"{self.label} (score {self.score:.3f}, fit {self.fit:.2f}): {self.reason}"

    def _repr_svg_(self) -> str:
        return self.picture()._repr_svg_()


def explained(panels: "list[Panel | Pair]", title: str = "") -> "Picture":
    from grx.values.picture import Picture

    return Picture(panels, title, {"matched": "matched", "missing": "missing", "extra": "extra"})
