from collections.abc import Iterator

from grx import registry, verification
from grx.interfaces.verifier import Verifier
from grx.values.graph import Graph
from grx_cli import output
from grx_cli.command import DONE, Call
from grx_cli.verbs.models import Learning
from grx_cli.verbs.verify import FORGED, truth_of

_ENOUGH = 5


class Enroll(Learning):
    """Learn a writer from genuine samples, and write a .grm file for `grx verify`.

    GENUINE are files, folders or lists of scans, pen strokes or drawings, all by one writer. One sample will
    do, and five to ten are better.
    """

    usage = "GENUINE..."
    kind = "verifier"
    product = "writer"

    def run(self, call: Call) -> int:
        out, options = self.checked(call)
        graphs = list(_genuine(call, registry.load(self.kind, self.mode).pick(options)))
        call.protect(out)
        writer = verification.enroll(graphs, **options)
        writer.save(out)
        if self.json:
            done = {"out": out, "samples": len(graphs), "settings": writer.settings}
            output.print_json(done | {"errors": call.errors})
        else:
            output.say(f"Wrote {out} (samples: {len(graphs)}, mode={self.mode}).")
        if len(graphs) < _ENOUGH:
            output.note(f"Verdicts are more reliable from {_ENOUGH} samples or more.")
        return DONE


def _genuine(call: Call, verifier: Verifier) -> Iterator[Graph]:
    """The usable samples. One forgery among them would let others in, so those labelled so are left out."""
    forged = 0
    for sample in call.samples(call.paths):
        if truth_of(sample) == FORGED:
            forged += 1
            continue
        with call.reported(sample.name):
            yield verification.usable(sample.graph, verifier).called(sample.name, "")
    if forged:
        output.warning(f"samples that are labelled as forged are left out: {forged}")
