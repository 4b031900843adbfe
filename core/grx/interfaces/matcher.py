from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from grx.options import Options
from grx.values.arrays import Floats, Ints
from grx.values.graph import Graph
from grx.values.match import Match


class Matcher(Options, ABC):
    """Says which node is which. Only `match` is required. Several threads may call one matcher at once.

    >>> class InOrder(grx.Matcher):
    ...     def match(self, a, b): return grx.Match([v if v < len(b) else -1 for v in range(len(a))])
    """

    def prepare(self, graph: Graph) -> Any:
        """The work that is done once a `graph`. The other methods get its result in the graph's place."""
        return graph

    @abstractmethod
    def match(self, a: Any, b: Any) -> Match:
        """Map the nodes of `a` to those of `b`."""

    def refine(self, a: Any, b: Any, start: Ints) -> Match:
        """Improve the mapping `start` from `a` to `b`. Override it to take `init=` and `corruption=`."""
        return self.match(a, b)

    def distances(self, query: Any, models: Sequence[Any]) -> Floats:
        """How far `query` is from each of `models`: 1 - score, unless the matcher has a way of its own."""
        return np.array([1 - self.match(query, model).score for model in models], np.float64)

    def shortlist(self, query: Any, models: Sequence[Any], top: int) -> Mapping[int, float]:
        """For `search`: the places of the `models` that may be the `top` nearest to `query`, likeliest first.

        Each has a lower bound on its distance, or -inf. By default, all are listed.
        """
        return dict.fromkeys(range(len(models)), -np.inf)

    def distances_within(self, query: Any, models: Sequence[Any], limit: float) -> Floats:
        """For `search`: the `distances` of `query` from `models`, but any over `limit` may be infinity."""
        return self.distances(query, models)

    @classmethod
    def takes_start(cls) -> bool:
        """Whether the class overrides `refine`."""
        return cls.refine is not Matcher.refine
