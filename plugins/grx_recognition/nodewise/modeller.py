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
from grx.values.variant import Comparison, Family
from grx_recognition.nodewise.beam import SIZE, Bank, Drawings, Pose, parse_all
from grx_recognition.nodewise.fitting import Fitter
from grx_recognition.nodewise.tables import Codes, Noise, certain

_DIGITS = 4
_HALF_FIT = -1.0  # the gain in log-likelihood over a scribble, a node, at which the fit is a half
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
        return Fitter(list(map(certain, examples)), self.placed, self.rotate)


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
        """The fit weighs the variant against a mere scribble, once the drawing is in its best pose."""
        drawings, order = self.codes.drawings([certain(graph)])
        bank, only = self.bank, slice(variant, variant + 1)
        one = Bank(bank.tables, bank.starts[variant:], bank.sizes[only], bank.heads[only])
        posed = drawings._replace(points=parse_all(drawings, one, self.pose)[2][0])
        costs, mappings, _ = parse_all(posed, one, Pose(self.codes.dimensions, True, False, False))
        gain = (self._as_scribble(posed, one.heads[0, SIZE]) - costs[0, 0]) / max(len(graph), 1)
        fit = (1 + math.tanh((gain - _HALF_FIT) / 2)) / 2
        return Comparison.of_mapping(fit, mappings[0][order.argsort()], graph, self.variants[variant])

    def _as_scribble(self, drawing: Drawings, size: float) -> float:
        """The cost of as many nodes, scattered over that size and joined at random."""
        n, d, edges = len(drawing.points), self.codes.dimensions, int(np.triu(drawing.links >= 0, 1).sum())
        node = d / 2 + d * math.log(size / math.sqrt(d)) + math.log(len(self.codes.nodes.names) or 1)
        return n * node - math.lgamma(n + 1) + math.log(math.comb(n * (n - 1) // 2, edges))
