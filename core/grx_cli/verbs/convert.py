from collections.abc import Mapping
from pathlib import Path
from typing import Any

from grx.errors import GrxError, located, unknown
from grx.files import require_writable, write
from grx.formats import format_for, working_formats
from grx.interfaces.format import Listed
from grx.options import Options, option
from grx.values.graph import Graph
from grx.values.ink import Ink
from grx.values.settings import Settings
from grx_cli import output
from grx_cli.command import DONE, Call, Command


class Writing(Command):
    """What `convert` and `draw` share: reading all that a path holds, and writing it to one file."""

    name: str | None = option(None, "Take only the graph or grammar of this name.")

    @classmethod
    def plugins(cls, options: Mapping[str, Any]) -> list[type[Options]]:
        if options and options.keys() <= cls.declared().keys():
            return []
        return list(working_formats(readable=False))  # the others' options are the reader's

    def contents(self, call: Call, path: Path) -> list[tuple[object, Ink | None]]:
        """Each graph or grammar of a file, a list or a folder, with the ink that it was extracted from."""
        found: list[tuple[object, Ink | None]] = []
        items = [] if path.is_dir() else call.reader.items(path)
        if path.is_dir() or any(isinstance(item, Listed) for item in items):
            found += [
                (sample.graph.called(sample.graph.name, sample.label), None)
                for sample in call.samples([path])
            ]
        else:
            for item in items:
                value = call.reader.graph(item, Listed(path)) if isinstance(item, Graph | Ink) else item
                found.append((value, item if isinstance(item, Ink) else None))
        if self.name is None:
            return found
        if chosen := [entry for entry in found if getattr(entry[0], "name", None) == self.name]:
            return [entry for entry in found if isinstance(entry[0], Settings)] + chosen
        with located(path):
            raise unknown("name", self.name, [getattr(item, "name", "") for item, _ in found[:1000]])

    def save(self, call: Call, items: list[object], out: Path) -> int:
        if call.errors and not items:
            raise GrxError(f"{out} is not written, as nothing could be read")
        call.protect(out)
        with located(out):
            options = {k: v for k, v in call.options.items() if k in format_for(out, "writes").declared()}
        write(items, out, **options)
        if self.json:
            output.print_json({"out": out, "count": len(items), "errors": call.errors})
        else:
            output.note(f"Wrote {out}")
        return DONE


class Convert(Writing):
    """Convert a file, a list or a folder to the format that the suffix of OUT names.

    Images and pen strokes become graphs. A warning names whatever the new format cannot hold.
    """

    usage = "IN OUT"

    def run(self, call: Call) -> int:
        source, out = call.paths
        with located(out):
            format_for(out, "writes")
            call.require_apart(out, [source])
            require_writable(out)
        call.reader.options.setdefault("omissions", True)
        return self.save(call, [item for item, _ in self.contents(call, source)], out)
