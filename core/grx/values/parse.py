"""The result of parsing a graph."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from grx.errors import GrxError
from grx.values.graph import Graph


class Step(NamedTuple):
    """One rewriting. Nodes go by their IE numbers, from 1."""

    node: int
    nonterminal: str
    production: int  # its index in `Grammar.productions`
    children: range  # the nodes that it adds


@dataclass(frozen=True)
class Parse:
    """Whether a graph is in a grammar's language, and why."""

    accepted: bool
    log_probability: float  # natural; -inf when rejected
    derivation: tuple[Step, ...] = field(
        default=(), repr=False
    )  # the likeliest, or the one that got furthest
    reason: str = ""  # of a rejection: the node, what was expected and what was found
    node: int | None = None  # the IE number of the node at which the graph was rejected
    graph: Graph | None = None  # the IE graph that was parsed; of an accepted random graph, its best outcome

    def __post_init__(self) -> None:
        if self.accepted != (self.log_probability > -math.inf):
            raise GrxError("a parse has a log-probability above -inf if and only if it is accepted")

    @property
    def probability(self) -> float:
        return math.exp(self.log_probability)

    def __bool__(self) -> bool:
        return self.accepted
