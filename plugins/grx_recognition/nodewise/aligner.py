"""`nodewise` as a plugin."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from grx import Aligner, Comparison, Family, Graph, Pool, Variant, option
from grx.values import Floats, as_attributes, standardised
from grx_recognition.nodewise.beam import SIZE, Bank, Drawings, Pose, parse_all
from grx_recognition.nodewise.fitting import Fitter
from grx_recognition.nodewise.tables import NODES, Codes, Noise, certain

_DIGITS = 4
_HALF_FIT = -1.0  # the gain in log-likelihood over a scribble, a node, at which the fit is a half
_SURVEYED = 12  # classes, and examples of each
_SURVEYED_NODES = 1000  # of a class: a few large examples tell as much as many small ones
_STEADY = 1.6  # examples lie in one place if moving them would cut the spread by less than this factor


@dataclass(frozen=True)
class Tables:
    """The variants of a model, as the beam search wants them."""

    variants: list[Variant]
    codes: Codes
    bank: Bank
    pose: Pose


class Nodewise(Aligner):
    """Reads each node as one of a variant's, or as a stray. For corners and landmarks, in 2D or 3D."""

    rotate: bool = option(False, "Whether a turned copy is of the same class.")
    placed: bool | None = option(None, "Whether position and size count; by default from the data.")

    @classmethod
    def suitability(cls, examples: Sequence[Graph]) -> float:
        """Past the limit, only where no other aligner can serve, so that the error names the limit."""
        return 1.0 if max(map(len, examples), default=0) <= NODES else 0.25

    def adapted(self, classes: Sequence[Sequence[Graph]], pool: Pool) -> Self:
        """Position and size count if the examples of a class share them, as they do in a box or on a form."""
        if self.placed is not None:
            return self
        repeated = [examples for examples in classes if len(examples) > 2]
        surveyed = repeated[:: len(repeated) // _SURVEYED + 1]
        placed, free = (type(self)(rotate=self.rotate, placed=flag) for flag in (True, False))
        gains = list(pool.map(lambda own: placed._looseness(own) - free._looseness(own), surveyed))
        return placed if gains and np.mean(gains) < math.log(_STEADY) else free

    def merge(self, examples: Sequence[Graph], most: int) -> Family:
        fit = self._fitter(examples).fit(most)
        figures = {name: float(f"{figure:.2g}") for name, figure in vars(fit.noise).items()}
        return Family([variant.rounded(_DIGITS) for variant in fit.variants], as_attributes(figures))

    def prepare(self, families: Sequence[Family]) -> Tables:
        codes = Codes.of(variants := super().prepare(families))
        noises = [Noise.of(family.figures) for family in families for _ in family.variants]
        pose = Pose(codes.dimensions, bool(self.placed), True, self.rotate)
        return Tables(variants, codes, codes.bank(variants, noises), pose)

    def scores(self, graph: Graph, prepared: Tables, wanted: int) -> Floats:
        drawings, _ = prepared.codes.drawings([certain(graph)])
        costs: Floats = parse_all(drawings, prepared.bank, prepared.pose)[0][0]
        return -costs

    def align(self, graph: Graph, prepared: Tables, variant: int) -> Comparison:
        """The fit weighs the variant against a mere scribble, once the drawing is in its best pose."""
        codes, bank, only = prepared.codes, prepared.bank, slice(variant, variant + 1)
        drawings, order = codes.drawings([certain(graph)])
        one = Bank(bank.tables, bank.starts[variant:], bank.sizes[only], bank.heads[only])
        posed = drawings._replace(points=parse_all(drawings, one, prepared.pose)[2][0])
        costs, mappings, _ = parse_all(posed, one, Pose(codes.dimensions, True, False, False))
        gain = (_scribble_cost(posed, codes, one.heads[0, SIZE]) - costs[0, 0]) / max(len(graph), 1)
        fit = (1 + math.tanh((gain - _HALF_FIT) / 2)) / 2
        return Comparison.of_mapping(fit, mappings[0][order.argsort()], graph, prepared.variants[variant])

    def _looseness(self, examples: Sequence[Graph]) -> float:
        """The logarithm of how far nodes lie from their partners, as a share of the size."""
        step = max(len(examples) // _SURVEYED, sum(map(len, examples)) // _SURVEYED_NODES) + 1
        variant = self._fitter(examples[::step]).fit(1).variants[0]
        size = standardised(variant.points)[2]
        return math.log(variant.spread.mean() / size) if size else 0.0

    def _fitter(self, examples: Sequence[Graph]) -> Fitter:
        return Fitter(list(map(certain, examples)), bool(self.placed), self.rotate)


def _scribble_cost(drawing: Drawings, codes: Codes, size: float) -> float:
    """The cost of as many nodes, scattered over that size and joined at random."""
    n, d, edges = len(drawing.points), codes.dimensions, int(np.triu(drawing.links >= 0, 1).sum())
    node = d / 2 + d * math.log(size / math.sqrt(d)) + math.log(len(codes.nodes.names) or 1)
    return n * node - math.lgamma(n + 1) + math.log(math.comb(n * (n - 1) // 2, edges))
