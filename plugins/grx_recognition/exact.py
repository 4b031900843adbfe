"""The system of Ogiela and Piekarczyk: a grammar is inferred for each class, and the parser alone judges."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import grx
from grx import Grammar, Graph, Options, Parse, Recognizer, option
from grx.errors import located
from grx.interfaces.recognizer import Judge, by_name
from grx.pool import Pool
from grx.values.picture import Layer, Pair, Panel, Tone
from grx.values.verdict import Explanation, Findings, Part


class Inference(Options):
    """How a grammar is inferred from examples."""

    extractor: ClassVar[str] = "curves"

    directions: int = option(8, "The number of directions that label edges.", least=2, most=360)
    smoothing: float = option(
        0.2, "The share of each direction that goes to its two neighbours.", least=0, below=1
    )
    tolerance: float | None = option(
        0.5, "How far attributes may stray, as a share of their size; none for no limit.", least=0, most=1e6
    )

    def infer(self, name: str, examples: Sequence[Graph]) -> Grammar:
        numbered = all(graph.directions for graph in examples)  # IE graphs keep their own directions
        options = self.settings()
        if numbered:
            del options["directions"]
        with located(f"class {name}"):
            return grx.infer(examples, name=name, **options)


class Exact(Inference, Recognizer):
    """Infers a grammar for each class, and accepts only the graphs of its language."""

    def learn(self, classes: Mapping[str, Sequence[Graph]], pool: Pool) -> Judge:
        return self.restore(list(pool.map(lambda item: self.infer(*item), list(classes.items()))))

    def restore(self, grammars: Sequence[Grammar]) -> Judge:
        return ParsingJudge(self, by_name((grammar.name, grammar) for grammar in grammars))


class ParsingJudge(Judge):
    def __init__(self, recognizer: Exact, grammars: Mapping[str, Grammar]) -> None:
        self.recognizer, self.names, self.grammars = recognizer, list(grammars), list(grammars.values())
        self.directions = {grammar.directions for grammar in self.grammars}

    def grammar(self, index: int) -> Grammar:
        return self.grammars[index]

    def rank(self, graph: Graph, count: int) -> list[tuple[int, float, Explanation]]:
        """Classes that reject the graph score 0, and are ranked by how far the parser got."""
        numbered = {directions: grx.ie_graph(graph, directions) for directions in self.directions}
        parses = [grx.parse(grammar, numbered[grammar.directions]) for grammar in self.grammars]
        order = sorted(range(len(parses)), key=lambda i: (-parses[i].log_probability, -(parses[i].node or 0)))
        top = parses[order[0]].log_probability
        odds = [math.exp(parse.log_probability - top) if parse else 0.0 for parse in parses]
        total = sum(odds) or 1.0
        return [
            (i, odds[i] / total, Parsed(graph, numbered[self.grammars[i].directions], parses[i]))
            for i in order[:count]
        ]


@dataclass(frozen=True)
class Parsed(Explanation):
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
        return Findings(float(accepted), accepted, reason, parts[:passed], (), parts[passed : passed + 1])

    def panels(self, caption: str) -> list[Panel | Pair]:
        reached = range(min(self.passed + 1, len(self.numbered)))
        tones: dict[int, Tone] = {node: "matched" if node < self.passed else "extra" for node in reached}
        return [Panel([Layer(self.numbered, node_tones=tones)], f"{self.graph.name or 'input'} as {caption}")]
