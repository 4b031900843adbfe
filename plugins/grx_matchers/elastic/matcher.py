"""`elastic` as a matcher of two graphs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from grx import Graph, Match, Variant, option, procrustes
from grx.values import Floats
from grx_matchers.elastic.histograms import SHORTLIST, histogram_costs
from grx_matchers.elastic.pairing import Drawing, Pairing
from grx_matchers.labels import LabelMatcher, Labels

_A_HIT = 8  # further places on the shortlist for each hit that is wanted


@dataclass(frozen=True)
class Prepared:
    drawing: Drawing
    labels: Labels


class Elastic(LabelMatcher):
    """Lays the curves of one drawing on another's by a smooth warp. For handwriting."""

    rotate: bool = option(True, "Whether a turned copy is the same shape.")

    def prepare(self, graph: Graph) -> Prepared:
        graph.require_points("the elastic matcher")
        return Prepared(Drawing.of(Variant.of(graph)), Labels.of(self.heeded(graph)))

    def match(self, a: Prepared, b: Prepared) -> Match:
        pairing = Pairing.of(a.drawing, b.drawing, self.rotate)
        mapping, transform = pairing.mapping(), None
        if (paired := mapping >= 0).any():
            ours, theirs = a.drawing.variant.points[paired], b.drawing.variant.points[mapping[paired]]
            transform = procrustes(ours, theirs, rotate=self.rotate)
        return Match(mapping, pairing.fit * a.labels.agreement(b.labels, mapping), transform)

    def distances(self, query: Prepared, models: Sequence[Prepared]) -> Floats:
        return np.array([1 - self._score(query, model) for model in models], np.float64)

    def shortlist(self, query: Prepared, models: Sequence[Prepared], top: int) -> dict[int, float]:
        """Those whose histograms are nearest, as in recognition."""
        count = (SHORTLIST + _A_HIT * top) * (1 + self.rotate)
        if len(models) <= count or query.drawing.blank:
            return dict(super().shortlist(query, models, top))
        bank = np.array([model.drawing.histogram for model in models])
        turns = query.drawing.turns() if self.rotate else [query.drawing]
        costs = np.min([histogram_costs(turn.histogram, bank) for turn in turns], axis=0)
        return dict.fromkeys(costs.argsort(kind="stable")[:count].tolist(), -np.inf)

    def _score(self, a: Prepared, b: Prepared) -> float:
        if a.labels.meet(b.labels):  # only then are the nodes paired
            return self.match(a, b).score
        return Pairing.of(a.drawing, b.drawing, self.rotate).fit
