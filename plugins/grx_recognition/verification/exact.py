"""The system of Ogiela and Piekarczyk: a sample is genuine if the writer's grammar derives it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, cast

import grx
from grx import Grammar, Graph
from grx.interfaces.verifier import Examiner, Verifier
from grx.pool import Pool
from grx.values.parse import LEGEND
from grx.values.picture import Layer, Panel, Picture
from grx.values.verification import Verification
from grx_recognition.exact import Inference, Parsed


class Exact(Inference, Verifier):
    """Infers a grammar from the genuine samples, and accepts only the graphs of its language."""

    extractor: ClassVar[str] = "curves"

    def enroll(self, genuine: Sequence[Graph], pool: Pool) -> Examiner:
        return ParsingExaminer(Inference.pick(self.settings()).infer("writer", genuine))

    def restore(self, grammar: Grammar) -> Examiner:
        return ParsingExaminer(grammar)


@dataclass(frozen=True)
class ParsingExaminer(Examiner):
    language: Grammar

    def grammar(self) -> Grammar:
        return self.language

    def verify(self, graph: Graph, threshold: float) -> Verification:
        """A member of the language scores 1. Other graphs score below 0.5, by how far the parser got."""
        numbered = grx.ie_graph(graph, self.language.directions)
        parsed = Parsed(graph, numbered, grx.parse(self.language, numbered))
        score, why = 1.0 if parsed.parse else parsed.passed / (len(numbered) + 1) / 2, parsed.findings()

        def draw(caption: str) -> Picture:
            layer = cast(Layer, parsed.parse.panel().layers[0])
            named = {
                node: f"node {node + 1}" for node, tone in layer.node_tones.items() if tone == "deviating"
            }
            return Picture([Panel([replace(layer, node_texts=named)], caption)], legend=LEGEND)

        return Verification(score >= threshold, score, why.reason, {}, why.extra, (), draw)
