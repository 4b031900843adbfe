from abc import ABC, abstractmethod
from collections.abc import Sequence

from grx.values.arrays import Floats
from grx.values.graph import Graph
from grx.values.variant import Comparison, Family


class Scorer(ABC):
    """Holds the variants of all classes, numbered in a row. Several threads may call one scorer at once."""

    @abstractmethod
    def scores(self, graph: Graph, wanted: int) -> Floats:
        """The log-likelihood of `graph` under each variant, up to a constant.

        Variants that are plainly beaten may get -inf, so long as `wanted` classes remain.
        """

    @abstractmethod
    def compare(self, graph: Graph, variant: int) -> Comparison:
        """The alignment behind a score."""


class Modeller(ABC):
    """Merges examples into random graphs and scores inputs against them.

    `grx.learn` uses a matcher as one if it is one. With any other matcher, the examples are the variants.
    """

    @abstractmethod
    def merge(self, examples: Sequence[Graph], most: int) -> Family:
        """Up to `most` variants that stand for the examples of one class."""

    @abstractmethod
    def scorer(self, families: Sequence[Family]) -> Scorer:
        """Do the work that is done once a model."""
