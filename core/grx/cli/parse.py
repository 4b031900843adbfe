from pathlib import Path
from typing import Any

from grx import files, languages
from grx.cli import output
from grx.cli.command import DONE, REJECTED, Call, shipped
from grx.cli.grammars import EngineCommand, reported
from grx.options import option
from grx.values import parse
from grx.values.picture import Panel, Picture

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
        panels: list[Panel] = []
        for sample in call.samples(call.paths[1:]):
            with reported(call, sample.name):
                found = languages.parse(grammar, sample.graph, self.engine, **options)
                status = status if found.accepted else REJECTED
                if self.json:
                    results.add({"name": sample.name, **_described(found)})
                else:
                    self.show(sample.name, found)
                if self.picture and len(panels) < _PANELS:
                    panels.append(found.panel())
        if self.picture and panels:
            files.write(Picture(panels, grammar.name, parse.LEGEND), self.picture)
        if self.json:
            output.print_pieces(results.document({"errors": call.errors}))
        return status

    def show(self, name: str, found: parse.Parse) -> None:
        output.say(f"{name}: {found}", "" if found.accepted else "red")
        for node, nonterminal, production, children in found.derivation if self.derivation else ():
            adds = f", which adds {', '.join(map(str, children))}" if children else ""
            output.say(f"  node {node}: <{nonterminal}> by production {production + 1}{adds}")


def _described(found: parse.Parse) -> dict[str, Any]:
    steps = [step._asdict() | {"children": list(step.children)} for step in found.derivation]
    names = "accepted", "log_probability", "probability", "reason", "node"
    return {name: getattr(found, name) for name in names} | {"derivation": steps}
