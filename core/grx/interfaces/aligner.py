from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from grx.options import Options
from grx.pool import Pool
from grx.values.arrays import Floats
from grx.values.graph import Graph
from grx.values.variant import Comparison, Family, Variant, drawing


class Aligner(Options, ABC):
    """Aligns an input with a random graph. `grx.learn(matcher=NAME)` builds a whole classifier on that.

    Only `align` is required. Several threads may call one aligner at once.

    >>> aligner, graph = grx.registry.load("aligner", "nodewise")(), grx.Graph([(0, 0), (1, 0), (0, 3)])
    >>> aligner.align(graph, aligner.prepare([aligner.merge([graph], 1)]), 0).nodes.all()
    True
    """

    @classmethod
    def suitability(cls, examples: Sequence[Graph]) -> float:
        """Without `matcher=`, the aligner that gives most for `examples` is used. Built-ins give up to 2."""
        return 0.0

    def view(self, graph: Graph) -> Graph:
        """What `merge`, `scores` and `align` get of an example or input `graph`: by default its drawing."""
        return drawing(graph)

    def adapted(self, classes: Sequence[Sequence[Graph]], pool: Pool) -> Self:
        """A copy whose open options are settled by the examples of all `classes`, working on `pool`."""
        return self

    def merge(self, examples: Sequence[Graph], most: int) -> Family:
        """About `most` variants at most, for the `examples` of one class. By default, each example is one."""
        return Family([replace(Variant.of(graph), weight=1 / len(examples)) for graph in examples])

    def prepare(self, families: Sequence[Family]) -> Any:
        """The work that is done once a model. By default, the variants of all `families` in one list."""
        return [variant for family in families for variant in family.variants]

    @abstractmethod
    def align(self, graph: Graph, prepared: Any, variant: int) -> Comparison:
        """Compare `graph` with one `variant` of those `prepared`, counted through all families from 0."""

    def scores(self, graph: Graph, prepared: Any, wanted: int) -> Floats:
        """The log-likelihood of `graph` under each variant, up to a constant. By default, 40 times the fit.

        The default needs `prepared` to have an entry for each variant. A faster way may give -inf to variants
        that are plainly beaten, so long as `wanted` classes remain.
        """
        return np.array([40 * self.align(graph, prepared, variant).fit for variant in range(len(prepared))])
