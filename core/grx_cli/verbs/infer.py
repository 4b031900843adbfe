from pathlib import Path

from grx import files, languages
from grx.errors import located, unknown
from grx.formats import as_text, format_for
from grx.options import option
from grx.values.directions import Directions
from grx.values.ie import ie_graph
from grx_cli import output
from grx_cli.command import DONE, Call
from grx_cli.verbs.grammars import EngineCommand


class Infer(EngineCommand):
    """Infer one grammar whose language holds every example: drawings, IE graphs or random IE graphs.

    Give files, folders or lists. Without out=, the grammar is printed.
    """

    usage = "EXAMPLES..."

    out: Path | None = option(None, "The .grm file to write.")
    name: str | None = option(None, "The grammar's name; by default that of its file.")
    directions: str | None = option(
        None, "A number of directions, or their names; by default the examples', or 24."
    )
    category: str | None = option(None, "Take only the examples of this class.")

    def run(self, call: Call) -> int:
        options = self.engine_options(call)
        directions = None if self.directions is None else Directions(self.directions)
        if self.out:
            with located(self.out):
                format_for(self.out, "writes")
        samples = list(call.samples(call.paths))
        if self.category is not None and samples:
            if self.category not in (classes := {sample.label for sample in samples}):
                raise unknown("category", self.category, classes)
            samples = [sample for sample in samples if sample.label == self.category]
        directions = directions or languages.own_directions(sample.graph for sample in samples)
        graphs = []
        for sample in samples:
            with call.reported(sample.name):
                graphs.append(ie_graph(sample.graph, directions))
        call.protect(self.out)
        name = self.name or (self.out.stem if self.out else "inferred")
        grammar = languages.infer(graphs, self.engine, directions=directions, name=name, **options)
        if self.out:
            files.write(grammar, self.out)
        text = None if self.out else as_text([grammar], ".grm")
        counts = {"graphs": len(graphs), "productions": len(grammar.productions), "k": grammar.k}
        if self.json:
            output.print_json(
                {"name": name, **counts, "out": self.out, "grammar": text, "errors": call.errors}
            )
        elif text:
            output.say(text.rstrip())
        else:
            output.say(f"Wrote {self.out} ({', '.join(f'{what}: {n}' for what, n in counts.items())}).")
        return DONE
