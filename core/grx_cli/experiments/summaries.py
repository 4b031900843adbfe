"""Trials summed up by setting: means with confidence intervals, as rows, files and charts."""

import csv
import io
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from grx.errors import GrxError
from grx.values.picture import Chart, Picture, Series
from grx_cli.experiments.trials import Trial

Row = Mapping[str, Any]


@dataclass
class Mean:
    count: int = 0
    value: float = 0.0
    squares: float = 0.0

    def add(self, value: float) -> None:
        self.count += 1
        change = value - self.value
        self.value += change / self.count
        self.squares += change * (value - self.value)

    def margin(self) -> float | None:
        """Half the width of Student's 95% confidence interval."""
        if self.count < 2:
            return None
        from scipy.special import stdtrit

        return float(stdtrit(self.count - 1, 0.975)) * math.sqrt(self.squares / (self.count - 1) / self.count)


@dataclass
class Summary:
    """The trials of one setting. The repeats of a pair are not independent, so they count as one sample."""

    repeats: int
    pairs: Mean = field(default_factory=Mean)
    trials: Mean = field(default_factory=Mean)
    score: Mean = field(default_factory=Mean)
    seconds: Mean = field(default_factory=Mean)
    converged: Mean = field(default_factory=Mean)
    _open: dict[tuple[int, int], Mean] = field(default_factory=dict)

    def add(self, trial: Trial) -> None:
        self.score.add(trial.match.score)
        self.seconds.add(trial.seconds)
        self.converged.add(trial.match.converged)
        if (correct := trial.correct) is not None:
            self.trials.add(correct)
            (pair := self._open.setdefault(trial.pair, Mean())).add(correct)
            if pair.count == self.repeats:
                self.pairs.add(self._open.pop(trial.pair).value)

    def row(self) -> dict[str, Any]:
        correct = self.pairs if self.pairs.count > 1 else self.trials
        return {
            "trials": self.score.count,
            "correct": correct.value if correct.count else None,
            "margin": correct.margin(),
            "score": self.score.value,
            "converged": self.converged.value,
            "seconds": self.seconds.value,
        }


def as_csv(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows({name: _inert(value) for name, value in row.items()} for row in rows)
    return text.getvalue()


def _inert(value: object) -> object:
    """Text that a spreadsheet would run as a formula is marked as text."""
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value


def chart(rows: Sequence[Row], swept: Sequence[str], title: str) -> Picture:
    """The correct share against the swept number with most values. Other options make lines, then panels."""
    if any(row["correct"] is None for row in rows):
        raise GrxError("plot= needs the true matches, and they are not known")
    values = {name: {row.get(name) for row in rows} for name in swept}
    numeric = [name for name in swept if all(type(value) in (int, float) for value in values[name])]
    across = max(reversed(numeric), key=lambda name: len(values[name])) if numeric else [*swept, "matcher"][0]
    others = sorted((name for name in swept if name != across), key=lambda name: name != "matcher")
    panels: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in sorted(rows, key=lambda row: row[across]) if numeric else rows:
        panels[describe(row, others[1:])][describe(row, others[:1]) or row["matcher"]].append(row)

    def series(name: str, line: list[Row]) -> Series:
        x = [row[across] if numeric else str(row.get(across)) for row in line]
        return Series(name, x, [row["correct"] for row in line], [row["margin"] or 0.0 for row in line])

    charts = [
        Chart([series(*line) for line in lines.items()], across, "correct share", caption, (0, 1))
        for caption, lines in panels.items()
    ]
    return Picture(charts, title)


def describe(row: Row, names: Sequence[str]) -> str:
    given = (name for name in names if row.get(name) is not None)
    return " ".join(row[name] if name == "matcher" else f"{name}={row[name]}" for name in given)
