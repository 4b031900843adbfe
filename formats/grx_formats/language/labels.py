"""The meaning of labels, attributes, curves and direction sets."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain

from grx import Directions, Distribution, GrxError, Nonterminal, limits
from grx.values import NO_ATTRIBUTES, Attributes, FrozenMap, Label, Location, direction_problems
from grx_formats.language.report import Report
from grx_formats.language.syntax import (
    Broken,
    Curve,
    Declaration,
    Numbers,
    RandomLabel,
    Setting,
    Token,
    name_of,
)

_ROUNDING = 0.005  # the error of a probability that is rounded to two decimals
_MOST_ROUNDING = 0.05  # the most that a sum may be off, however many terms it has

_directions = lru_cache(Directions)  # the graphs of a file then share one


def normalised(chances: Sequence[float]) -> Sequence[float]:
    """Probabilities that miss 1 by no more than rounding to two decimals, scaled to sum to 1."""
    if not all(0 <= chance <= 1 for chance in chances):
        return chances
    total = math.fsum(chances)
    rounded = 1e-9 < abs(total - 1) <= min(_ROUNDING * len(chances), _MOST_ROUNDING) + 1e-12
    return [chance / total for chance in chances] if rounded else chances


def label_of(given: Token | RandomLabel | None, report: Report) -> Label | None:
    if given is None:
        return None
    if isinstance(given, RandomLabel):
        return _distribution(given, report)
    return Nonterminal(name_of((given[0][1:-1], 0))) if given[0][0] == "<" else name_of(given)


def _distribution(given: RandomLabel, report: Report) -> Label:
    """The random label, or after an error its first outcome."""
    errors = report.errors
    first: dict[str, Token] = {}
    for word, (chance, at) in given.outcomes:
        if (earlier := first.setdefault(name_of(word), word)) is not word:
            report.add("probability", word[1], f"{word[0]} is listed twice", "list it once", [earlier[1]])
        if not 0 <= chance <= 1:
            message = f"the probability {chance:g} is not from 0 to 1"
            report.add("probability", at, message, "write 30% as 0.3")
    chances = normalised([chance for _, (chance, _) in given.outcomes])
    if report.errors == errors and abs((total := math.fsum(chances)) - 1) > 1e-9:
        message = f"these probabilities sum to {total:g}, not 1"
        report.add("probability", given.at, message, "make them sum to 1")
    if report.errors > errors:
        return next(iter(first))
    label = Distribution({outcome: chance for outcome, chance in zip(first, chances, strict=True) if chance})
    return label if len(label) > 1 else next(iter(label))


def attributes_of(settings: list[Setting] | None, report: Report) -> Attributes:
    if not settings:
        return NO_ATTRIBUTES
    attributes = FrozenMap({name_of(name): value for name, value in settings})
    if len(attributes) < len(settings):
        report_repeats([name for name, _ in settings], "repeated-attribute", "{} is set twice", report)
    return attributes


def report_repeats(words: Iterable[Token], code: str, message: str, report: Report) -> None:
    first: dict[str, Token] = {}
    for word in words:
        if (earlier := first.setdefault(name_of(word), word)) is not word:
            help = "keep one of them, or rename one"
            report.add(code, word[1], message.format(word[0]), help, [earlier[1]])


def curve_of(curve: Curve | None, dimensions: int, report: Report) -> list[Numbers] | None:
    if curve is None:
        return None
    if set(map(len, curve.points)) != {dimensions}:
        message = f"each point of this curve needs {dimensions} coordinates"
        help = "write it as `via (0, 1) (1, 2)`"
        if not dimensions:
            message, help = "a curve needs nodes with positions", "place each node, as in `a at (0, 0)`"
        report.add("position", curve.at, message, help)
    elif not all(map(math.isfinite, chain.from_iterable(curve.points))):
        report.add("position", curve.at, "the coordinates of a curve must be finite", "give each as a number")
    else:
        return curve.points
    return None


@dataclass(frozen=True)
class Scope:
    """The edge labels that hold in a part of a file."""

    names: tuple[str, ...] | int | None = 24  # None after `directions none`
    others: tuple[tuple[str, str], ...] = ()
    damaged: bool = False  # by an error, so that no label can be called unknown

    @cached_property
    def directions(self) -> Directions:
        return _directions(0 if self.names is None else self.names, self.others)

    def within(self, lines: Iterable[object], report: Report) -> "Scope":
        """The scope after the `directions` and `relations` among `lines`."""
        scope = self
        found: dict[str, Declaration] = {}
        for line in lines:
            if isinstance(line, Broken) and line.text.startswith(("direction", "relation", "carrier")):
                scope = replace(scope, damaged=True)
            elif isinstance(line, Declaration) and line.keyword in ("directions", "relations"):
                if (earlier := found.setdefault(line.keyword, line)) is not line:
                    message = f"the {line.keyword} are given twice"
                    report.add("repeated-label", line.at, message, "list them all on one line", [earlier.at])
                scope = scope._after(line)
        return scope if not found or scope._is_sound(found, report) else replace(self, damaged=True)

    def _after(self, line: Declaration) -> "Scope":
        if line.keyword == "relations":
            return replace(self, others=tuple((name_of(a), name_of(b)) for a, b in line.entries))
        only = line.entries[0][0] if len(line.entries) == 1 else ""
        if only.isdecimal():
            return replace(self, names=int(only[:18]))
        return replace(self, names=None if only == "none" else tuple(map(name_of, line.entries)))

    def _is_sound(self, lines: dict[str, Declaration], report: Report) -> bool:
        def locate(part: Location) -> int:
            line = lines.get("directions" if part[0] == "names" else "relations")
            if line is None or len(part) == 1:
                return (line or next(iter(lines.values()))).at
            word = line.entries[int(part[1])]
            return int(word[1] if part[0] == "names" else word[0][1])

        try:
            return bool(self.directions)
        except GrxError as error:
            names = self.names or ()
            if isinstance(names, int):
                names = tuple(map(str, range(min(names, limits.DIRECTIONS))))
            problems = list(direction_problems(names, self.others))
            for problem in problems:
                report.add_problem(problem, locate)
            if not problems:
                report.add("limit", locate(("names",)), str(error), "use fewer")
            return False
