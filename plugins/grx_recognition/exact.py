"""The system of Ogiela and Piekarczyk: a grammar is inferred for each class, and the parser alone judges."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import grx
from grx import Findings, Grammar, Graph, Options, Parse, Part, Recognizer, option
from grx.values.picture import Layer, Pair, Panel, Tone
from grx_recognition import engines


class Inference(Options):
    """How a grammar is inferred from examples."""

    directions: int = option(8, "The number of directions that label edges.", least=2, most=360)
    smoothing: float = option(
        0.2, "The share of each direction that goes to its two neighbours.", least=0, below=1
    )
    tolerance: float | None = option(
        0.5, "How far attributes may stray, as a share of their size; none for no limit.", least=0, most=1e6
    )

    def infer(self, examples: Sequence[Graph], engine: str | None) -> Grammar:
        numbered = all(graph.directions for graph in examples)  # IE graphs keep their own directions
        options = engines.offered(engine, smoothing=self.smoothing, tolerance=self.tolerance)
        return grx.infer(examples, directions=None if numbered else self.directions, **options)


class Exact(Inference, Recognizer):
    """Infers a grammar for each class, and accepts only the graphs of its language."""

    extractor: ClassVar[str] = "curves"

    def learn(self, examples: Sequence[Graph]) -> Grammar:
        return self.infer(examples, self.engine)

    def rank(
        self, graph: Graph, prepared: Sequence[Grammar], count: int
    ) -> list[tuple[int, float, Callable[[], Findings]]]:
        """Classes that reject the graph score 0, and are ranked by how far the parser got."""
        numbered = {one: grx.ie_graph(graph, one) for one in {grammar.directions for grammar in prepared}}
        inputs, engine = [numbered[grammar.directions] for grammar in prepared], engines.offered(self.engine)
        parses = [grx.parse(*pair, **engine) for pair in zip(prepared, inputs, strict=True)]
        order = sorted(range(len(parses)), key=lambda i: (-parses[i].log_probability, -(parses[i].node or 0)))
        top = parses[order[0]].log_probability
        odds = [math.exp(parse.log_probability - top) if parse else 0.0 for parse in parses]
        total = sum(odds) or 1.0
        return [(i, odds[i] / total, Parsed(graph, inputs[i], parses[i]).findings) for i in order[:count]]


@dataclass(frozen=True)
class Parsed:
    """The nodes that the parser passed are matched, and the one at which it stopped is extra."""

    graph: Graph
    numbered: Graph
    parse: Parse

    @property
    def passed(self) -> int:
        return len(self.numbered) if self.parse else min((self.parse.node or 1) - 1, len(self.numbered))

    def findings(self) -> Findings:
        places = {name: node for node, name in enumerate(self.graph.ids)}
        parts = tuple(Part("node", places[name], f"node {name}") for name in self.numbered.ids)
        reason = self.parse.reason or f"derived with probability {self.parse.probability:.3g}"
        accepted, passed = self.parse.accepted, self.passed
        return Findings(
            float(accepted), accepted, reason, parts[:passed], (), parts[passed : passed + 1], self.panels
        )

    def panels(self, caption: str) -> list[Panel | Pair]:
        reached = range(min(self.passed + 1, len(self.numbered)))
        tones: dict[int, Tone] = {node: "matched" if node < self.passed else "extra" for node in reached}
        return [Panel([Layer(self.numbered, node_tones=tones)], f"{self.graph.name or 'input'} as {caption}")]
