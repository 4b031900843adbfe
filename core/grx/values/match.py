"""The result of matching two graphs."""

import math
import numbers
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from grx.errors import GrxError
from grx.values.alignment import Alignment
from grx.values.arrays import Floats, Ints, frozen, whole_numbers


class InvalidMatchError(GrxError):
    """A fault of the matcher, not of its input."""


@dataclass(frozen=True, init=False, eq=False)
class Match:
    """Which node of one graph, a, is which node of another, b."""

    mapping: Ints  # for each node of a, its node in b, or -1
    score: float  # higher is better; from 0 to 1 for the built-in matchers
    transform: Alignment | None  # lays a on b, where the matcher uses coordinates
    converged: bool  # False when a budget cut the search short
    confidence: Floats | None  # for each node of a, from 0 to 1, where the matcher gives one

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
        vars(self).update(
            mapping=nodes,
            score=float(score),
            transform=transform,
            converged=bool(converged),
            confidence=sureness,
        )

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Match)
            and (self.score, self.converged) == (other.score, other.converged)
            and np.array_equal(self.mapping, other.mapping)
        )

    def __hash__(self) -> int:
        return hash((self.score, self.mapping.tobytes()))


def as_mapping(given: ArrayLike, what: str) -> Ints:
    mapping = whole_numbers(given, what)
    if mapping.ndim != 1 or np.count_nonzero(mapping < -1):
        raise GrxError(f"{what} must list, for each node, a node number or -1")
    return frozen(mapping)


def require_fit(mapping: Ints, size_a: int, size_b: int, what: str) -> None:
    """Check that `mapping` leads from a graph of `size_a` nodes into one of `size_b`."""
    if len(mapping) != size_a:
        raise GrxError(f"{what} has {len(mapping)} entries, but the first graph has {size_a} nodes")
    if np.count_nonzero(mapping >= size_b):
        node = int(mapping.argmax())
        raise GrxError(
            f"{what} sends node {node} to {mapping[node]}, but the second graph has {size_b} nodes"
        )
