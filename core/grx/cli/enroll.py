from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from grx import model_file, registry, verification
from grx.cli import output
from grx.cli.command import DONE, Call, Command
from grx.cli.verify import FORGED, truth_of
from grx.errors import GrxError, located
from grx.files import DEFAULT_EXTRACTOR
from grx.options import Options, option
from grx.pool import Pool
from grx.recognition import DEFAULT_MODE
from grx.values.graph import Graph

_ENOUGH = 5


class Enroll(Command):
    """Learn a writer from genuine samples, and write a .grm file for `grx verify`.

    GENUINE are files, folders or lists of scans, pen strokes or drawings, all by one writer. One sample will
    do, and five to ten are better.
    """

    usage = "GENUINE..."

    out: Path | None = option(None, "The .grm file to write.")
    mode: str = option(DEFAULT_MODE, "tolerant corrects errors; exact leaves the verdict to the parser.")

    @classmethod
    def plugins(cls, options: Mapping[str, Any]) -> list[type[Options]]:
        return [registry.load("verifier", options.get("mode", DEFAULT_MODE)), Pool]

    @classmethod
    def gather(cls, paths: list[Path], options: dict[str, Any]) -> dict[str, Any]:
        extractor = registry.load("verifier", options.get("mode", DEFAULT_MODE)).extractor
        return options if extractor == DEFAULT_EXTRACTOR else {"extractor": extractor} | options

    def run(self, call: Call) -> int:
        if self.out is None:
            raise GrxError("say where the writer goes, as in out=writer.grm")
        model_file.require_writable(self.out)
        own = {name: value for name, value in call.options.items() if name not in self.declared()}
        verifier, _ = (plugin.pick(own) for plugin in self.plugins(call.options))
        graphs = list(_genuine(call, verifier))
        writer = verification.enroll(graphs, mode=self.mode, **own)
        writer.save(self.out)
        if self.json:
            done = {"out": self.out, "samples": len(graphs), "settings": writer.settings}
            output.print_json(done | {"errors": call.errors})
        else:
            output.say(f"Wrote {self.out} (samples: {len(graphs)}, mode={self.mode}).")
        if len(graphs) < _ENOUGH:
            output.note(f"Verdicts are more reliable from {_ENOUGH} samples or more.")
        return DONE


def _genuine(call: Call, verifier: Any) -> Iterator[Graph]:
    """The usable samples. One forgery among them would let others in, so those labelled so are left out."""
    forged = 0
    for sample in call.samples(call.paths):
        if truth_of(sample) == FORGED:
            forged += 1
            continue
        try:
            with located(sample.name):
                graph = verification.usable(sample.graph, verifier)
        except GrxError as error:
            call.report(error)
        else:
            yield graph.called(sample.name, "")
    if forged:
        output.warning(f"samples that are labelled as forged are left out: {forged}")
