from pathlib import Path

from grx import files
from grx.errors import GrxError, one_line
from grx.finding import find_in_file
from grx.options import option
from grx.values.settings import Settings
from grx_cli import output
from grx_cli.command import DONE, REJECTED, Call, shipped
from grx_cli.verbs.grammars import EngineCommand


class Find(EngineCommand):
    """Find every member of a file's grammars on a page, with its box and score.

    GRAMMAR is a .grm file or the name of a shipped grammar. PAGE is an image, pen strokes or a drawing.
    The exit status is 1 if nothing is found.
    """

    usage = "GRAMMAR PAGE"

    name: str | None = option(None, "Look for only this grammar of the file.")
    rotate: bool = option(False, "Whether a member may be turned.")
    mirror: bool = option(False, "Whether a member may be reflected.")
    out: Path | None = option(
        None, "A file for the hits as a random IE graph, which another grammar can parse."
    )
    picture: Path | None = option(None, "An SVG or PNG file that shows the hits on the page.")

    def run(self, call: Call) -> int:
        options, path = self.engine_options(call), shipped("grammars", call.paths[0], ".grm")
        grammars = [files.read_grammar(path, self.name)] if self.name else files.read_grammars(path)
        if any(isinstance(item, Settings) for item in files.Reader().items(path)):
            raise GrxError(f"{path}: the classes of a model cannot be found; give a file with no model block")
        hits = find_in_file(
            grammars, call.paths[1], call.reader, self.engine, self.rotate, self.mirror, options
        )
        if self.out:
            files.write(hits.scene(), self.out)
        if self.picture:
            files.write(hits.picture(), self.picture)
        if self.json:
            output.print_json(hits.as_dict() | {"errors": call.errors})
        else:
            output.say(f"{one_line(call.paths[1])}: {hits}")
        return DONE if hits else REJECTED
