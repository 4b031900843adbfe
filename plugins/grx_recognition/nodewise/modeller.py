"""The modeller for drawings whose nodes mean something, such as corners and landmarks."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from grx import Graph
from grx.interfaces.modeller import Modeller, Scorer
from grx.pool import Pool
from grx.values.arrays import Floats, standardised
from grx.values.labels import as_attributes
from grx.values.variant import Comparison, Family, Variant
from grx_recognition.nodewise.beam import Bank, Pose, parse_all
from grx_recognition.nodewise.fitting import Fitter
from grx_recognition.nodewise.tables import Codes, Noise, certain

_DIGITS = 4
_BIAS = 1.0
_SURVEYED = 12  # classes, and examples of each
_STEADY = 1.6  # examples lie in one place if moving them would cut the spread by less than this factor


@dataclass(frozen=True)
class Nodewise(Modeller):
    rotate: bool
    placed: bool  # whether position and size are evidence

    def merge(self, examples: Sequence[Graph], most: int) -> Family:
        fit = self._fitter(examples).fit(most)
        figures = {name: float(f"{figure:.2g}") for name, figure in vars(fit.noise).items()}
        return Family([variant.rounded(_DIGITS) for variant in fit.variants], as_attributes(figures))

    def scorer(self, families: Sequence[Family]) -> Scorer:
        return TableScorer(families, self)

    def looseness(self, examples: Sequence[Graph]) -> float:
        """The logarithm of how far nodes lie from their partners, as a share of the size."""
        variant = self._fitter(examples[:: len(examples) // _SURVEYED + 1]).fit(1).variants[0]
        size = standardised(variant.points)[2]
        return math.log(variant.spread.mean() / size) if size else 0.0

    def _fitter(self, examples: Sequence[Graph]) -> Fitter:
        drawn = list(map(certain, examples))
        return Fitter(drawn, Pose(Codes.of(drawn).dimensions, self.placed, not self.placed, self.rotate))


def lie_in_one_place(classes: Iterable[Sequence[Graph]], rotate: bool, pool: Pool) -> bool:
    """Whether the examples of a class share their position and size, as they do in a box or on a form."""
    repeated = [examples for examples in classes if len(examples) > 2]
    surveyed = repeated[:: len(repeated) // _SURVEYED + 1]
    placed, free = Nodewise(rotate, True), Nodewise(rotate, False)
    gains = list(pool.map(lambda examples: placed.looseness(examples) - free.looseness(examples), surveyed))
    return bool(gains) and float(np.mean(gains)) < math.log(_STEADY)


class TableScorer(Scorer):
    def __init__(self, families: Sequence[Family], modeller: Nodewise) -> None:
        self.variants = [variant for family in families for variant in family.variants]
        self.codes = Codes.of(self.variants)
        self.pose = Pose(self.codes.dimensions, modeller.placed, True, modeller.rotate)
        noises = [Noise.of(family.figures) for family in families for _ in family.variants]
        self.bank = self.codes.bank(self.variants, noises)

    def scores(self, graph: Graph, wanted: int) -> Floats:
        costs: Floats = parse_all(self.codes.drawings([certain(graph)])[0], self.bank, self.pose)[0][0]
        return -costs

    def compare(self, graph: Graph, variant: int) -> Comparison:
        drawn, (tables, starts, sizes, heads) = certain(graph), self.bank
        drawings, order = self.codes.drawings([drawn])
        one = Bank(
            tables, starts[variant : variant + 2], sizes[variant : variant + 1], heads[variant : variant + 1]
        )
        costs, mappings, _ = parse_all(drawings, one, self.pose)
        gain = (self._unexplained(drawn) - costs[0, 0]) / max(len(graph), 1)
        fit = (1 + math.tanh((gain + _BIAS) / 2)) / 2
        return Comparison.of_mapping(fit, mappings[0][order.argsort()], graph, self.variants[variant])

    def _unexplained(self, drawn: Variant) -> float:
        """The cost of the drawing as a scribble: scattered nodes, joined at random, of its own size and density."""
        n, d, size = len(drawn), self.codes.dimensions, standardised(drawn.points)[2] or 1.0
        cost = n * (
            d / 2 + d * math.log(size * max(d, 1) ** -0.5) + math.log(len(self.codes.nodes.names) or 1)
        )
        pairs, edges = n * (n - 1) // 2, int((drawn.edges[:, 0] != drawn.edges[:, 1]).sum())
        return cost - math.lgamma(n + 1) + math.log(math.comb(pairs, edges))
