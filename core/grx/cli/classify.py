from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from grx import files, recognition
from grx.cli import output
from grx.cli.command import DONE, REJECTED, Call
from grx.cli.models import Judging
from grx.errors import GrxError
from grx.options import option
from grx.recognition import Model
from grx.samples import Sample, Source
from grx.values.verdict import Candidate, explained

_PICTURED = 12
_CONFUSIONS = 20


@dataclass(frozen=True)
class Result:
    name: str
    truth: str | None  # the class that the input's file or folder names
    candidates: list[Candidate]

    @property
    def wrong(self) -> bool:
        return self.truth not in (None, str(self.candidates[0].label))


@dataclass
class Tally:
    count: int = 0
    unfit: int = 0
    pairs: Counter[tuple[str, str]] = field(default_factory=Counter)
    pictured: list[Result] = field(default_factory=list)  # mistakes and misfits come first

    def add(self, result: Result) -> None:
        self.count += 1
        self.unfit += not result.candidates[0].fits
        if result.truth is not None:
            self.pairs[result.truth, str(result.candidates[0].label)] += 1
        self.pictured.append(result)
        self.pictured.sort(key=lambda one: (not one.wrong, one.candidates[0].fits))
        del self.pictured[_PICTURED:]

    def summary(self, classes: frozenset[str]) -> dict[str, Any]:
        """Folders none of which is a class do not label their files."""
        pairs = self.pairs.most_common() if any(truth in classes for truth, _ in self.pairs) else []
        labelled, correct = sum(n for _, n in pairs), sum(n for (truth, label), n in pairs if truth == label)
        return {
            "count": self.count,
            "unfit": self.unfit,
            "labelled": labelled,
            "correct": correct,
            "accuracy": correct / labelled if labelled else None,
            "confusions": [{"truth": t, "label": label, "count": n} for (t, label), n in pairs if t != label],
        }


class Classify(Judging):
    """Name the class of each input, and say which parts were matched, missing and extra.

    MODEL is a file from `grx learn`. The inputs are files, folders or lists; where these name the classes,
    accuracy and confusions are reported too. The exit status is 1 if an input fits no class.
    """

    usage = "MODEL INPUTS..."
    activity = "Classifying"

    top: int = option(3, "How many classes to give for each input.", least=1)
    picture: Path | None = option(None, f"An SVG or PNG file that explains up to {_PICTURED} verdicts.")

    def run(self, call: Call) -> int:
        if not isinstance(model := recognition.load(call.paths[0]), Model):
            raise GrxError(f"{call.paths[0]}: this is an enrolled writer; use grx verify")
        tally, classes = Tally(), frozenset(map(str, model.labels))
        with output.JsonList("results") as listed:
            for result in self.results(call, model.reader, partial(self.judge, model, classes)):
                if self.json:
                    listed.add(_described(result))
                else:
                    _show(result, classes)
                tally.add(result)
            if self.picture and tally.count:
                self.draw(tally, self.picture)
            if self.json:
                output.print_pieces(listed.document(tally.summary(classes) | {"errors": call.errors}))
            elif tally.count > 1:
                _show_summary(tally.summary(classes))
        return REJECTED if tally.unfit else DONE

    def judge(self, model: Model, classes: frozenset[str], source: Source, sample: Sample) -> Result:
        named = sample.graph.category or source.label != source.file.path.stem or sample.label in classes
        return Result(sample.name, sample.label if named else None, model.rank(sample.graph, self.top))

    def draw(self, tally: Tally, path: Path) -> None:
        """One input beside each of its candidates, or several beside their best."""
        shown = _PICTURED if tally.count == 1 else 1
        panels = [
            panel for one in tally.pictured for best in one.candidates[:shown] for panel in best.panels()
        ]
        files.write(explained(panels), path)


def _show(result: Result, classes: frozenset[str]) -> None:
    best, *others = result.candidates
    wrong = result.wrong and result.truth in classes
    verdict = f"{best.label}" if best.fits else f"no class fits; nearest is {best.label}"
    notes = [f"score {best.score:.2f}, fit {best.fit:.2f}"]
    notes += ["then " + ", ".join(f"{other.label} {other.score:.2f}" for other in others)] if others else []
    notes += [f"labelled {result.truth}"] if wrong else []
    style = "red" if wrong else "" if best.fits else "yellow"
    output.say(f"{result.name}: {verdict} ({'; '.join(notes)})\n  {best.reason}", style)


def _show_summary(summary: dict[str, Any]) -> None:
    output.say(f"\n{summary['count']} inputs, of which {summary['unfit']} fit no class.")
    if summary["labelled"]:
        output.say(f"Accuracy: {summary['accuracy']:.2%} ({summary['correct']} of {summary['labelled']}).")
    if confusions := summary["confusions"]:
        title = "Confusions" if len(confusions) <= _CONFUSIONS else f"The {_CONFUSIONS} commonest confusions"
        rows = (confusion.values() for confusion in confusions[:_CONFUSIONS])
        output.show(output.table(["truth", "taken for", "count"], rows, title))


def _described(result: Result) -> dict[str, Any]:
    names = "label", "score", "fit", "fits", "reason", "matched", "missing", "extra"
    candidates = [{name: getattr(candidate, name) for name in names} for candidate in result.candidates]
    best = {name: candidates[0][name] for name in names[:5]}
    return {"name": result.name, "truth": result.truth, **best, "candidates": candidates}
