"""Two drawings side by side: the best turn, the warp, and which parts found a partner."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from grx import Comparison, Variant
from grx.values import Bools, Floats, Ints, Singles
from grx_matchers.elastic.cloud import PART, WEIGHT, Cloud
from grx_matchers.elastic.costs import SHORT_ROUNDS, WORST, both_ways, fit, one_way
from grx_matchers.elastic.histograms import histogram
from grx_matchers.elastic.registration import NO_QUERY_POINTS, ROUNDS, basis, warp

_TURNS = 16
_FOUND = 0.02  # the mean squared miss up to which a stroke counts as found
_NODE_REACH = 0.35  # how far from a node its partner may lie


@dataclass(frozen=True, eq=False)
class Drawing:
    """A variant, or a graph as a certain variant, with its cloud."""

    variant: Variant
    cloud: Cloud

    @classmethod
    def of(cls, variant: Variant, turn: float = 0.0) -> "Drawing":
        return cls(variant, Cloud.of(variant, turn))

    @property
    def blank(self) -> bool:
        return not self.cloud.points.size

    @cached_property
    def axis(self) -> float:
        """The angle of the principal axis."""
        points, _, stretch = self.cloud
        x, y = np.linalg.solve(stretch.T / np.abs(stretch).max(), points[:2])
        return float(np.angle(points[WEIGHT] @ (x + 1j * y) ** 2)) / 2

    @cached_property
    def histogram(self) -> NDArray[np.uint8]:
        return histogram(self.cloud.points)

    def turns(self, axis: float = 0.0) -> list["Drawing"]:
        """Itself at turns all round, the first of which gives it that principal axis."""
        return [Drawing.of(self.variant, axis - self.axis + 2 * math.pi * k / _TURNS) for k in range(_TURNS)]

    def turned_to(self, other: "Drawing") -> "Drawing":
        """Itself at the turn that suits `other` best."""
        if self.blank or other.blank:
            return self
        bends = basis(target := other.cloud.points, NO_QUERY_POINTS)
        return min(
            self.turns(other.axis), key=lambda own: one_way(target, bends, own.cloud.points, SHORT_ROUNDS)
        )


@dataclass(frozen=True, eq=False)
class Pairing:
    a: Drawing
    b: Drawing

    @classmethod
    def of(cls, a: Drawing, b: Drawing, rotate: bool) -> "Pairing":
        return cls(a.turned_to(b) if rotate else a, b)

    @property
    def blank(self) -> bool:
        return self.a.blank or self.b.blank

    @property
    def fit(self) -> float:
        if self.blank:
            return fit(WORST * (self.a.blank != self.b.blank))
        a, b = self.a.cloud.points, self.b.cloud.points
        return fit(sum(both_ways(a, basis(a, NO_QUERY_POINTS), b)) / 2)

    @cached_property
    def forward(self) -> tuple[Singles, Singles]:
        """The moved points and the misses when a is warped onto b. a's nodes and curves are query points.

        Strokes without a partner hardly pull, so that they stand out.
        """
        variant, cloud = self.a.variant, self.a.cloud
        queries = cloud.place(np.concatenate([variant.points, variant.course]))
        return warp(cloud.points, basis(cloud.points, queries), self.b.cloud.points, ROUNDS, _FOUND)[:2]

    @property
    def carried(self) -> Singles:
        """Where a's nodes and then its curves' points arrive, in the coordinates of b's cloud."""
        return self.forward[0][:, 2 * self.a.cloud.points.shape[1] :]

    def mapping(self) -> Ints:
        """Nodes that the warp brings together, one to one. Like degrees settle close calls."""
        from scipy.optimize import linear_sum_assignment
        from scipy.spatial.distance import cdist

        a, b = self.a.variant, self.b.variant
        mapping = np.full(len(a), -1)
        if not self.blank:
            gaps: Floats = cdist(self.carried.T[: len(a)], self.b.cloud.place(b.points).T, "sqeuclidean")
            gaps = gaps / _NODE_REACH**2 + 0.2 * (a.degrees()[:, None] != b.degrees())
            rows, columns = linear_sum_assignment(np.minimum(gaps, 1))
            mapping[rows] = np.where(gaps[rows, columns] < 1, columns, -1)
        return mapping

    def found(self, back: bool = False) -> tuple[Bools, Bools]:
        """Which nodes and edges of a, or of b, have a partner.

        An edge or a dot has one if its points miss by little, and any other node if one of its edges has.
        """
        drawing = self.b if back else self.a
        variant, cloud = drawing.variant, drawing.cloud.points
        found = np.zeros(len(variant) + len(variant.edges), np.bool_)
        if not self.blank:
            parts = cloud[PART].astype(np.int64) + len(variant)
            misses = self.forward[1][-len(parts) :] if back else self.forward[1][: len(parts)]
            found = np.bincount(parts, cloud[WEIGHT] * (misses - _FOUND), len(found)) < 0
        nodes, edges = found[: len(variant)][::-1].copy(), found[len(variant) :]
        nodes[variant.edges[edges]] = True
        return nodes, edges

    def comparison(self) -> Comparison:
        return Comparison(self.fit, None, *self.found(), *self.found(back=True))
