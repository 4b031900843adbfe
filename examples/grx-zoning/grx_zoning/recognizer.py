from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

import grx
from grx_zoning.ink import zones


class Zoning(grx.Recognizer):
    """Pick the class whose mean share of ink in each cell of a grid is most like the input's."""

    cells: int = grx.option(5, "Cells along each side of the grid.", least=1, most=50)

    def learn(self, examples: Sequence[grx.Graph]) -> np.ndarray:
        return np.mean([zones(graph, self.cells).ravel() for graph in examples], axis=0)

    def grammar(self, learnt: np.ndarray) -> grx.Grammar:
        return grx.Grammar(grx.Graph(size=1), attributes={"zones": learnt})

    def restore(self, grammar: grx.Grammar) -> np.ndarray:
        shares = grammar.attributes.get("zones")
        if not isinstance(shares, tuple) or len(shares) != self.cells**2:
            raise grx.GrxError(f"expected `zones` with {self.cells**2} numbers")
        return np.array(shares)

    def prepare(self, classes: Sequence[np.ndarray]) -> np.ndarray:
        return np.array(classes)

    def rank(
        self, graph: grx.Graph, prepared: np.ndarray, count: int
    ) -> list[tuple[int, float, Callable[[], grx.Findings]]]:
        fits = np.minimum(prepared, zones(graph, self.cells).ravel()).sum(axis=1).clip(0, 1)
        odds = np.exp(20 * fits)
        best = np.argsort(-fits, kind="stable")[:count].tolist()
        return [(index, odds[index] / odds.sum(), partial(explain, float(fits[index]))) for index in best]


def explain(fit: float) -> grx.Findings:
    return grx.Findings(fit, fit >= 0.5, f"{fit:.0%} of the ink lies where the class has ink")
