"""What a verifier answers, and how often such answers are wrong."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from grx.errors import GrxError
from grx.values.picture import Picture
from grx.values.plain import plain_fields
from grx.values.results import Result
from grx.values.verdict import Part

__all__ = ["error_rates"]


@dataclass(frozen=True)
class Verification(Result):
    """Whether a sample is `accepted` as a writer's, with the `reason` and a `score` on one scale for all.

    Higher scores are more likely genuine, and `cues` has the score that each kind of evidence gives alone.
    `deviating` are parts of the input, and `missing` of the most similar genuine sample. `draw` makes the
    picture from a caption.

    >>> grx.enroll([dash := grx.Graph([(0, 0), (4, 0)])], mode="exact").verify(dash).outcome
    'accepted, score 1.00'
    """

    accepted: bool
    score: float
    reason: str
    cues: Mapping[str, float]
    deviating: tuple[Part, ...] = field(repr=False)
    missing: tuple[Part, ...] = field(repr=False)
    draw: Callable[[str], Picture] = field(repr=False, compare=False)

    @property
    def outcome(self) -> str:
        """The verdict and the score, in words."""
        return f"{'accepted' if self.accepted else 'rejected'}, score {self.score:.2f}"

    def as_dict(self) -> dict[str, Any]:
        """The verdict, its score and its reasons."""
        return plain_fields(self, "accepted", "score", "reason", "cues", "deviating", "missing")

    def picture(self, name: str = "") -> Picture:
        """The input, called `name`, with the strokes that deviate."""
        return self.draw(f"{name}: {self.outcome}" if name else self.outcome)

    def __str__(self) -> str:
        return f"{self.outcome}: {self.reason}"

    def __bool__(self) -> bool:
        return self.accepted


@dataclass(frozen=True)
class ErrorRates:
    """Shares from 0 to 1. A rate is None without the samples that it needs."""

    genuine: int
    forged: int
    far: float | None  # of the forgeries, those accepted
    frr: float | None  # of the genuine samples, those rejected
    eer: float | None  # both, where a threshold makes them equal
    eer_threshold: float | None

    def __str__(self) -> str:
        lines = [f"FAR: {self.far:.1%} of {self.forged} forged accepted."] if self.far is not None else []
        lines += [f"FRR: {self.frr:.1%} of {self.genuine} genuine rejected."] if self.frr is not None else []
        if self.eer is not None:
            lines.append(f"Equal error rate: {self.eer:.1%}, at threshold={self.eer_threshold:.3g}.")
        return "\n".join(lines)


def error_rates(genuine: Sequence[float], forged: Sequence[float], threshold: float = 0.5) -> ErrorRates:
    """How often a verifier errs, from the scores of `genuine` and of `forged` samples.

    The result has `far`, the share of forgeries accepted at `threshold`; `frr`, that of genuine samples
    rejected; and `eer`, their value where they are equal, at `eer_threshold`. Without samples, they are None.

    >>> error_rates(genuine=[0.9, 0.8, 0.7, 0.4], forged=[0.1, 0.2]).frr
    0.25
    """
    own, other = _sorted(genuine), _sorted(forged)
    far = float(np.mean(other >= threshold)) if len(other) else None
    frr = float(np.mean(own < threshold)) if len(own) else None
    if far is None or frr is None:
        return ErrorRates(len(own), len(other), far, frr, None, None)
    cuts = np.union1d(own, other)
    fars = np.append(1 - np.searchsorted(other, cuts) / len(other), 0)
    frrs = np.append(np.searchsorted(own, cuts) / len(own), 1)
    gaps = frrs - fars  # rises strictly from -1 to 1, so the two rates cross once
    above = int(np.searchsorted(gaps, -1e-12))
    between = (float(cuts[above - 1]) + float(cuts[min(above, len(cuts) - 1)])) / 2
    return ErrorRates(len(own), len(other), far, frr, float(np.interp(0, gaps, fars)), between)


def _sorted(scores: Sequence[float]) -> "np.typing.NDArray[np.float64]":
    try:
        values = np.sort(np.fromiter(scores, np.float64))
    except (TypeError, ValueError):
        values = np.array([np.nan])
    if np.isnan(values).any():
        raise GrxError("expected a list of scores, such as [writer.verify(g).score for g in graphs]")
    return values
