from collections.abc import Mapping
from pathlib import Path
from typing import Any

from grx import model_file, recognition, registry
from grx.cli import output
from grx.cli.command import DONE, Call, Command
from grx.errors import GrxError
from grx.files import DEFAULT_EXTRACTOR
from grx.options import Options, option
from grx.pool import Pool
from grx.recognition import DEFAULT_MODE


class Learn(Command):
    """Learn one grammar a class, and write them all as a .grm file for `grx classify`.

    EXAMPLES are folders with a subfolder or a file for each class, .cxl lists, or files that name their
    graphs' classes. They may hold graphs, images or pen strokes.
    """

    usage = "EXAMPLES..."

    out: Path | None = option(None, "The .grm file to write.")
    mode: str = option(DEFAULT_MODE, "tolerant corrects errors; exact leaves the verdict to the parser.")

    @classmethod
    def plugins(cls, options: Mapping[str, Any]) -> list[type[Options]]:
        return [registry.load("recognizer", options.get("mode", DEFAULT_MODE)), Pool]

    @classmethod
    def gather(cls, paths: list[Path], options: dict[str, Any]) -> dict[str, Any]:
        extractor = registry.load("recognizer", options.get("mode", DEFAULT_MODE)).extractor
        return options if extractor == DEFAULT_EXTRACTOR else {"extractor": extractor} | options

    def run(self, call: Call) -> int:
        if self.out is None:
            raise GrxError("say where the model goes, as in out=model.grm")
        model_file.require_writable(self.out)
        own = {name: value for name, value in call.options.items() if name not in self.declared()}
        for plugin in self.plugins(call.options):
            plugin.pick(own)
        samples = list(call.samples(call.paths))
        graphs, labels = [sample.graph for sample in samples], [sample.label for sample in samples]
        model = recognition.learn(graphs, labels, mode=self.mode, **own)
        model.save(self.out)
        if self.json:
            done = {
                "out": self.out,
                "examples": len(graphs),
                "labels": model.labels,
                "settings": model.settings,
            }
            output.print_json(done | {"errors": call.errors})
        else:
            how = ", ".join(
                f"{name}={model.settings[name]}" for name in ("mode", "matcher") if name in model.settings
            )
            output.say(f"Wrote {self.out} (classes: {len(model.labels)}, examples: {len(graphs)}, {how}).")
        return DONE
