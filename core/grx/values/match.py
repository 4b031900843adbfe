"""The result of matching two graphs."""

import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from grx.errors import GrxError
from grx.values.alignment import Alignment
from grx.values.arrays import Floats, Ints, as_mapping, frozen
from grx.values.graph import Graph
from grx.values.picture import Layer, Pair, Picture, Tone
from grx.values.plain import plain_fields
from grx.values.results import Result


class InvalidMatchError(GrxError):
    """A fault of the matcher, not of its input."""


@dataclass(frozen=True, init=False, eq=False)
class Match(Result):
    """Which node of one graph, a, is which node of another, b.

    Args:
        mapping: For each node of a, its node in b, or -1.
        score: Higher is better; from 0 to 1 for the built-in matchers.
        transform: Lays a on b, where the matcher uses coordinates.
        converged: False when a budget cut the search short.
        confidence: For each node of a, from 0 to 1, where the matcher gives one.

    >>> print(grx.Match([1, -1, 0], score=0.5))
    2 of 3 nodes matched, score 0.500
    """

    mapping: Ints
    score: float
    transform: Alignment | None
    converged: bool
    confidence: Floats | None

    def __init__(
        self,
        mapping: ArrayLike,
        score: float = 0.0,
        transform: Alignment | None = None,
        converged: bool = True,
        confidence: ArrayLike | None = None,
    ) -> None:
        try:
            nodes = as_mapping(mapping, "the mapping")
            sureness = None if confidence is None else frozen(np.array(confidence, np.float64))
        except (GrxError, TypeError, ValueError) as error:
            raise InvalidMatchError(str(error)) from error
        if not isinstance(score, float | numbers.Real) or math.isnan(score):
            raise InvalidMatchError(f"the score of a match must be a number, not {score!r}")
        if sureness is not None and sureness.shape != nodes.shape:
            raise InvalidMatchError(f"expected {len(nodes)} confidences, not the shape {sureness.shape}")
        vars(self).update(mapping=nodes, score=float(score), transform=transform)
        vars(self).update(converged=bool(converged), confidence=sureness)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Match)
            and (self.score, self.converged) == (other.score, other.converged)
            and np.array_equal(self.mapping, other.mapping)
        )

    def __hash__(self) -> int:
        return hash((self.score, self.mapping.tobytes()))

    def between(self, a: Graph, b: Graph) -> Self:
        """The same match, knowing that it is of the graphs `a` and `b`, as `picture` needs."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _graphs=(a, b))
        return twin

    def as_dict(self) -> dict[str, Any]:
        """The mapping, score, transform, convergence and confidences."""
        return plain_fields(self, "mapping", "score", "transform", "converged", "confidence")

    def picture(self, caption: str = "", truth: Ints | None = None) -> Picture:
        """Both graphs under `caption`, with a line a pair. Pairs that the mapping `truth` lacks stand out."""
        a, b = self._sides()
        legend: dict[Tone, str] = {"matched": "matched", "extra": "data only", "missing": "model only"}
        tones: dict[int, Tone] = {}
        if truth is not None:
            wrong = np.flatnonzero((self.mapping >= 0) & (self.mapping != truth))
            tones, legend["deviating"] = dict.fromkeys(wrong.tolist(), "deviating"), "matched wrongly"
        pair = Pair(Layer(a, node_tones=tones), b, self.mapping, caption or str(self))
        return Picture([pair], legend=legend)

    def summary(self, *remarks: str) -> str:
        """The match in words, with any `remarks` before the score."""
        parts = [self._count(), *remarks]
        parts += [f"score {self.score:.3f}"] + ["cut short by the matcher's budget"] * (not self.converged)
        return ", ".join(parts)

    def details(self) -> Sequence[str]:
        """Lines that say more than the summary; none for a plain match."""
        return ()

    def _count(self) -> str:
        return f"{np.count_nonzero(self.mapping >= 0)} of {len(self.mapping)} nodes matched"

    def _sides(self) -> tuple[Graph, Graph]:
        if "_graphs" not in vars(self):
            raise GrxError("the match does not know its graphs: use match.between(a, b).picture()")
        a, b = vars(self)["_graphs"]
        return a, b

    def __str__(self) -> str:
        return self.summary()

    def _repr_svg_(self) -> str | None:
        return super()._repr_svg_() if "_graphs" in vars(self) else None
