from pathlib import Path

from grx import files, languages
from grx.options import option
from grx.values.parse import Parse as Parsed
from grx.values.picture import Picture
from grx_cli import output
from grx_cli.command import DONE, REJECTED, Call, shipped
from grx_cli.verbs.grammars import EngineCommand

_PANELS = 24


class Parse(EngineCommand):
    """Say whether each graph is in a grammar's language, with its probability or the reason why not.

    GRAMMAR is a .grm file or the name of a shipped grammar, such as ladder. The graphs are drawings, IE
    graphs or random IE graphs, in files, folders or lists. The exit status is 1 if any is rejected.
    """

    usage = "GRAMMAR GRAPHS..."

    name: str | None = option(None, "Which grammar of the file, if it holds several.")
    derivation: bool = option(False, "Print each step of the derivations.")
    picture: Path | None = option(None, f"An SVG or PNG file that shows the first {_PANELS} derivations.")

    def run(self, call: Call) -> int:
        options, path = self.engine_options(call), shipped("grammars", call.paths[0], ".grm")
        grammar = files.read_grammar(path, self.name)
        results, status = output.JsonList("results"), DONE
        pictures: list[Picture] = []
        for sample in call.samples(call.paths[1:]):
            with call.reported(sample.name):
                found = languages.parse(grammar, sample.graph, self.engine, **options)
                status = status if found.accepted else REJECTED
                if self.json:
                    results.add({"name": sample.name, **found.as_dict()})
                else:
                    self.show(sample.name, found)
                if self.picture and len(pictures) < _PANELS:
                    pictures.append(found.picture())
        if self.picture and pictures:
            files.write(Picture.joined(pictures, grammar.name), self.picture)
        if self.json:
            output.print_pieces(results.document({"errors": call.errors}))
        return status

    def show(self, name: str, found: Parsed) -> None:
        output.say(f"{name}: {found}", "" if found.accepted else "red")
        for step in found.derivation if self.derivation else ():
            output.say(f"  {step}")
