from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from grx import files, recognition
from grx.cli import output
from grx.cli.command import DONE, REJECTED, Call, Command
from grx.errors import GrxError, located
from grx.files import Reader
from grx.options import Options, option
from grx.pool import Pool
from grx.samples import Sample, Source, sources
from grx.values.verification import ErrorRates, Verification, error_rates
from grx.verification import Writer

GENUINE, FORGED = "genuine", "forged"

_TRUTHS = dict.fromkeys([GENUINE, "original", "originals", "real"], GENUINE) | dict.fromkeys(
    [FORGED, "forgery", "forgeries", "fake"], FORGED
)
_PICTURED = 6


@dataclass(frozen=True)
class Result:
    name: str
    truth: str | None
    verdict: Verification

    @property
    def wrong(self) -> bool:
        return self.truth == (FORGED if self.verdict.accepted else GENUINE)


class Verify(Command):
    """Say whether each input is an enrolled writer's, and which strokes deviate.

    WRITER is a file from `grx enroll`. The inputs are files, folders or lists; where their folders or classes
    are called genuine and forged, FAR, FRR and the equal error rate are reported too. The exit status is 1
    if an input is rejected. No verdict is proof: the manual gives the measured error rates.
    """

    usage = "WRITER INPUTS..."

    threshold: float | None = option(None, "The least score that is accepted; by default the file's.")
    picture: Path | None = option(None, f"An SVG or PNG file that explains up to {_PICTURED} verdicts.")

    @classmethod
    def plugins(cls, options: Mapping[str, Any]) -> list[type[Options]]:
        return [Pool]

    def run(self, call: Call) -> int:
        pool = Pool.pick(call.options)
        if not isinstance(writer := recognition.load(call.paths[0]), Writer):
            raise GrxError(f"{call.paths[0]}: this is no enrolled writer; grx enroll makes one")
        threshold = writer.threshold if self.threshold is None else self.threshold
        scores: dict[str | None, list[float]] = {GENUINE: [], FORGED: [], None: []}
        pictured: list[Result] = []  # mistakes and rejections come first
        rejected = 0
        with output.JsonList("results") as listed:
            for result in self.results(writer, call, pool):
                listed.add(_as_json(result)) if self.json else _show(result)
                scores[result.truth].append(result.verdict.score)
                rejected += not result.verdict.accepted
                pictured = sorted([*pictured, result], key=lambda one: (not one.wrong, one.verdict.accepted))
                del pictured[_PICTURED:]
            if self.picture and pictured:
                _draw(pictured, self.picture)
            count, rates = (
                sum(map(len, scores.values())),
                error_rates(scores[GENUINE], scores[FORGED], threshold),
            )
            if self.json:
                summary = {"count": count, "rejected": rejected, "threshold": threshold, **vars(rates)}
                output.print_pieces(listed.document(summary | {"errors": call.errors}))
            elif count > 1:
                output.say(f"\n{count} inputs, of which {rejected} rejected at threshold={threshold:g}.")
                _show_rates(rates)
        return REJECTED if rejected else DONE

    def results(self, writer: Writer, call: Call, pool: Pool) -> Iterator[Result]:
        reader = Reader(**writer.reader.options | call.reader.options)

        def judged(sample: Sample) -> Result | GrxError:
            try:
                with located(sample.name):
                    return Result(sample.name, truth_of(sample), writer.verify(sample.graph, self.threshold))
            except GrxError as error:
                return error

        def work(source: Source) -> list[Result | GrxError]:
            samples = source.read(reader)
            return [samples] if isinstance(samples, GrxError) else list(map(judged, samples))

        for found in pool.map(work, output.progress(sources(call.paths[1:], call.report), "Verifying")):
            for result in found:
                if isinstance(result, GrxError):
                    call.report(result)
                else:
                    yield result


def truth_of(sample: Sample) -> str | None:
    """GENUINE or FORGED, if the sample's class or its folder says so."""
    names = sample.label, Path(sample.name).parent.name
    return next((_TRUTHS[name.lower()] for name in names if name.lower() in _TRUTHS), None)


def _show(result: Result) -> None:
    label = f" (labelled {result.truth})" if result.wrong else ""
    style = "red" if result.wrong else "" if result.verdict.accepted else "yellow"
    output.say(f"{result.name}: {result.verdict.outcome}{label}\n  {result.verdict.reason}", style)


def _show_rates(rates: ErrorRates) -> None:
    if rates.far is not None:
        output.say(f"FAR: {rates.far:.1%} of {rates.forged} forged accepted.")
    if rates.frr is not None:
        output.say(f"FRR: {rates.frr:.1%} of {rates.genuine} genuine rejected.")
    if rates.eer is not None:
        output.say(f"Equal error rate: {rates.eer:.1%}, at threshold={rates.eer_threshold:.3g}.")


def _as_json(result: Result) -> dict[str, Any]:
    names = "accepted", "score", "reason", "cues", "deviating", "missing"
    return {
        "name": result.name,
        "truth": result.truth,
        **{key: getattr(result.verdict, key) for key in names},
    }


def _draw(results: list[Result], path: Path) -> None:
    pictures = [result.verdict.picture(result.name) for result in results]
    panels = [panel for picture in pictures for panel in picture.panels]
    files.write(replace(pictures[0], panels=panels, columns=2), path)
