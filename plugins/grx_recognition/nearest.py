"""Lets any matcher classify: every example is a variant, and the matcher's score decides."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from grx import Aligner, CheckedMatcher, Comparison, Family, Graph, Variant, registry
from grx.values import Floats

_SHARPNESS = 40.0  # log-likelihood a unit of score, as in `Aligner.scores`


class Nearest(Aligner):
    matcher: str = ""
    rotate: bool = False

    def prepare(self, families: Sequence[Family]) -> list[tuple[Variant, Any]]:
        return [(variant, self._matcher.prepare(variant.graph())) for variant in super().prepare(families)]

    def scores(self, graph: Graph, prepared: list[tuple[Variant, Any]], wanted: int) -> Floats:
        return -_SHARPNESS * self._matcher.distances(
            self._matcher.prepare(graph), [one for _, one in prepared]
        )

    def align(self, graph: Graph, prepared: list[tuple[Variant, Any]], variant: int) -> Comparison:
        match = self._matcher.match(self._matcher.prepare(graph), prepared[variant][1])
        return Comparison.of_mapping(min(max(match.score, 0), 1), match.mapping, graph, prepared[variant][0])

    @cached_property
    def _matcher(self) -> CheckedMatcher:
        turns = "rotate" in registry.load("matcher", self.matcher).declared()
        return CheckedMatcher(self.matcher, **{"rotate": self.rotate} if turns else {})
