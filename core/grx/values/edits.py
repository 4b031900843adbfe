"""An edit path from one graph to another, with its cost and what is proved of it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import ArrayLike

from grx.errors import counted, one_line
from grx.values.arrays import Ints
from grx.values.graph import Graph
from grx.values.match import Match
from grx.values.picture import Layer, Pair, Picture, Tone
from grx.values.plain import plain_fields

_TONES: dict[str, Tone] = {"delete": "extra", "insert": "missing", "change": "deviating"}
_LABELLED = 80  # nodes, up to which a picture shows labels


@dataclass(frozen=True)
class Operation:
    """An `action` on a part of some `kind`, at a `cost`, and in `words`.

    `a` and `b` are the node's number, or the edge's row, in each graph. An insertion has no `a`, and a
    deletion no `b`.

    >>> print(grx.Operation("delete", "node", 2, None, 1.0, "delete node 3 (O)"))
    delete node 3 (O)
    """

    action: Literal["delete", "change", "insert"]
    kind: Literal["node", "edge"]
    a: int | None
    b: int | None
    cost: float
    words: str

    def __str__(self) -> str:
        return one_line(self.words)


@dataclass(frozen=True, init=False, eq=False)
class EditDistance(Match):
    """A `Match` with the `operations` that turn one graph into the other. Their `cost` is their sum.

    No operations cost less than `lower_bound`. The `mapping` and the `score` are as in `Match`.

    >>> print(grx.EditDistance([0, 1, -1], [grx.Operation("delete", "node", 2, None, 1, "delete node 3")], 1))
    2 of 3 nodes matched, edit distance 1 (exact)
      delete node 3
    """

    operations: tuple[Operation, ...]
    cost: float
    lower_bound: float

    def __init__(
        self, mapping: ArrayLike, operations: Iterable[Operation], lower_bound: float, score: float = 0.0
    ) -> None:
        steps = tuple(operations)
        cost = math.fsum(step.cost for step in steps)
        super().__init__(mapping, score, converged=lower_bound >= cost)
        vars(self).update(operations=steps, cost=cost, lower_bound=float(lower_bound))

    @property
    def exact(self) -> bool:
        """Whether the cost is proved to be the least."""
        return self.converged

    @property
    def verdict(self) -> str:
        """The cost in words, with what is proved of it."""
        proof = "exact" if self.exact else f"at least {self.lower_bound:g}; the search was cut short"
        return f"edit distance {self.cost:g} ({proof})"

    def as_dict(self) -> dict[str, Any]:
        """The keys of a `Match`, and the cost, its lower bound, whether it is exact, and the operations."""
        return super().as_dict() | plain_fields(self, "cost", "lower_bound", "exact", "operations")

    def summary(self, *remarks: str) -> str:
        """The cost in words, after any `remarks`."""
        return ", ".join([self._count(), *remarks, self.verdict])

    def details(self) -> Sequence[str]:
        """A line for each operation, with its cost unless that is 1."""
        return [f"{step}{f', for {step.cost:g}' * (step.cost != 1)}" for step in self.operations]

    def picture(self, caption: str = "", truth: Ints | None = None) -> Picture:
        """Both graphs under `caption`, with what is deleted, changed and inserted. `truth` is not shown."""
        a, b = self._sides()
        caption = caption or f"{self.verdict}, {counted(len(self.operations), 'operation')}"
        pair = Pair(self._layer(a, "a"), self._layer(b, "b"), self.mapping, caption)
        legend: dict[Tone, str] = {"extra": "deleted", "deviating": "changed", "missing": "inserted"}
        return Picture([pair], legend={"matched": "kept", **legend})

    def _layer(self, graph: Graph, side: str) -> Layer:
        tones: dict[str, dict[int, Tone]] = {"node": {}, "edge": {}}
        for step in self.operations:
            if (index := getattr(step, side)) is not None:
                tones[step.kind][index] = _TONES[step.action]
        nodes = {
            node: name if label is None else f"{name}: {label}" if node in tones["node"] else str(label)
            for node, (name, label) in enumerate(zip(graph.ids, graph.labels, strict=True))
        }
        edges = {row: str(label) for row in tones["edge"] if (label := graph.edge_labels[row]) is not None}
        if graph.directions is None:  # a label would make an arrow of an undirected edge
            graph = graph.replace(edge_labels=None)
        return Layer(
            graph, "plain", tones["node"], tones["edge"], *(nodes, edges) if len(graph) <= _LABELLED else ()
        )

    def __str__(self) -> str:
        return "\n  ".join([self.summary(), *self.details()])
