from pathlib import Path

from grx.errors import GrxError, one_line
from grx.files import replacing
from grx.formats import format_for
from grx.interfaces.source_format import SourceFormat
from grx.options import option
from grx_cli import output
from grx_cli.command import DONE, REJECTED, Call, Command
from grx_cli.verbs.check import files_in

_IN_FOLDERS = ".ieg", ".grm"


class Fmt(Command):
    """Lay out .ieg and .grm files, or folders of them, in the standard way.

    Only spaces and line breaks change, and comments stay. A file with a syntax error is left as it is.
    """

    usage = "FILE..."
    reads_graphs = False

    check: bool = option(False, "Change nothing; the exit status is 1 if a file would change.")

    def run(self, call: Call) -> int:
        changed = []
        for path in files_in(call, _IN_FOLDERS, strict=False):
            with call.reported(path):
                changed += [path] if self._tidy(path) else []
        if self.json:
            output.print_json({"changed": changed, "errors": call.errors})
        else:
            for path in changed:
                output.say(f"{'Would change' if self.check else 'Changed'} {one_line(path)}")
        return REJECTED if changed and self.check else DONE

    def _tidy(self, path: Path) -> bool:
        plugin = format_for(path, "reads")
        if not issubclass(plugin, SourceFormat):
            raise GrxError(f"grx fmt lays out {' and '.join(_IN_FOLDERS)} files")
        tidied = plugin().tidied(path)
        changes = tidied != path.read_bytes()
        if changes and not self.check:
            with replacing(path) as file:
                file.write(tidied)
        return changes
