"""Lets any matcher classify: every example is a variant, and the matcher's score decides."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from grx import Graph
from grx.interfaces.modeller import Modeller, Scorer
from grx.matching import CheckedMatcher
from grx.values.arrays import Floats
from grx.values.variant import Comparison, Family, Variant

_SHARPNESS = 40.0  # log-likelihood a unit of score


@dataclass(frozen=True)
class Nearest(Modeller):
    matcher: CheckedMatcher

    def merge(self, examples: Sequence[Graph], most: int) -> Family:
        return Family([replace(Variant.of(graph), weight=1 / len(examples)) for graph in examples])

    def scorer(self, families: Sequence[Family]) -> Scorer:
        return MatchScorer(self.matcher, [variant for family in families for variant in family.variants])


class MatchScorer(Scorer):
    def __init__(self, matcher: CheckedMatcher, variants: Sequence[Variant]) -> None:
        self.matcher, self.variants = matcher, variants
        self.prepared = [matcher.prepare(variant.graph()) for variant in variants]

    def scores(self, graph: Graph, wanted: int) -> Floats:
        models = [prepared.data for prepared in self.prepared]
        return -_SHARPNESS * self.matcher.distances(self.matcher.prepare(graph).data, models)

    def compare(self, graph: Graph, variant: int) -> Comparison:
        match = self.matcher.match(self.matcher.prepare(graph), self.prepared[variant])
        return Comparison.of_mapping(
            min(max(match.score, 0), 1), match.mapping, graph, self.variants[variant]
        )
