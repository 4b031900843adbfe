from pathlib import Path

from grx import files, languages
from grx.errors import GrxError, counted, located
from grx.formats import format_for
from grx.interfaces.source_format import SourceFormat
from grx.options import option
from grx_cli import output
from grx_cli.command import DONE, Call, shipped
from grx_cli.verbs.grammars import ParsingCommand


class Train(ParsingCommand):
    """Fit the probabilities of a grammar's productions and labels to examples.

    GRAMMAR is a .grm file or the name of a shipped grammar. The examples are images, pen strokes or graphs,
    in files, folders or lists. The new file keeps the old one's layout and comments. Without out=, it is
    printed.
    """

    usage = "GRAMMAR EXAMPLES..."

    out: Path | None = option(None, "The .grm file to write.")
    rounds: int = option(10, "The most times that the examples are parsed.", least=1)

    def run(self, call: Call) -> int:
        options, path = self.parsing_options(call), shipped("grammars", call.paths[0], ".grm")
        grammar, source = files.read_grammar(path, self.name), format_for(path, "reads")()
        if not isinstance(source, SourceFormat) or (
            self.out and self.out.suffix.lower() != path.suffix.lower()
        ):
            raise GrxError("a grammar is trained from a .grm file into a .grm file")
        samples = list(call.samples(call.paths[1:]))
        call.protect(self.out)
        graphs = [sample.graph.called(sample.name, "") for sample in samples]
        options = self.settled(options, samples)
        fitted = languages.train(grammar, graphs, self.engine, rounds=self.rounds, **options)
        with located(path):
            content = source.revised(path, fitted)
        if self.out:
            with files.replacing(self.out) as file:
                file.write(content)
        text = None if self.out else content.decode()
        if self.json:
            report = {"name": grammar.name, "graphs": len(graphs), "out": self.out, "grammar": text}
            output.print_json(report | {"errors": call.errors})
        else:
            output.say(text.rstrip() if text else f"Wrote {self.out} from {counted(len(graphs), 'example')}.")
        return DONE
