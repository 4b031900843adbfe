"""The system of Ogiela and Piekarczyk: a sample is genuine if the writer's grammar derives it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar, cast

import grx
from grx import Grammar, Graph, Pool, Verification, Verifier
from grx.values.picture import Layer, Panel, Picture
from grx_recognition import engines
from grx_recognition.exact import Inference, Parsed


class Exact(Inference, Verifier):
    """Infers a grammar from the genuine samples, and accepts only the graphs of its language."""

    extractor: ClassVar[str] = "curves"

    def enroll(self, genuine: Sequence[Graph], pool: Pool) -> Grammar:
        return self.infer(genuine, self.engine)

    def verify(self, graph: Graph, writer: Grammar, threshold: float) -> Verification:
        """A member of the language scores 1. Other graphs score below 0.5, by how far the parser got."""
        numbered = grx.ie_graph(graph, writer.directions)
        parsed = Parsed(graph, numbered, grx.parse(writer, numbered, **engines.offered(self.engine)))
        score, why = 1.0 if parsed.parse else parsed.passed / (len(numbered) + 1) / 2, parsed.findings()

        def draw(caption: str) -> Picture:
            whole = parsed.parse.picture()
            layer = cast(Layer, cast(Panel, whole.panels[0]).layers[0])
            named = {
                node: f"node {node + 1}" for node, tone in layer.node_tones.items() if tone == "deviating"
            }
            return Picture([Panel([replace(layer, node_texts=named)], caption)], legend=whole.legend)

        return Verification(score >= threshold, score, why.reason, {}, why.extra, (), draw)
