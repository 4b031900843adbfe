from functools import partial
from pathlib import Path
from typing import NamedTuple

from grx import files
from grx.errors import GrxError, one_line
from grx.options import option
from grx.values.graph import Graph
from grx.values.picture import Picture
from grx.values.verification import error_rates
from grx.verification import Writer
from grx_cli import output
from grx_cli.command import DONE, REJECTED, Call
from grx_cli.samples import Sample
from grx_cli.verbs.models import Judging

GENUINE, FORGED = "genuine", "forged"

_TRUTHS = dict.fromkeys([GENUINE, "original", "originals", "real"], GENUINE) | dict.fromkeys(
    [FORGED, "forgery", "forgeries", "fake"], FORGED
)
_PICTURED = 6


class Result(NamedTuple):
    """What a worker makes of an input."""

    name: str
    truth: str | None
    accepted: bool
    score: float
    wrong: bool
    text: str  # to print, or for the JSON list
    graph: Graph | None  # if a picture is wanted


class Verify(Judging):
    """Say whether each input is an enrolled writer's, and which strokes deviate.

    WRITER is a file from `grx enroll`. The inputs are files, folders or lists; where their folders or classes
    are called genuine and forged, FAR, FRR and the equal error rate are reported too. The exit status is 1
    if an input is rejected. No verdict is proof: the manual gives the measured error rates.
    """

    usage = "WRITER INPUTS..."
    activity = "Verifying"

    threshold: float | None = option(None, "The least score that is accepted; by default the file's.")
    picture: Path | None = option(None, f"An SVG or PNG file that explains up to {_PICTURED} verdicts.")

    def run(self, call: Call) -> int:
        if not isinstance(writer := self.load(call), Writer):
            raise GrxError(f"{call.paths[0]}: this is no enrolled writer; grx enroll makes one")
        threshold = writer.threshold if self.threshold is None else self.threshold
        scores: dict[str | None, list[float]] = {GENUINE: [], FORGED: [], None: []}
        pictured: list[Result] = []  # mistakes and rejections come first
        rejected = 0
        with output.JsonList("results") as listed:
            for result in self.results(call, writer.reader, partial(self.judge, writer)):
                if self.json:
                    listed.add_text(result.text)
                else:
                    output.say(result.text, "red" if result.wrong else "" if result.accepted else "yellow")
                scores[result.truth].append(result.score)
                rejected += not result.accepted
                pictured = sorted([*pictured, result], key=lambda one: (not one.wrong, one.accepted))
                del pictured[_PICTURED:]
            try:
                if self.picture and pictured:
                    self.draw(writer, pictured, self.picture)
            except GrxError as error:  # the verdicts are still shown
                call.report(error)
            count = sum(map(len, scores.values()))
            rates = error_rates(scores[GENUINE], scores[FORGED], threshold)
            if self.json:
                summary = {"count": count, "rejected": rejected, "threshold": threshold, **vars(rates)}
                output.print_pieces(listed.document(summary | {"errors": call.errors}))
            elif count > 1:
                tally = f"{count} inputs, of which {rejected} rejected at threshold={threshold:g}."
                output.say(f"\n{tally}{call.shortfall}")
                for line in str(rates).splitlines():
                    output.say(line)
        return REJECTED if rejected else DONE

    def judge(self, writer: Writer, sample: Sample) -> Result:
        name, truth, verdict = sample.name, truth_of(sample), writer.verify(sample.graph, self.threshold)
        wrong = truth == (FORGED if verdict.accepted else GENUINE)
        if self.json:
            text = output.as_json({"name": name, "truth": truth} | verdict.as_dict())
        else:
            heading = f"{name}: {verdict.outcome}{f' (labelled {truth})' * wrong}"
            text = f"{one_line(heading)}\n  {one_line(verdict.reason)}"
        graph = sample.graph if self.picture else None
        return Result(name, truth, verdict.accepted, verdict.score, wrong, text, graph)

    def draw(self, writer: Writer, results: list[Result], path: Path) -> None:
        pictures = [writer.verify(one.graph, self.threshold).picture(one.name) for one in results]
        files.write(Picture.joined(pictures, columns=2), path)


def truth_of(sample: Sample) -> str | None:
    """GENUINE or FORGED, if the sample's class or its folder says so."""
    names = sample.label, Path(sample.name).parent.name
    return next((_TRUTHS[name.lower()] for name in names if name.lower() in _TRUTHS), None)
