"""`elastic` as a matcher of two graphs."""

from collections.abc import Sequence

import numpy as np

from grx import Graph, Match, Matcher, Variant, option, procrustes
from grx.values import Floats
from grx_matchers.elastic.pairing import Drawing, Pairing


class Elastic(Matcher):
    """Lays the curves of one drawing on another's by a smooth warp. For handwriting."""

    rotate: bool = option(True, "Whether a turned copy is the same shape.")

    def prepare(self, graph: Graph) -> Drawing:
        graph.require_points("the elastic matcher")
        return Drawing.of(Variant.of(graph))

    def match(self, a: Drawing, b: Drawing) -> Match:
        pairing = Pairing.of(a, b, self.rotate)
        mapping, transform = pairing.mapping(), None
        if (paired := mapping >= 0).any():
            transform = procrustes(
                a.variant.points[paired], b.variant.points[mapping[paired]], rotate=self.rotate
            )
        return Match(mapping, pairing.fit, transform)

    def distances(self, query: Drawing, models: Sequence[Drawing]) -> Floats:
        return np.array([1 - Pairing.of(query, model, self.rotate).fit for model in models], np.float64)
