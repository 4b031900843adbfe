"""What `grx run` shows: tables, a JSON document and pictures."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Self

from grx.errors import one_line
from grx.values.picture import Picture
from grx.values.plain import plain
from grx_cli import output
from grx_cli.experiments.summaries import Mean, Summary, describe
from grx_cli.experiments.trials import Experiment, Trial
from grx_cli.experiments.workloads import only_numbered
from grx_cli.samples import Sample

PICTURED = 6
_LISTED_NODES = 200
_LETTER_COLUMNS = 2
# Where a smaller share of nodes without ids keep their rows, the rows were never meant to agree.
_IN_ORDER = 0.5


class Report:
    """Takes in trials one by one, in bounded memory. `source` is "files", "pairs" or "letters"."""

    def __init__(
        self, experiment: Experiment, source: str, settings: dict[str, Any], json: bool, keep: bool
    ) -> None:
        self.experiment, self.source, self.settings = experiment, source, settings
        self.json, self.keep = json, keep
        self.swept = list(experiment.settings[0].swept)
        self.title = (
            "Synthetic letters" if source == "letters" else (settings["pairs"] or settings["data"]).name
        )
        self.summaries = [Summary(experiment.repeats) for _ in experiment.settings]
        self.letters: dict[str, Mean] = defaultdict(Mean)
        self.first: list[Trial] = []
        self.count = 0

    def __enter__(self) -> Self:
        self.matches = output.JsonList("matches")
        return self

    def __exit__(self, *_: object) -> None:
        self.matches.close()

    def add(self, trial: Trial) -> None:
        self.count += 1
        self.summaries[trial.setting].add(trial)
        if len(self.first) < PICTURED:
            self.first.append(trial)
        if self.source == "letters":
            self.letters[trial.data.label].add(trial.correct or 0.0)
        elif self.source == "files":
            if self.keep:
                self.matches.add(self._described(trial))
            if not self.json:
                output.say(f"{one_line(self._caption(trial))}: {self._verdict(trial)}")

    def rows(self) -> list[dict[str, Any]]:
        """For each setting that ran: every option, and the results."""
        return [
            plain(setting.options() | self.settings | summary.row())
            for setting, summary in zip(self.experiment.settings, self.summaries, strict=True)
            if summary.score.count
        ]

    def document(self, errors: list[str]) -> Iterator[str]:
        """The keys of a lone match also stand at the top."""
        lone = self._described(self.first[0]) if self.count == 1 else {}
        summary = {"synthetic": self.source == "letters", "results": self.rows(), "errors": errors}
        return self.matches.document(lone | summary)

    def finish(self, errors: list[str]) -> None:
        if self.json:
            output.print_pieces(self.document(errors))
        elif self.count == 1 and self.source == "files":
            self._show_nodes(self.first[0])
        elif self.count:
            if self.source == "letters":
                self._show_letters()
            self._show_settings()

    def picture(self) -> Picture:
        pictures = []
        for trial in self.first:
            match = trial.match.between(trial.data.graph, self._model(trial).graph)
            caption = f"{self._caption(trial)}\n{self._verdict(trial)}"
            pictures.append(match.picture(caption, None if self.source == "files" else trial.truth))
        return Picture.joined(pictures)

    def _model(self, trial: Trial) -> Sample:
        return self.experiment.workload.models[trial.pair[1]]

    def _described(self, trial: Trial) -> dict[str, Any]:
        setting, model = self.experiment.settings[trial.setting], self._model(trial)
        names = {"data": trial.data.name, "model": model.name, "matcher": setting.conditions.matcher}
        return (
            names
            | setting.swept
            | {"repeat": trial.repeat}
            | trial.match.as_dict()
            | {"correct": trial.correct}
        )

    def _caption(self, trial: Trial) -> str:
        model = self._model(trial).name
        setting = describe(self.experiment.settings[trial.setting].swept, self.swept)
        return f"{trial.data.name} -> {model}" + (f" ({setting})" if setting else "")

    def _verdict(self, trial: Trial) -> str:
        parts = []
        if (correct := trial.correct) is not None:
            if self.source != "files":
                parts.append(f"{correct:.1%} correct")
            elif correct > _IN_ORDER or not only_numbered(trial.data.graph, self._model(trial).graph):
                parts.append(f"{correct:.1%} to the same id")
        return trial.match.summary(*parts)

    def _show_nodes(self, trial: Trial) -> None:
        match, partners = trial.match, [*self._model(trial).graph.ids, "-"]
        columns = {"node": trial.data.graph.ids, "partner": [partners[node] for node in match.mapping]}
        if match.confidence is not None:
            sure = zip(match.confidence, match.mapping, strict=True)
            columns["confidence"] = [f"{value:.2f}" if node >= 0 else "" for value, node in sure]
        output.show(output.table(columns, list(zip(*columns.values(), strict=True))[:_LISTED_NODES]))
        if len(match.mapping) > _LISTED_NODES:
            output.say(f"... and {len(match.mapping) - _LISTED_NODES:,} more nodes, which --json lists.")
        for line in (details := match.details())[:_LISTED_NODES]:
            output.say(line)
        if len(details) > _LISTED_NODES:
            output.say(f"... and {len(details) - _LISTED_NODES:,} more, which --json lists.")

    def _show_letters(self) -> None:
        output.say(
            f"Synthetic data: distorted copies of {len(self.letters)} capitals, against their prototypes."
        )
        output.say("Give data= and model=, or pairs=, to match your own.\n")
        if not self.swept:
            cells = [(letter, f"{mean.value:.1%}") for letter, mean in self.letters.items()]
            height = len(cells) // _LETTER_COLUMNS
            rows = ([cell for pair in cells[row::height] for cell in pair] for row in range(height))
            output.show(output.table(["letter", "correct"] * _LETTER_COLUMNS, rows))
            output.say("")

    def _show_settings(self) -> None:
        names = list(dict.fromkeys(["matcher", *self.swept]))
        rows = (
            [
                *("" if row.get(name) is None else row[name] for name in names),
                row["trials"],
                "" if row["correct"] is None else f"{row['correct']:.1%}",
                "" if row["margin"] is None else f"± {row['margin']:.1%}",
                f"{row['score']:.3f}",
            ]
            for row in self.rows()
        )
        correct = "same id" if self.source == "files" else "correct"
        output.show(output.table([*names, "trials", correct, "95% interval", "score"], rows))
