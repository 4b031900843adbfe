"""A file's text, and the diagnostics gathered about it."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Literal, NoReturn

from grx import Problem
from grx.diagnostics import Diagnostic, SourceError, Span
from grx.values import Location

MOST_ERRORS = 100

_TEXT = r'"(?:[^"\\\n]|\\.)*+"?'
_WORD = r"[^\s!-\-/:-@\[-^`{-~]+"
_BRACKETED = r"\((?:[^()\n]|\([^()\n]*\))*+\)|\{[^{}\n]*\}"
_LEXEME = re.compile(rf"{_TEXT}|<(?:{_WORD}|{_TEXT})>|-?{_WORD}|{_BRACKETED}|--|->|.|\n")


class Report:
    def __init__(self, file: str, text: str) -> None:
        self.file, self.text = file, text + "\n"
        self.diagnostics: list[Diagnostic] = []
        self.errors = 0

    def add(
        self,
        code: str,
        at: int | range,
        message: str,
        help: str,
        related: Iterable[int | range] = (),
        severity: Literal["error", "warning"] = "error",
    ) -> None:
        """Note a fault in a range of the text, or in the word or bracket that begins at an offset."""
        others = tuple(map(self._span, list(related)[:5]))
        self.diagnostics.append(Diagnostic(self.file, severity, code, message, help, self._span(at), others))
        self.errors += severity == "error"
        if self.errors == MOST_ERRORS:
            self.give_up("too-many", at, f"stopped after {MOST_ERRORS} errors", "mend these, and try again")

    def add_problem(self, problem: Problem, locate: Callable[[Location], int]) -> None:
        related = map(locate, problem.related)
        help = problem.help or "see the reference of the format"
        self.add(problem.code, locate(problem.part), problem.message, help, related, problem.severity)

    def give_up(self, code: str, at: int | range, message: str, help: str) -> NoReturn:
        """Note an error after which nothing more is read."""
        raise SourceError(
            [*self.in_order(), Diagnostic(self.file, "error", code, message, help, self._span(at))]
        )

    def require_no_errors(self) -> None:
        if self.errors:
            raise SourceError(self.in_order())

    def in_order(self) -> list[Diagnostic]:
        unique = dict.fromkeys(self.diagnostics)
        return sorted(
            unique, key=lambda found: (found.span.line, found.span.column) if found.span else (0, 0)
        )

    def lexeme_at(self, offset: int) -> str:
        found = _LEXEME.match(self.text, offset, offset + 200)
        return found[0] if found else ""

    def _span(self, at: int | range) -> Span:
        if isinstance(at, int):
            at = range(at, at + len(self.lexeme_at(at)))
        line = bisect_right(self._line_starts, at.start)
        return Span.within(self.text, at.start, at.stop, line, self._line_starts[line - 1])

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]
