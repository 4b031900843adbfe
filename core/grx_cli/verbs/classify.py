from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from grx import files
from grx.errors import GrxError, one_line
from grx.options import option
from grx.recognition import Model
from grx.values.graph import Graph
from grx.values.picture import Picture
from grx_cli import output
from grx_cli.command import DONE, REJECTED, Call
from grx_cli.samples import Sample
from grx_cli.verbs.models import Judging

_PICTURED = 12
_CONFUSIONS = 20


class Result(NamedTuple):
    """What a worker makes of an input."""

    truth: str | None  # the class that the input's file or folder names
    label: str
    fits: bool
    text: str  # to print, or for the JSON list
    graph: Graph | None  # if a picture is wanted

    @property
    def wrong(self) -> bool:
        return self.truth not in (None, self.label)


@dataclass
class Tally:
    count: int = 0
    unfit: int = 0
    pairs: Counter[tuple[str, str]] = field(default_factory=Counter)
    pictured: list[Result] = field(default_factory=list)  # mistakes and misfits come first

    def add(self, result: Result) -> None:
        self.count += 1
        self.unfit += not result.fits
        if result.truth is not None:
            self.pairs[result.truth, result.label] += 1
        if result.graph is not None:
            self.pictured.append(result)
            self.pictured.sort(key=lambda one: (not one.wrong, one.fits))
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
        if not isinstance(model := self.load(call), Model):
            raise GrxError(f"{call.paths[0]}: this is an enrolled writer; use grx verify")
        tally, classes = Tally(), frozenset(map(str, model.labels))
        with output.JsonList("results") as listed:
            for result in self.results(call, model.reader, partial(self.judge, model, classes)):
                if self.json:
                    listed.add_text(result.text)
                else:
                    wrong = result.wrong and result.truth in classes
                    output.say(result.text, "red" if wrong else "" if result.fits else "yellow")
                tally.add(result)
            if self.picture and tally.count:
                self.draw(model, tally, self.picture)
            if self.json:
                output.print_pieces(listed.document(tally.summary(classes) | {"errors": call.errors}))
            elif tally.count > 1:
                _show_summary(tally.summary(classes), call)
        return REJECTED if tally.unfit else DONE

    def judge(self, model: Model, classes: frozenset[str], sample: Sample) -> Result:
        """Text explains the best class alone, so the others are not compared."""
        truth = sample.label if sample.classed or sample.label in classes else None
        ranked = model.ranked(sample.graph, self.top)
        best, *others = (explain() for *_, explain in (ranked if self.json else ranked[:1]))
        if self.json:
            candidates = [candidate.as_dict() for candidate in (best, *others)]
            verdict = {name: candidates[0][name] for name in ("label", "score", "fit", "fits", "reason")}
            text = output.as_json({"name": sample.name, "truth": truth, **verdict, "candidates": candidates})
        else:
            then = ", ".join(f"{label} {score:.2f}" for label, score, _ in ranked[1:])
            mislabelled = truth in classes and truth != str(best.label)
            notes = [f"then {then}"] * bool(then) + [f"labelled {truth}"] * mislabelled
            text = f"{one_line(sample.name)}: {best.summary(*notes)}"
        return Result(truth, str(best.label), best.fits, text, sample.graph if self.picture else None)

    def draw(self, model: Model, tally: Tally, path: Path) -> None:
        """One input beside each of its candidates, or several beside their best."""
        shown = _PICTURED if tally.count == 1 else 1
        candidates = (best for one in tally.pictured for best in model.rank(one.graph, self.top)[:shown])
        files.write(Picture.joined([best.picture() for best in candidates]), path)


def _show_summary(summary: dict[str, Any], call: Call) -> None:
    output.say(f"\n{summary['count']} inputs, of which {summary['unfit']} fit no class.{call.shortfall}")
    if summary["labelled"]:
        output.say(f"Accuracy: {summary['accuracy']:.2%} ({summary['correct']} of {summary['labelled']}).")
    if confusions := summary["confusions"]:
        title = "Confusions" if len(confusions) <= _CONFUSIONS else f"The {_CONFUSIONS} commonest confusions"
        rows = (confusion.values() for confusion in confusions[:_CONFUSIONS])
        output.show(output.table(["truth", "taken for", "count"], rows, title))
