"""Derivations that leave no choice, as those of an inferred grammar do after their first step.

Such a derivation is the same whatever the input, so its rewriting is done once and the parser only compares.
"""

from dataclasses import dataclass

from grx import Grammar
from grx_setpl.rewriting import Form, Rewrite, Waiting
from grx_setpl.tables import Tables


@dataclass(slots=True)
class _Rehearsed(Form):
    """A form whose steps are known. Nothing waits at its nodes, and no step changes what forms share."""

    finals: list[Waiting]

    def rewrite(self, node: int, rewrite: Rewrite) -> Waiting:
        self.size += rewrite.growth
        return self.finals[node]


class Rehearsals:
    """Those of one grammar, each made when an input of its size first needs it."""

    def __init__(self, grammar: Grammar) -> None:
        self.tables = grammar.derived(Tables)
        self.known: dict[Rewrite, _Rehearsed] = {}

    def start(self, first: Rewrite, size: int) -> Form | None:
        """The start form, if applying `first` to it leads with no further choice to `size` nodes."""
        tables = self.tables
        if (known := self.known.get(first)) is None:
            rest = [*tables.axiom.children[1:], *first.children]
            if not (first.labels and tables.settled.issuperset(rest)):
                return None
            if 1 + sum(tables.least[symbol] for symbol in rest) != size:
                return None
            known = self.known[first] = self._rehearsed(first, size)
        return _Rehearsed(known.size, known.pending, known.finals)

    def _rehearsed(self, first: Rewrite, size: int) -> _Rehearsed:
        form = self.tables.start()
        rehearsed = _Rehearsed(form.size, {}, [])
        for node in range(size):
            symbol = form.pending[node][0]
            rehearsed.pending[node] = symbol, {}
            rehearsed.finals.append(form.rewrite(node, symbol.rewrites[0] if node else first))
        return rehearsed
