"""Precomputation for derivations that have no choice after their first step, as in an inferred grammar.

Such a derivation is the same for every input, which allows two shortcuts:

- Its rewriting is done once, and the parser only compares the recorded edges with the input's.
- Start productions whose graphs differ only far from the first node conflict at every k. So their edge lists
  are kept sorted, and the parser finds the input's by binary search.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from grx import Grammar, limits
from grx_setpl.derivation import replay
from grx_setpl.lookahead import members
from grx_setpl.parsing.input_graph import InputGraph
from grx_setpl.rewriting import Adjacency, Form, Rewrite
from grx_setpl.tables import Tables


@dataclass(slots=True)
class _RecordedForm(Form):
    """A form that replays recorded steps. It changes only its size, so forms can share the rest."""

    finals: list[Adjacency]

    def rewrite(self, node: int, rewrite: Rewrite) -> Adjacency:
        self.size += rewrite.growth
        return self.finals[node]


class Precomputed:
    """The deterministic derivations of one grammar, each made when an input of its size first needs it."""

    def __init__(self, grammar: Grammar) -> None:
        self.tables = grammar.derived(Tables)
        self.recorded: dict[Rewrite, _RecordedForm] = {}
        self._structures = cache(self._sorted_structures)

    def start(self, first: Rewrite, size: int) -> Form | None:
        """The start form, if applying `first` to it leads with no further choice to `size` nodes."""
        tables = self.tables
        if (known := self.recorded.get(first)) is None:
            rest = [*tables.axiom.children[1:], *first.children]
            if not (first.labels and tables.deterministic.issuperset(rest)):
                return None
            if 1 + sum(tables.min_size[symbol] for symbol in rest) != size:
                return None
            known = self.recorded[first] = self._record(first, size)
        return _RecordedForm(known.size, known.unvisited, known.finals)

    def possible(self, graph: InputGraph) -> int:
        """The start productions, except the deterministic ones that derive other edges than the input's."""
        known, edges = self._structures(graph.size), _structure(graph.edges)
        same = known[bisect_left(known, (edges, -1)) : bisect_left(known, (edges, math.inf))]
        return sum(1 << production for _, production in same) | ~self.tables.deterministic_mask

    def nearest(self, graph: InputGraph) -> int:
        """A few start productions of about the input's size, whose edges share the longest prefix with it."""
        edges, mask = _structure(graph.edges), 0
        for size in graph.size - 1, graph.size, graph.size + 1:
            known = self._structures(size)
            place = bisect_left(known, (edges, -1))
            mask |= sum(1 << production for _, production in known[max(place - 1, 0) : place + 1])
        return mask

    def _record(self, first: Rewrite, size: int) -> _RecordedForm:
        form = self.tables.start()
        recorded = _RecordedForm(form.size, {}, [])
        for node in range(size):
            symbol = form.unvisited[node][0]
            recorded.unvisited[node] = symbol, {}
            recorded.finals.append(form.rewrite(node, symbol.rewrites[0] if node else first))
        return recorded

    def _sorted_structures(self, size: int) -> list[tuple[list[int], int]]:
        rewrites = self.tables.axiom.children[0].rewrites
        return sorted(
            (_structure(replay(self.tables, (None, 0, rewrites[i], 1)).edges), i)
            for i in members(self.tables.deterministic_starts.get(size, 0))
        )


def _structure(edges: Iterable[tuple[int, int]]) -> list[int]:
    """The edges in the order in which a parser meets them."""
    return sorted(high * limits.NODES + low for low, high in edges)
