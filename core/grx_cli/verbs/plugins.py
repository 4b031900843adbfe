from importlib.metadata import version
from typing import Any

from grx import registry
from grx.errors import GrxError, unknown
from grx_cli import output
from grx_cli.command import DONE, Call, Command


class Plugins(Command):
    """List the installed plugins. Name some, or a kind, to see what their options mean.

    Set GRX_NO_PLUGINS=1 to turn off all but the built-in ones, for any verb.
    """

    usage = "[NAME...]"
    reads_graphs = False

    def run(self, call: Call) -> int:
        entries, wanted = registry.entries(), {str(path) for path in call.paths}
        known = {word for entry in entries for word in (entry.kind, entry.name)}
        for word in sorted(wanted - known):
            raise unknown("plugin", word, known)
        entries = [entry for entry in entries if not wanted or wanted & {entry.kind, entry.name}]
        entries.sort(key=lambda entry: (entry.kind, entry.name))
        described = [_describe(entry) for entry in entries]
        if self.json:
            output.print_json({"plugins": described})
            return DONE
        columns = ["kind", "name", "package", "version"]
        rows = (
            [*(row[column] for column in columns), row["error"] or " ".join(row["options"])]
            for row in described
        )
        output.show(output.table([*columns, "options"], rows))
        for entry, row in zip(entries, described, strict=True):
            if wanted and row["options"]:
                output.say("")
                output.show(output.options_table(entry.loaded.declared(), f"{entry.name}: {row['summary']}"))
        return DONE


def _describe(entry: registry.Entry) -> dict[str, Any]:
    row: dict[str, Any] = {"kind": entry.kind, "name": entry.name, "package": entry.package}
    row |= {"version": version(entry.package), "summary": "", "options": {}, "error": None}
    try:
        plugin = entry.loaded
    except GrxError as error:
        return row | {"error": str(error)}
    if entry.kind == "dataset":
        return row | {"summary": str(plugin)}
    options = {
        name: {"default": spec.default, "takes": spec.expected, "help": spec.help}
        for name, spec in plugin.declared().items()
    }
    return row | {"summary": plugin.summary(), "options": options}
