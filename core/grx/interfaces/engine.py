from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from grx.errors import GrxError
from grx.options import Options
from grx.values.grammar import Grammar
from grx.values.graph import Graph
from grx.values.parse import Parse
from grx.values.problems import Problem

DEFAULT_ENGINE = "setpl"
"""The engine that is used unless `engine=` names another."""


class Engine(Options, ABC):
    """Infers grammars and works with their languages. Only `parse` is required.

    The graphs that it is given are IE graphs over one set of directions, unless a method says otherwise.
    Several threads may call one engine at once; `Grammar.derived` keeps what is worked out once a grammar.

    >>> engine, dash = grx.registry.load("engine", "setpl")(), grx.ie_graph(grx.Graph([(0, 0), (4, 0)]))
    >>> engine.parse(engine.infer([dash]), dash).accepted
    True
    """

    @abstractmethod
    def parse(self, grammar: Grammar, graph: Graph) -> Parse:
        """Whether `grammar` derives `graph`, with the probability and derivation or the reason why not."""

    def parse_tolerantly(self, grammar: Grammar, graph: Graph, rotate: bool, mirror: bool) -> Parse:
        """The member of `grammar` nearest to `graph`, which need not be numbered, with the corrections.

        The member may be turned if `rotate` is true, and reflected if `mirror` is.
        """
        raise GrxError("this engine cannot parse tolerantly; use mode=exact")

    def find(self, grammar: Grammar, page: Graph, rotate: bool, mirror: bool) -> Iterable[Parse]:
        """A parse for each member of `grammar` in the drawing `page`, perhaps as `rotate` and `mirror` allow.

        The graph of each is its part of the page, with the page's ids.
        """
        raise GrxError("this engine cannot find members on a page")

    def fit(self, grammar: Grammar, parses: Sequence[Parse]) -> Grammar:
        """`grammar` with the probabilities that suit the derivations of `parses`, which are all accepted."""
        raise GrxError("this engine cannot train grammars")

    def aggregate(self, graphs: Sequence[Graph]) -> list[Graph]:
        """One random graph for each structure among `graphs`."""
        raise GrxError("this engine cannot aggregate graphs")

    def infer(self, graphs: Sequence[Graph]) -> Grammar:
        """A grammar whose language holds all of `graphs`."""
        raise GrxError("this engine cannot infer grammars")

    def sample(self, grammar: Grammar, random: np.random.Generator, max_nodes: int | None) -> Graph:
        """One graph of `grammar`, drawn with `random` by probability among those of up to `max_nodes`."""
        raise GrxError("this engine cannot sample")

    def expand(self, grammar: Grammar, max_nodes: int) -> Iterator[tuple[Graph, float]]:
        """The graphs of `grammar` of up to `max_nodes` nodes with log-probabilities, likeliest first."""
        raise GrxError("this engine cannot list a language")

    def check(self, grammar: Grammar) -> Iterable[Problem]:
        """Warnings about a valid `grammar`, with parts as in `grx.values.grammar_problems`."""
        return ()
