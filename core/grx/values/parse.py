"""The result of parsing a graph."""

import math
import textwrap
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple

from grx.errors import GrxError, counted
from grx.values.graph import Graph
from grx.values.ink import Ink
from grx.values.picture import Layer, Panel, Picture, Tone
from grx.values.plain import plain, plain_fields
from grx.values.results import Result

_LEGEND: dict[Tone, str] = {"matched": "derived", "deviating": "rejected here", "faint": "not reached"}
_CORRECTED: dict[Tone, str] = {"matched": "derived", "missing": "supplied", "deviating": "corrected"}
_SUPPLIED = "gap", "missing"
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
class Correction:
    """One way in which an input differs from a member of a language: its `kind`, and in `words`.

    `nodes` are those of `Parse.derived` that it concerns, from 1. In a drawing, it lies at the `point`.

    >>> print(grx.Correction("spur", "a spur at node 3", nodes=(3,), point=(40, 12)))
    a spur at node 3
    """

    kind: str
    words: str
    nodes: tuple[int, ...] = ()
    point: tuple[float, float] | None = None

    @property
    def is_surplus(self) -> bool:
        """Whether it is something of the input that the member has no part for."""
        return self.kind in ("extra", "stray", "spur", "overshoot")

    def __str__(self) -> str:
        return self.words


@dataclass(frozen=True)
class Parse(Result):
    """Whether a `graph` is `accepted` by a grammar, with its natural `log_probability`, or else -inf.

    `derivation` is the likeliest, or one that got furthest. A rejection has a `reason`, and the IE number of
    the `node` at which it came. `graph` is an IE graph; of an accepted random graph, its best outcome.

    A tolerant parse has the input as its `graph`, and the `ink` of that if it is known. `derived` is the
    likeliest member, laid on the input, and `corrections` say how the input differs from it. The member was
    `mirrored` left to right or not, and then turned anticlockwise by `rotation` degrees. `evidence` is the
    natural log-odds that the input is a member; an exact parse has None. `complete` is false if the search
    had to leave hypotheses out. `advice` says what to try after a rejection.

    >>> grx.parse(grx.infer([grx.Graph([(0, 0), (4, 0)])]), grx.Graph([(0, 0), (0, 4)])).accepted
    False
    """

    accepted: bool
    log_probability: float
    derivation: tuple[Step, ...] = field(default=(), repr=False)
    reason: str = ""
    node: int | None = None
    graph: Graph | None = None
    _: KW_ONLY
    evidence: float | None = None
    corrections: tuple[Correction, ...] = field(default=(), repr=False)
    derived: Graph | None = None
    rotation: float = 0.0
    mirrored: bool = False
    complete: bool = True
    advice: str = field(default="", repr=False, compare=False)
    ink: Ink | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.accepted != (self.log_probability > -math.inf):
            raise GrxError("a parse has a log-probability above -inf if and only if it is accepted")

    @property
    def probability(self) -> float:
        """The probability of the graph, which may round to 0 for a large one."""
        return math.exp(self.log_probability)

    def as_dict(self) -> dict[str, Any]:
        """The verdict with its probability or reason, the derivation, and what a tolerant parse adds."""
        verdict = plain_fields(self, "accepted", "log_probability", "probability", "reason", "node")
        if self.evidence is not None:
            verdict |= plain_fields(self, "evidence", "corrections", "rotation", "mirrored", "complete")
            verdict["derived"] = None if self.derived is None else self.derived.as_dict()
        return verdict | {"derivation": [plain(step._asdict()) for step in self.derivation]}

    def picture(self) -> Picture:
        """The graph with the step that rewrote each node, and where the parse stopped or corrected."""
        if (graph := self.graph) is None:
            raise GrxError("the engine gave no graph to draw")
        if self.evidence is not None:
            return self._overlay(graph)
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

    def _overlay(self, graph: Graph) -> Picture:
        """The member over the input, with each correction marked by its number in the list."""
        layers: list[Ink | Graph | Layer] = [self.ink or Layer(graph, "faint", node_texts={}, edge_texts={})]
        if (derived := self.derived) is not None:
            tones: dict[tuple[int, ...], Tone] = {
                tuple(node - 1 for node in one.nodes): "missing" if one.kind in _SUPPLIED else "deviating"
                for one in self.corrections
                if not one.is_surplus
            }
            rows = {tuple(edge): row for row, edge in enumerate(derived.edges.tolist())}
            drawn = derived.points is not None and graph.points is not None
            member = Layer(
                derived,
                "matched",
                node_tones={nodes[0]: tone for nodes, tone in tones.items() if len(nodes) == 1},
                edge_tones={rows[nodes]: tone for nodes, tone in tones.items() if nodes in rows},
                node_texts={} if drawn else None,
                edge_texts={} if drawn else None,
            )
            layers = [*layers, member] if drawn else [member]
        if marks := {i: one.point for i, one in enumerate(self.corrections, 1) if one.point}:
            texts = dict(enumerate(map(str, marks))) if len(marks) <= _TEXTS else {}
            layers.append(Layer(Graph(list(marks.values()), []), "deviating", node_texts=texts))
        caption = f"{graph.name}\n{textwrap.fill(str(self), 60)}"
        return Picture([Panel(layers, caption)], legend=_CORRECTED)

    def __str__(self) -> str:
        if not self.accepted:
            return f"rejected {self.reason}" + (f" ({self.advice})" if self.advice else "")
        if self.evidence is not None:
            size = counted(len(self.derived or ()), "node")
            corrections = (
                counted(len(self.corrections), "correction") if self.corrections else "no correction"
            )
            return f"accepted as a member of {size}, with {corrections}; evidence {self.evidence:.1f}"
        return f"accepted, {chance_text(self.log_probability)}"

    def __bool__(self) -> bool:
        return self.accepted
