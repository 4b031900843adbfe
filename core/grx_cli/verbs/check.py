import os
import warnings
from collections.abc import Container, Iterator
from pathlib import Path

from grx.diagnostics import Diagnostic
from grx.errors import GrxError, GrxWarning, counted, located
from grx.files import Reader
from grx.formats import format_for, suffixes
from grx.interfaces.engine import DEFAULT_ENGINE
from grx.interfaces.source_format import SourceFormat
from grx.options import option
from grx_cli import output
from grx_cli.command import DONE, REJECTED, Call, Command
from grx_cli.folders import inputs_under


class Check(Command):
    """Find all errors in graph and grammar files, or in folders of them, and warn of what looks wrong.

    The exit status is 1 if there is an error. Warnings leave it 0.
    """

    usage = "FILE..."

    engine: str = option(DEFAULT_ENGINE, "The engine whose conditions grammars are held to.")

    def run(self, call: Call) -> int:
        found: list[Diagnostic] = []
        checked = 0
        for path in output.progress(files_in(call, suffixes("reads")), "Checking"):
            try:
                diagnostics = self._diagnostics(path, call.reader)
            except GrxError as error:
                call.report(error)
                continue
            found += diagnostics
            checked += 1
            for diagnostic in () if self.json else diagnostics:
                heading, _, rest = str(diagnostic).partition("\n")
                output.say(heading, "bold red" if diagnostic.severity == "error" else "bold yellow")
                output.say(f"{rest}\n")
        errors = sum(diagnostic.severity == "error" for diagnostic in found)
        if self.json:
            output.print_json(
                {"files": checked, "diagnostics": [one.as_dict() for one in found], "errors": call.errors}
            )
        else:
            counts = _count(errors, "error"), _count(len(found) - errors, "warning")
            output.say(f"Checked {_count(checked, 'file')}: {', '.join(counts)}.")
        return REJECTED if errors else DONE

    def _diagnostics(self, path: Path, reader: Reader) -> list[Diagnostic]:
        with located(path):
            path.open("rb").close()
            plugin = format_for(path, "reads")
            if issubclass(plugin, SourceFormat):
                return plugin.pick(reader.options).check(path, self.engine)
        return list(_by_reading(path, reader))


def files_in(call: Call, kinds: Container[str], *, strict: bool = True) -> list[Path]:
    """The call's paths, with each folder replaced by its files of the given suffixes."""
    found: list[Path] = []
    for path in call.paths:
        is_folder = os.path.isdir(path)  # noqa: PTH112 - Path's raises for a name that is too long
        found += call.sound(inputs_under(path, kinds, strict=strict)) if is_folder else [path]
    return found


def _by_reading(path: Path, reader: Reader) -> Iterator[Diagnostic]:
    """What reading a file of another tool's format shows. That stops at the first error."""
    failure = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", GrxWarning)
        try:
            reader.graphs(path)
        except GrxError as error:
            failure = error
    for warning in caught:
        yield Diagnostic(str(path), "warning", "dropped", str(warning.message).removeprefix(f"{path}: "))
    if failure:
        yield Diagnostic(str(path), "error", "malformed", str(failure).removeprefix(f"{path}: "))


def _count(number: int, thing: str) -> str:
    return counted(number, thing) if number else f"no {thing}s"
