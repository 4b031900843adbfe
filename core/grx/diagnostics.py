"""Errors and warnings about a place in a file, as data and as text."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from grx.errors import GrxError

__all__ = ["Diagnostic", "SourceError", "Span"]

_SHOWN = 50  # characters of a long line, either side of the start of a span


@dataclass(frozen=True)
class Span:
    """A stretch of a `line`, from `column` up to but not including `end_column`. All count from 1.

    `source` is the text of the line, or the part of a long one that begins at `source_column`.

    >>> Span.within("size = 2", start=7, end=8, line=1, line_start=0)
    Span(line=1, column=8, end_column=9, source='size = 2', source_column=1)
    """

    line: int
    column: int
    end_column: int
    source: str
    source_column: int = 1

    @classmethod
    def within(cls, text: str, start: int, end: int, line: int, line_start: int) -> "Span":
        """The span from `start` to `end` of a `text`, on the `line` that begins at `line_start`."""
        first = line_start if start - line_start < 2 * _SHOWN else start - _SHOWN
        source = text[first : start + 3 * _SHOWN].partition("\n")[0]
        end = max(min(end, first + len(source)), start + 1)
        return cls(line, start - line_start + 1, end - line_start + 1, source, first - line_start + 1)

    def _marked(self, mark: str, gutter: int) -> list[str]:
        from rich.cells import cell_len

        source = "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in self.source)
        start, end = self.column - self.source_column, self.end_column - self.source_column
        cut = "..." if self.source_column > 1 else ""
        marks = " " * cell_len(cut + source[:start]) + mark * max(cell_len(source[start:end]), 1)
        return [f"{self.line:>{gutter}} | {cut}{source}", f"{'':{gutter}} | {marks}"]


@dataclass(frozen=True)
class Diagnostic:
    """A `message` about a `file`, with its `severity`, a short `code`, and `help` on what to do about it.

    `span` is its place, and `related` are other places that have a part in it. `str` shows those lines.

    >>> str(Diagnostic("a.ieg", "error", "empty", "there is no graph")).splitlines()
    ['error[empty]: there is no graph', ' --> a.ieg']
    """

    file: str
    severity: Literal["error", "warning"]
    code: str
    message: str
    help: str = ""
    span: Span | None = None
    related: tuple[Span, ...] = ()

    def as_dict(self) -> dict[str, Any]:
        """The fields, with those of the span among them, as `--json` prints them."""
        fields = asdict(self)
        span = fields.pop("span") or {"line": None, "column": None}
        return {**fields, **span}

    def __str__(self) -> str:
        spans = sorted([self.span, *self.related], key=lambda span: span.line) if self.span else []
        gutter = len(str(spans[-1].line)) if spans else 1
        place = f"{self.file}:{self.span.line}:{self.span.column}" if self.span else self.file
        lines = [f"{self.severity}[{self.code}]: {self.message}", f"{'':{gutter}}--> {place}"]
        lines += [f"{'':{gutter}} |"] if spans else []
        shown = ""
        for span in spans:
            source, marks = span._marked("^" if span is self.span else "-", gutter)
            lines += [marks] if source == shown else [source, marks]
            shown = source
        return "\n".join([*lines, f"{'':{gutter}} = help: {self.help}"] if self.help else lines)


class SourceError(GrxError):
    """All the errors of a file that is written by hand, as a list of `diagnostics`.

    >>> SourceError([Diagnostic("a.ieg", "error", "empty", "there is no graph")]).diagnostics[0].code
    'empty'
    """

    def __init__(self, diagnostics: list[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))
