"""The engine `setpl`.

M. R. Ogiela and M. Piekarczyk, "Random Graph Languages for Distorted and Ambiguous Patterns: Single Layer
Model". `docs/definitions.md` gives the definitions that the paper leaves out, and our departures from it.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from grx import Engine, Grammar, Graph, Parse, Problem, option
from grx_setpl import conditions, training
from grx_setpl.generation import enumeration, sampling
from grx_setpl.inference import aggregation, composition
from grx_setpl.parsing.parser import Parser
from grx_setpl.tables import Tables


class Setpl(Engine):
    """Stochastic ETPL(k) grammars with predicates on attributes."""

    smoothing: float = option(
        0.0, "Inference: the share of each direction that goes to its two neighbours.", least=0, below=1
    )
    tolerance: float | None = option(
        0.1,
        "Inference: how far attributes may stray, as a share of their size; none for no predicates.",
        least=0,
        most=1000,
    )
    fold: bool = option(False, "Inference: fold repeats into recursion.")
    verbatim: bool = option(False, "Inference: keep each graph apart and whole, with positions and curves.")
    outcomes: bool = option(True, "Listing: give each outcome of the random labels, not the random graphs.")
    limit: int = option(2_000_000, "The steps that a search may take where k does not decide.", least=1)
    beam: int = option(200, "Tolerant parsing: the hypotheses that the search keeps.", least=1, most=100_000)

    def aggregate(self, graphs: Sequence[Graph]) -> list[Graph]:
        return aggregation.aggregate(graphs)

    def infer(self, graphs: Sequence[Graph]) -> Grammar:
        if self.verbatim:
            return composition.transcribe(graphs)
        return composition.infer(graphs, self.smoothing, self.tolerance, self.fold)

    def parse(self, grammar: Grammar, graph: Graph) -> Parse:
        return Parser(grammar.derived(Tables), graph, self.limit).run()

    def parse_tolerantly(self, grammar: Grammar, graph: Graph, rotate: bool, mirror: bool) -> Parse:
        from grx_setpl.parsing.tolerant.parser import TolerantParser  # this loads numba

        return TolerantParser(grammar, rotate, mirror, self.beam, self.limit).parse(graph)

    def find(self, grammar: Grammar, page: Graph, rotate: bool, mirror: bool) -> Iterator[Parse]:
        from grx_setpl.parsing.tolerant.parser import TolerantParser
        from grx_setpl.parsing.tolerant.spotting import members

        return members(TolerantParser(grammar, rotate, mirror, self.beam, self.limit), page)

    def fit(self, grammar: Grammar, parses: Sequence[Parse]) -> Grammar:
        return training.fitted(grammar, parses)

    def sample(self, grammar: Grammar, random: np.random.Generator, max_nodes: int | None) -> Graph:
        return sampling.sample(grammar.derived(Tables), random, max_nodes, self.limit)

    def expand(self, grammar: Grammar, max_nodes: int) -> Iterator[tuple[Graph, float]]:
        search = enumeration.Enumeration(grammar.derived(Tables), max_nodes, self.limit)
        return search.outcomes() if self.outcomes else search.random_graphs()

    def check(self, grammar: Grammar) -> Iterable[Problem]:
        return conditions.check(grammar.derived(Tables))
