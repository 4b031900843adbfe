"""Key points alone are unstable in handwriting, so `elastic` compares the curves between them."""

from collections.abc import Sequence

import numpy as np

from grx import Graph, Match, Matcher, option, procrustes
from grx.interfaces.modeller import Modeller, Scorer
from grx.values.arrays import Floats
from grx.values.variant import Family, Variant
from grx_matchers.elastic import strokes
from grx_matchers.elastic.merging import merge
from grx_matchers.elastic.pairing import Drawing, Pairing
from grx_matchers.elastic.scoring import CloudScorer


class Elastic(Matcher, Modeller):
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

    def merge(self, examples: Sequence[Graph], most: int) -> Family:
        return Family(merge(list(map(self.prepare, examples)), most, self.rotate), strokes.figures(examples))

    def scorer(self, families: Sequence[Family]) -> Scorer:
        return CloudScorer(families, self.rotate)
