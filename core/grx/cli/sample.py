import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from grx import files, languages, limits
from grx.cli import output
from grx.cli.command import DONE, Call, shipped
from grx.cli.grammars import EngineCommand, as_text
from grx.errors import GrxError, located
from grx.options import option
from grx.values.grammar import Grammar
from grx.values.graph import Graph


class Sample(EngineCommand):
    """Draw random graphs from a grammar, or with --list give its language up to a size, the likeliest first.

    GRAMMAR is a .grm file or the name of a shipped grammar, such as ladder. Of a file with several grammars,
    each is taken in turn. Without out=, the graphs are printed.
    """

    usage = "GRAMMAR"
    reads_graphs = False

    count: int | None = option(
        None, "Graphs from each grammar; by default one, or all that are listed.", least=0
    )
    seed: int = option(0, "The seed of the random numbers.", least=0)
    max_nodes: int | None = option(None, "The most nodes that a graph may have.", least=0)
    list: bool = option(False, "List the graphs of up to max_nodes nodes, with their probabilities.")
    name: str | None = option(None, "Which grammar of the file, if not all.")
    out: Path | None = option(None, "The file to write: .ieg, another graph format, or a picture.")

    def run(self, call: Call) -> int:
        options, path = self.engine_options(call), shipped("grammars", call.paths[0], ".grm")
        if self.list and self.max_nodes is None and self.count is None:
            raise GrxError("--list needs max_nodes= or count=, as a language may be infinite")
        grammars = files.read_grammars(path) if self.name is None else [files.read_grammar(path, self.name)]
        graphs: list[Graph] = []
        for grammar in grammars:
            with located(f"{path}:{grammar.name}" if len(grammars) > 1 else path):
                found = self.listed(grammar, options) if self.list else self.drawn(grammar, options)
            graphs += (
                [g.called(f"{grammar.name}_{g.name}", grammar.name) for g in found] if grammars[1:] else found
            )
        if self.out:
            files.write(graphs, self.out)
        if self.json:
            output.print_json({"graphs": [*map(_described, graphs)], "out": self.out, "errors": []})
        elif self.out:
            output.say(f"Wrote {len(graphs)} graph{'s' * (len(graphs) != 1)} to {self.out}.")
        elif graphs:
            output.say(as_text(graphs, ".ieg").rstrip())
        else:
            output.note("There are no such graphs.")
        return DONE

    def drawn(self, grammar: Grammar, options: dict[str, Any]) -> Sequence[Graph]:
        count = 1 if self.count is None else self.count
        return languages.sample(grammar, count, self.seed, self.engine, max_nodes=self.max_nodes, **options)

    def listed(self, grammar: Grammar, options: dict[str, Any]) -> Sequence[Graph]:
        most = limits.NODES if self.max_nodes is None else self.max_nodes
        return [
            graph.replace(
                graph_attributes={"probability": float(f"{math.exp(weight):.12g}"), "log_probability": weight}
            )
            for graph, weight in languages.expand(grammar, most, self.count, self.engine, **options)
        ]


def _described(graph: Graph) -> dict[str, Any]:
    parts = (
        "name",
        "category",
        "points",
        "labels",
        "attributes",
        "edges",
        "edge_labels",
        "edge_attributes",
        "curves",
    )
    return {part: getattr(graph, part) for part in parts} | graph.graph_attributes
