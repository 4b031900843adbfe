"""Two drawings side by side: the best turn, the warp each way, and which parts found a partner."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grx.values.arrays import Bools, Floats, Ints
from grx.values.variant import Comparison, Variant
from grx_matchers.elastic.cloud import PART, WEIGHT, Cloud, Singles
from grx_matchers.elastic.warp import NO_PASSENGERS, ROUNDS, Warp, cost, mean_cost, modes, warp

WORST = 10.0  # the cost between a blank and any drawing

_TURNS = 16
_GLANCE = 2  # the rounds of a warp that only chooses between turns
_HALF_FIT = 2.6  # the cost at which the fit is 0.5
_FOUND = 0.02  # the mean squared miss up to which a stroke counts as found
_NODE_REACH = 0.35


@dataclass(frozen=True, eq=False)
class Drawing:
    """A variant, or a graph as a certain variant, with its clouds."""

    variant: Variant
    most: float = 0

    @cached_property
    def cloud(self) -> Cloud:
        return Cloud.of(self.variant, most=self.most)

    @cached_property
    def axis(self) -> float:
        """The angle of the principal axis."""
        x, y = np.linalg.inv(self.cloud.stretch / np.abs(self.cloud.stretch).max()).T @ self.cloud.points[:2]
        return float(np.angle(self.cloud.points[WEIGHT] @ (x + 1j * y) ** 2)) / 2

    def turned(self, axis: float = 0.0) -> list[Cloud]:
        """Its clouds at turns all round, the first of which gives it that principal axis."""
        turns = axis - self.axis + np.arange(_TURNS) * (2 * math.pi / _TURNS)
        return [Cloud.of(self.variant, turn, self.most) for turn in turns]

    def facing(self, other: "Drawing") -> Cloud:
        """Its cloud at the turn that suits `other` best."""
        if not (self.cloud.points.size and other.cloud.points.size):
            return self.cloud
        bends = modes(target := other.cloud.points, NO_PASSENGERS)
        return min(self.turned(other.axis), key=lambda own: cost(warp(target, bends, own.points, _GLANCE)))


@dataclass(frozen=True, eq=False)
class Pairing:
    """The drawing `a`, as the cloud `source`, against `b`."""

    a: Drawing
    b: Drawing
    source: Cloud

    @classmethod
    def of(cls, a: Drawing, b: Drawing, rotate: bool) -> "Pairing":
        return cls(a, b, a.facing(b) if rotate else a.cloud)

    @cached_property
    def fit(self) -> float:
        """From 0 to 1, which it is for equal shapes."""
        a, b = self.source.points, self.b.cloud.points
        return fit(mean_cost(a, b) if a.size and b.size else WORST * (a.size != b.size))

    @cached_property
    def forward(self) -> Warp:
        """The warp of a onto b, with a's nodes and then its curves' points as passengers."""
        passengers = self.source.place(np.concatenate([self.a.variant.points, self.a.variant.course]))
        return warp(self.source.points, modes(self.source.points, passengers), self.b.cloud.points, ROUNDS)

    @property
    def carried(self) -> Floats:
        """Where the passengers arrive, in the coordinates of b's cloud."""
        return self.forward.moved[:, 2 * self.source.points.shape[1] :].T.astype(np.float64)

    @property
    def blank(self) -> bool:
        return not (self.source.points.size and self.b.cloud.points.size)

    def mapping(self) -> Ints:
        """Nodes that the warp brings together, one to one. Like degrees settle close calls."""
        from scipy.optimize import linear_sum_assignment
        from scipy.spatial.distance import cdist

        a, b = self.a.variant, self.b.variant
        mapping = np.full(len(a), -1)
        if not self.blank:
            gaps = (
                cdist(self.carried[: len(a)], self.b.cloud.place(b.points).T, "sqeuclidean") / _NODE_REACH**2
            )
            gaps += 0.2 * (_degrees(a)[:, None] != _degrees(b))
            rows, columns = linear_sum_assignment(np.minimum(gaps, 1))
            mapping[rows] = np.where(gaps[rows, columns] < 1, columns, -1)
        return mapping

    def found(self) -> tuple[Bools, Bools]:
        """Which nodes and edges of a have a partner in b."""
        return _found(self.a.variant, self.source.points, None if self.blank else self.forward.misses)

    def comparison(self) -> Comparison:
        back = _found(
            self.b.variant,
            self.b.cloud.points,
            None if self.blank else self.forward.misses[self.source.points.shape[1] :],
        )
        return Comparison(self.fit, None, *self.found(), *back)


def fit(cost: float) -> float:
    return 1 / (1 + math.expm1(cost) / math.expm1(_HALF_FIT))


def _found(variant: Variant, cloud: Singles, misses: Singles | None) -> tuple[Bools, Bools]:
    """An edge or a dot is found if its points miss by little, and any other node with one of its edges."""
    found = np.zeros(len(variant) + len(variant.edges), np.bool_)
    if misses is not None:
        parts = cloud[PART].astype(np.int64) + len(variant)
        weight = np.bincount(parts, cloud[WEIGHT], len(found))
        found = np.bincount(parts, cloud[WEIGHT] * misses[: len(parts)], len(found)) < _FOUND * weight
    nodes, edges = found[: len(variant)][::-1].copy(), found[len(variant) :]
    nodes[variant.edges[edges]] = True
    return nodes, edges


def _degrees(variant: Variant) -> Ints:
    return np.bincount(variant.edges.ravel(), minlength=len(variant))
