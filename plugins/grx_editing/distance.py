"""The edit distance of two graphs, under costs that are options."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from time import monotonic

import numpy as np

from grx import EditDistance, Graph, Options, option
from grx.limits import require_within
from grx_editing.counting import counted
from grx_editing.operations import Tariff, operations
from grx_editing.parts import Parts, parts_of
from grx_editing.problem import Prices, kinds
from grx_editing.solver import Solver

_DEAREST = 1e6
_ROUNDING = 1e-9  # as a share of the greatest cost
_MOST_NODE_PAIRS, _MOST_PAIRS = 2000**2, 6000**2


@dataclass(frozen=True)
class Coded:
    """A graph with its parts. Those of an IE graph have `inverses` too, for graphs of the same directions."""

    graph: Graph
    parts: Parts
    inverses: Parts | None


class Costs(Options):
    """The options that the matcher and the aligner share, and the distance under them."""

    insert_node: float = option(1.0, "The cost of inserting a node.", least=0, most=_DEAREST)
    delete_node: float = option(1.0, "The cost of deleting a node.", least=0, most=_DEAREST)
    change_node: float = option(1.0, "The cost of changing a node's label.", least=0, most=_DEAREST)
    insert_edge: float = option(1.0, "The cost of inserting an edge.", least=0, most=_DEAREST)
    delete_edge: float = option(1.0, "The cost of deleting an edge.", least=0, most=_DEAREST)
    change_edge: float = option(1.0, "The cost of changing an edge's label.", least=0, most=_DEAREST)
    traits: bool = option(True, "Whether labels and attributes count.")
    ignore: str | None = option(None, "Attributes that do not count, with spaces between their names.")
    effort: int = option(1, "The budget of work for a pair, as a multiple of the usual.", least=1, most=10**6)

    def coded(self, graph: Graph) -> Coded:
        parts = parts_of(graph, self.traits, self._ignored, inverses=False)
        inverses = parts_of(graph, self.traits, self._ignored, inverses=True) if graph.directions else None
        return Coded(graph, parts, inverses)

    def floors(self, a: Coded, others: Sequence[Coded]) -> dict[int, float]:
        """A quick lower bound on the distance to each of `others` by its place, the likeliest near first."""
        found = []
        for place, b in enumerate(others):
            ours, theirs = _parts(a, b)
            top, odd = counted(ours, theirs, self._prices)
            floor = self._sure(self._total(ours, theirs), top)
            found.append((floor + odd * self._prices.node_change, place, floor))
        return {place: floor for _, place, floor in sorted(found)}

    def cost(self, a: Coded, b: Coded, limit: float = math.inf, timeout: float | None = None) -> float:
        """The cost that `edit` finds, or infinity as soon as it is proved to exceed `limit`."""
        solver, total = self._solve(a, b, limit, timeout)
        if self._sure(total, solver.ceiling) > limit:
            return math.inf
        return total - solver.gain if solver.whole and self._whole else self._result(a, b, solver).cost

    def edit(self, a: Coded, b: Coded, timeout: float | None = None) -> EditDistance:
        return self._result(a, b, self._solve(a, b, math.inf, timeout)[0])

    def _solve(self, a: Coded, b: Coded, limit: float, timeout: float | None) -> tuple[Solver, float]:
        """The solver when it has stopped, and the cost of pairing nothing."""
        ours, theirs = _parts(a, b)
        require_within(ours.size * theirs.size, _MOST_NODE_PAIRS, "pairs of nodes for edit-distance")
        pairs = (ours.size + kinds(ours)) * (theirs.size + kinds(theirs))
        require_within(pairs, _MOST_PAIRS, "pairs of nodes or edges for edit-distance")
        total, swapped = self._total(ours, theirs), ours.size > theirs.size
        solver = Solver(theirs, ours, self._prices) if swapped else Solver(ours, theirs, self._prices)
        deadline = math.inf if timeout is None else monotonic() + timeout
        for _ in solver.steps(self.effort if timeout is None else math.inf, total):
            if solver.solved or self._sure(total, solver.ceiling) > limit or monotonic() > deadline:
                break
        return solver, total

    def _result(self, a: Coded, b: Coded, solver: Solver) -> EditDistance:
        (ours, theirs), mapping = _parts(a, b), solver.mapping
        if ours.size > theirs.size:
            mapping, paired = np.full(ours.size, -1), np.flatnonzero(mapping >= 0)
            mapping[solver.mapping[paired]] = paired
        gap = 0.0 if solver.solved else solver.ceiling - solver.gain
        node = Tariff(self.insert_node, self.delete_node, self.change_node)
        edge = Tariff(self.insert_edge, self.delete_edge, self.change_edge)
        path = list(operations(a.graph, ours, b.graph, theirs, mapping, node, edge))
        cost, total = math.fsum(step.cost for step in path), self._total(ours, theirs)
        score = max(1 - cost / total, 0.0) if total else 1.0
        return EditDistance(mapping, path, max(cost - gap, 0.0), score)

    def _total(self, a: Parts, b: Parts) -> float:
        """The cost of deleting a and inserting b. Beside a directed graph, an edge is two opposite ones."""
        ours, theirs = len(a.edges), len(b.edges)
        if a.directed != b.directed:
            twice = int(np.count_nonzero(np.diff((b if a.directed else a).edges)))
            ours, theirs = ours + twice * b.directed, theirs + twice * a.directed
        nodes = self.delete_node * a.size + self.insert_node * b.size
        return nodes + self.delete_edge * ours + self.insert_edge * theirs

    def _sure(self, total: float, ceiling: float) -> float:
        """The lower bound from a `ceiling` on the gain, which rounding cannot have lifted over the cost."""
        return total - ceiling - (0 if self._whole and ceiling % 1 == 0 else _ROUNDING * total)

    @cached_property
    def _whole(self) -> bool:
        costs = self.insert_node, self.delete_node, self.insert_edge, self.delete_edge
        return all(cost.is_integer() for cost in costs)

    @cached_property
    def _prices(self) -> Prices:
        node, edge = self.insert_node + self.delete_node, self.insert_edge + self.delete_edge
        return Prices(node, self.change_node, edge, self.change_edge)

    @cached_property
    def _ignored(self) -> frozenset[str]:
        return frozenset([self.ignore, *re.split(r"[\s,]+", self.ignore)] if self.ignore else ())


def _parts(a: Coded, b: Coded) -> tuple[Parts, Parts]:
    if a.inverses and b.inverses and a.graph.directions == b.graph.directions:
        return a.inverses, b.inverses
    return a.parts, b.parts
