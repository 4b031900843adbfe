import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from grx import files, languages, limits
from grx.errors import GrxError, counted, located
from grx.formats import as_text, format_for
from grx.options import option
from grx.pool import batched
from grx.values.grammar import Grammar
from grx.values.graph import Graph
from grx_cli import output
from grx_cli.command import DONE, Call, shipped
from grx_cli.verbs.grammars import EngineCommand

_BATCH = 256  # graphs that are held at once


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
        described, total = output.JsonList("graphs"), 0
        with _saving(self.out) as save:
            for batch in batched(self.graphs(grammars, path, options), _BATCH):
                save(batch)
                if self.json:
                    for graph in batch:
                        described.add(graph.as_dict())
                elif not self.out:
                    output.say("\n" * bool(total) + as_text(batch, ".ieg").rstrip())
                total += len(batch)
        if self.json:
            output.print_pieces(described.document({"out": self.out, "errors": []}))
        elif self.out:
            output.say(f"Wrote {counted(total, 'graph')} to {self.out}.")
        elif not total:
            output.note("There are no such graphs.")
        return DONE

    def graphs(self, grammars: Sequence[Grammar], path: Path, options: dict[str, Any]) -> Iterator[Graph]:
        several = len(grammars) > 1
        for grammar in grammars:
            with located(f"{path}:{grammar.name}" if several else path):
                for graph in self.listed(grammar, options) if self.list else self.drawn(grammar, options):
                    yield graph.called(f"{grammar.name}_{graph.name}", grammar.name) if several else graph

    def drawn(self, grammar: Grammar, options: dict[str, Any]) -> Iterator[Graph]:
        count = 1 if self.count is None else self.count
        return languages.each_sample(
            grammar, count, self.seed, self.engine, max_nodes=self.max_nodes, **options
        )

    def listed(self, grammar: Grammar, options: dict[str, Any]) -> Iterator[Graph]:
        most = limits.NODES if self.max_nodes is None else self.max_nodes
        for graph, weight in languages.each_expansion(grammar, most, self.count, self.engine, **options):
            chances = {"probability": float(f"{math.exp(weight):.12g}"), "log_probability": weight}
            yield graph.replace(graph_attributes=chances)


@contextmanager
def _saving(out: Path | None) -> Iterator[Callable[[list[Graph]], object]]:
    """What takes each batch. An .ieg file grows as they come; other formats need all graphs at once."""
    if out is None:
        yield lambda _: None
    elif out.suffix.lower() == ".ieg":
        with files.replacing(out) as file:
            yield lambda batch: file.write(b"\n" * bool(file.tell()) + as_text(batch, ".ieg").encode())
    else:
        with located(out):
            format_for(out, "writes")
        graphs: list[Graph] = []
        yield graphs.extend
        files.write(graphs, out)
