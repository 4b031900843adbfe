from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from grx.options import Options
from grx.values.arrays import Floats, Ints
from grx.values.graph import Graph
from grx.values.match import Match


class Matcher(Options, ABC):
    """Says which node is which. Only `match` is required. Several threads may call one matcher at once."""

    def prepare(self, graph: Graph) -> Any:
        """The work that is done once a graph. The other methods get its result in the graph's place."""
        return graph

    @abstractmethod
    def match(self, a: Any, b: Any) -> Match:
        """Map the nodes of `a` to those of `b`."""

    def refine(self, a: Any, b: Any, start: Ints) -> Match:
        """Improve the mapping `start`. A matcher that overrides this takes `init=` and `corruption=`."""
        return self.match(a, b)

    def distances(self, query: Any, models: Sequence[Any]) -> Floats:
        """How far `query` is from each model: 1 - score, unless the matcher has a faster way."""
        return np.array([1 - self.match(query, model).score for model in models], np.float64)

    @classmethod
    def takes_start(cls) -> bool:
        return cls.refine is not Matcher.refine
