"""The result of parsing a graph."""

import math
import textwrap
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from grx.errors import GrxError
from grx.values.graph import Graph
from grx.values.picture import Layer, Panel, Picture, Tone
from grx.values.plain import plain, plain_fields
from grx.values.results import Result

_LEGEND: dict[Tone, str] = {"matched": "derived", "deviating": "rejected here", "faint": "not reached"}
_TEXTS = 60  # the most nodes that a picture has room to name


def chance_text(log_probability: float) -> str:
    """The probability, or its logarithm where a float cannot hold it."""
    chance = math.exp(log_probability)
    return f"probability {chance:.6g}" if chance > 1e-300 else f"log-probability {log_probability:.6g}"


class Step(NamedTuple):
    """One rewriting: of the `nonterminal` at `node`, by the `production` of that index, adding `children`.

    >>> print(grx.Step(1, "S", 0, range(2, 4)))  # nodes go by their IE numbers, from 1
    node 1: <S> by production 1, which adds 2, 3
    """

    node: int
    nonterminal: str
    production: int
    children: range

    def __str__(self) -> str:
        adds = f", which adds {', '.join(map(str, self.children))}" if self.children else ""
        return f"node {self.node}: <{self.nonterminal}> by production {self.production + 1}{adds}"


@dataclass(frozen=True)
class Parse(Result):
    """Whether a `graph` is `accepted` by a grammar, with its natural `log_probability`, or else -inf.

    `derivation` is the likeliest, or one that got furthest. A rejection has a `reason`, and the IE number of
    the `node` at which it came. `graph` is an IE graph; of an accepted random graph, its best outcome.

    >>> grx.parse(grx.infer([grx.Graph([(0, 0), (4, 0)])]), grx.Graph([(0, 0), (0, 4)])).accepted
    False
    """

    accepted: bool
    log_probability: float
    derivation: tuple[Step, ...] = field(default=(), repr=False)
    reason: str = ""
    node: int | None = None
    graph: Graph | None = None

    def __post_init__(self) -> None:
        if self.accepted != (self.log_probability > -math.inf):
            raise GrxError("a parse has a log-probability above -inf if and only if it is accepted")

    @property
    def probability(self) -> float:
        """The probability of the graph, which may round to 0 for a large one."""
        return math.exp(self.log_probability)

    def as_dict(self) -> dict[str, Any]:
        """The verdict with its probability or reason, and the derivation."""
        verdict = plain_fields(self, "accepted", "log_probability", "probability", "reason", "node")
        return verdict | {"derivation": [plain(step._asdict()) for step in self.derivation]}

    def picture(self) -> Picture:
        """The graph with the step that rewrote each node, and where the parse stopped."""
        if (graph := self.graph) is None:
            raise GrxError("the engine gave no graph to draw")
        stop = len(graph) if self.node is None else self.node - 1
        tones: list[Tone] = [
            "matched" if v < stop else "faint" if v > stop else "deviating" for v in range(len(graph))
        ]
        texts = {
            v: f"{v + 1}: {label}" if isinstance(label, str) else str(v + 1)
            for v, label in enumerate(graph.labels)
        }
        for step in self.derivation if len(graph) else ():
            texts[step.node - 1] += f"\n<{step.nonterminal}> #{step.production + 1}"
        layer = Layer(
            graph,
            node_tones=dict(enumerate(tones)),
            edge_tones={row: tones[high] for row, high in enumerate(graph.edges[:, 1].tolist())},
            node_texts=texts if len(graph) <= _TEXTS else {},
        )
        panel = Panel([layer], f"{graph.name}\n{textwrap.fill(str(self), 60)}")
        return Picture([panel], legend={"matched": "derived"} if self.accepted else _LEGEND)

    def __str__(self) -> str:
        if not self.accepted:
            return f"rejected {self.reason}"
        return f"accepted, {chance_text(self.log_probability)}"

    def __bool__(self) -> bool:
        return self.accepted
