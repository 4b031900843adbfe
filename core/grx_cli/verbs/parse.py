from dataclasses import replace
from pathlib import Path

from grx import files, languages
from grx.errors import one_line
from grx.options import option
from grx.values.ink import Ink
from grx.values.parse import Parse as Parsed
from grx.values.picture import Picture
from grx_cli import output
from grx_cli.command import DONE, REJECTED, Call, shipped
from grx_cli.samples import Sample
from grx_cli.verbs.grammars import ParsingCommand

_PANELS = 24
_LISTED = 20  # corrections of one input


class Parse(ParsingCommand):
    """Say whether each graph is in a grammar's language, with its probability or the reason why not.

    GRAMMAR is a .grm file or the name of a shipped grammar, such as ladder. The inputs are images, pen
    strokes or graphs, in files, folders or lists. Errors in images and pen strokes are corrected, and each
    correction is listed. The exit status is 1 if any input is rejected.
    """

    usage = "GRAMMAR GRAPHS..."

    derivation: bool = option(False, "Print each step of the derivations.")
    picture: Path | None = option(None, f"An SVG or PNG file that shows the first {_PANELS} parses.")

    def run(self, call: Call) -> int:
        options, path = self.parsing_options(call), shipped("grammars", call.paths[0], ".grm")
        grammar = files.read_grammar(path, self.name)
        results, status = output.JsonList("results"), DONE
        pictures: list[Picture] = []
        for sample in call.samples(call.paths[1:]):
            with call.reported(sample.name):
                found = languages.parse(grammar, sample.graph, self.engine, **self.settled(options, [sample]))
                status = status if found.accepted else REJECTED
                if self.json:
                    results.add({"name": sample.name, **found.as_dict()})
                else:
                    self.show(sample.name, found)
                if self.picture and len(pictures) < _PANELS:
                    pictures.append(_with_ink(found, sample, call).picture())
        if self.picture and pictures:
            files.write(Picture.joined(pictures, grammar.name), self.picture)
        if self.json:
            output.print_pieces(results.document({"errors": call.errors}))
        return status

    def show(self, name: str, found: Parsed) -> None:
        output.say(one_line(f"{name}: {found}"), "" if found.accepted else "red")
        for number, correction in enumerate(found.corrections[:_LISTED], 1):
            output.say(f"  {number}. {one_line(correction)}")
        if (more := len(found.corrections) - _LISTED) > 0:
            output.say(f"  ... and {more} more, which --json lists")
        for step in found.derivation if self.derivation else ():
            output.say(f"  {one_line(step)}")


def _with_ink(found: Parsed, sample: Sample, call: Call) -> Parsed:
    """Samples do not keep their ink, so it is read again. One page of several is drawn as its graph."""
    items = call.reader.items(sample.name) if sample.inked and Path(sample.name).is_file() else []
    return replace(found, ink=items[0]) if items and isinstance(items[0], Ink) else found
