"""How alike two samples are: in shape, and in where the pen's trace swells and darkens.

A forger copies the outline, but seldom the pressure and speed that leave those patterns. Each point is paired
with the point of the other sample that has the most similar surroundings nearby, and the pairs are compared.
"""

import math
from typing import NamedTuple

import numpy as np

from grx.values import Floats, Ints
from grx_recognition.verification.specimen import Specimen

CUES = "shape", "width", "shade"

# Squared distances between two points, in surroundings and position.
_CLOSE = 0.06  # as good as none
_CHANCE = 0.36  # usual between the partners in unrelated signatures
_MOST_CORRELATION = 0.9


class Side(NamedTuple):
    """What the points of one sample found in the other."""

    partners: Ints
    distances: Floats

    @property
    def shape(self) -> Floats:
        """The evidence at each point. A logarithm, so that one stray stroke cannot outweigh the rest."""
        return np.log(_CHANCE / (self.distances + _CLOSE))


class Likeness(NamedTuple):
    cues: Floats  # the evidence of each of CUES: about 0 for unrelated samples, and the more the more alike
    forward: Side
    backward: Side


def likeness(a: Specimen, b: Specimen) -> Likeness:
    """Neither sample may be blank."""
    forward, backward = _paired(a, b)
    weights = np.concatenate([a.weights, b.weights]) / 2
    shape = weights @ np.concatenate([forward.shape, backward.shape])
    trust = weights / np.sqrt(np.concatenate([forward.distances, backward.distances]) + _CLOSE)
    ours = np.hstack([a.pen, a.pen[:, backward.partners]])
    theirs = np.hstack([b.pen[:, forward.partners], b.pen])
    pen = [_agreement(x, y, trust / trust.sum()) for x, y in zip(ours, theirs, strict=True)]
    return Likeness(np.array([shape, *pen]), forward, backward)


def _paired(a: Specimen, b: Specimen) -> tuple[Side, Side]:
    """Nearest neighbours both ways, at the tilt of `a` at which they are nearest."""
    tilted, theirs = a.tilted, b.upright
    costs = tilted @ (-2 * theirs.T)
    costs += (theirs**2).sum(axis=1)
    costs += (tilted**2).sum(axis=2, keepdims=True)
    tilt = (np.log(costs.min(axis=2) + _CLOSE) @ a.weights).argmin()
    both = costs[tilt], costs[tilt].T
    forward, backward = (Side(table.argmin(axis=1), table.min(axis=1).astype(np.float64)) for table in both)
    return forward, backward


def _agreement(x: Floats, y: Floats, weights: Floats) -> float:
    """Fisher's z of the correlation, on which scale its noise is the same for all writers."""
    x, y = x - weights @ x, y - weights @ y
    correlation = float(weights @ (x * y)) / math.sqrt((weights @ x**2) * (weights @ y**2) + 1e-12)
    return math.atanh(min(max(correlation, -_MOST_CORRELATION), _MOST_CORRELATION))
