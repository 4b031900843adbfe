"""`edit-distance` as a matcher."""

import math
from collections.abc import Sequence

import numpy as np

from grx import EditDistance, Graph, Matcher, option
from grx.values import Floats
from grx_editing.distance import Coded, Costs


class EditMatcher(Costs, Matcher):
    """The cheapest edits that turn one graph into the other, with a lower bound. It ignores coordinates."""

    timeout: float | None = option(None, "Seconds for which to improve a pair, in place of effort.", above=0)

    def prepare(self, graph: Graph) -> Coded:
        return self.coded(graph)

    def match(self, a: Coded, b: Coded) -> EditDistance:
        return self.edit(a, b, self.timeout)

    def distances(self, query: Coded, models: Sequence[Coded]) -> Floats:
        return self.distances_within(query, models, math.inf)

    def distances_within(self, query: Coded, models: Sequence[Coded], limit: float) -> Floats:
        return np.array([self.cost(query, model, limit, self.timeout) for model in models], np.float64)

    def shortlist(self, query: Coded, models: Sequence[Coded], top: int) -> dict[int, float]:
        return self.floors(query, models)
