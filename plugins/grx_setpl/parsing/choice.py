"""ChooseProduction: the productions of a symbol that fit the two-level graph at a node of the input."""

from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from grx import Grammar
from grx.values import Label
from grx_setpl.labels import log_likelihood
from grx_setpl.lookahead import Successors, members
from grx_setpl.rewriting import Rewrite, Symbol
from grx_setpl.tables import Tables

BEAM = 6  # failing productions that are followed, to find the reason for a rejection
ALL = -1  # the set of all productions

_CACHE_SIZE = 2**14


class Choice(NamedTuple):
    """Each weight is the log-probability of a production and of its root's label."""

    fitting: list[tuple[Rewrite, float]]
    near: list[tuple[Rewrite, float]]  # these fail at a successor, and are followed to report that
    unfit: list[Rewrite]  # with the wrong label, or the wrong number of successors


class Chooser:
    """Remembers recent choices, as the same few two-level graphs come up again and again."""

    def __init__(self, grammar: Grammar) -> None:
        self.tables = grammar.derived(Tables)
        self.choose = lru_cache(_CACHE_SIZE)(self._choose)

    def _choose(self, symbol: Symbol, label: Label, successors: Successors, among: int) -> Choice:
        rewrites, viable = symbol.rewrites, True
        if len(rewrites) > 1:
            mask, viable = self.tables.lookaheads[symbol].choose(label, successors, among)
            rewrites = [rewrites[i] for i in islice(members(mask), None if viable else BEAM)]
        choice = Choice([], [], [])
        for rewrite in rewrites:
            weight, first_set = log_likelihood(rewrite.log_probs, label), self.tables.first_sets[rewrite]
            if weight is None or (first_set is not None and len(first_set) != len(successors)):
                choice.unfit.append(rewrite)
            else:
                (choice.fitting if viable else choice.near).append((rewrite, weight + rewrite.weight))
        return choice
