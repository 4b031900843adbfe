"""Plain and random labels as log-probabilities, as headings and as text."""

import cmath
import math

from grx import Directions, Distribution
from grx.values import Label


def log_probs(label: Label) -> dict[str, float]:
    if isinstance(label, Distribution):
        return {outcome: math.log(chance) for outcome, chance in label.items()}
    return {str(label): 0.0}


def best_outcome(expected: dict[str, float], found: Label) -> tuple[float, str] | None:
    """The log of the highest joint probability of an outcome under both labels, and that outcome."""
    shared = [
        (expected[outcome] + w, outcome) for outcome, w in log_probs(found).items() if outcome in expected
    ]
    return max(shared, default=None)


def log_likelihood(expected: dict[str, float], found: Label) -> float | None:
    """The log-probability of the input's label, or of its best outcome. None if it is impossible."""
    if type(found) is str:
        return expected.get(found)
    best = best_outcome(expected, found)
    return best[0] if best else None


def headings(directions: Directions) -> dict[str, complex]:
    """Each direction as a unit vector x + yi, with north up."""
    names = directions.names
    return {name: cmath.rect(1, math.tau * (0.25 - i / len(names))) for i, name in enumerate(names)}


def label_text(label: Label) -> str:
    if isinstance(label, Distribution):
        return "{" + ", ".join(f"{outcome}({chance:.3g})" for outcome, chance in label.items()) + "}"
    return str(label)
