"""Results go to standard output and everything else to standard error. Users' text is never markup."""

import json
import logging
import os
import re
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sized
from functools import cache
from tempfile import SpooledTemporaryFile
from typing import TYPE_CHECKING, TextIO, TypeVar

from grx.errors import one_line

if TYPE_CHECKING:  # a command that prints plain lines to a pipe never loads rich
    from rich.console import Console, RenderableType
    from rich.table import Table

    from grx.options import Option

T = TypeVar("T")

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SPOOL_BYTES = 2**22
_PATIENCE = 0.5  # seconds of work before a progress bar appears
_PIPE_WIDTH = 10_000  # so that nothing is folded or cut when no terminal is looking


def printable(text: object) -> str:
    """`text` with the characters that would steer a terminal, or cannot be encoded, spelt out."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], str(text))


def say(text: object, style: str = "") -> None:
    """Print `text` as a result, with control characters spelt out. A terminal shows it in the rich `style`.

    >>> say("3 files", style="bold")
    3 files
    """
    if _is_terminal(sys.stdout):
        _console(stderr=False).print(printable(text), style=style, soft_wrap=True)
    else:
        print(printable(text), flush=True)  # ten times as fast


def show(renderable: "RenderableType") -> None:
    console = _console(stderr=False)
    console.width = console.width if console.is_terminal else _PIPE_WIDTH
    console.print(renderable)


def note(text: object, prefix: str = "", style: str = "") -> None:
    if _is_terminal(sys.stderr):
        from rich.text import Text

        _console(stderr=True).print(Text.assemble((prefix, style), printable(text)), soft_wrap=True)
    else:
        print(prefix + printable(text), file=sys.stderr, flush=True)


def warning(text: object) -> None:
    note(text, "" if str(text).startswith("warning") else "warning: ", "bold yellow")


def error(text: object) -> None:
    note(text, "" if str(text).startswith("error") else "error: ", "bold red")


class Notices(logging.Handler):
    """Shows what grx logs."""

    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def table(columns: Iterable[str], rows: Iterable[Iterable[object]], title: str | None = None) -> "Table":
    from rich import box
    from rich.table import Table

    result = Table(
        title=title and printable(title), title_justify="left", box=box.SIMPLE_HEAD, show_edge=False
    )
    result.min_width = len(title or "")
    for column in columns:
        result.add_column(column, overflow="fold")
    for row in rows:
        result.add_row(*(printable(one_line(cell)) for cell in row))
    return result


def options_table(declared: "Mapping[str, Option]", title: str) -> "Table":
    rows = (
        (f"{name}={'' if spec.default is None else str(spec.default).lower()}", spec.expected, spec.help)
        for name, spec in declared.items()
    )
    return table(["option", "takes", "meaning"], rows, title)


def progress(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Pass `items` on, with a bar on a terminal once they have taken a while."""
    total = len(items) if isinstance(items, Sized) else total
    deadline, rest = time.monotonic() + _PATIENCE, iter(items)
    for done, item in enumerate(rest, 1):
        yield item
        if time.monotonic() > deadline and done != total and _is_terminal(sys.stderr):
            from rich.progress import Progress

            with Progress(
                console=_console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
            ) as bar:
                task = bar.add_task(description, total=total, completed=done)
                for item in rest:
                    yield item
                    bar.advance(task)


def as_json(value: object) -> str:
    from grx.values.plain import plain

    return json.dumps(plain(value), allow_nan=False)


def print_json(document: object) -> None:
    """Print `document` as one line of strict JSON. Arrays become lists, and NaN and infinities null.

    >>> print_json({"mapping": np.arange(2), "score": np.nan})
    {"mapping": [0, 1], "score": null}
    """
    print(as_json(document))


def print_pieces(pieces: Iterable[str]) -> None:
    sys.stdout.writelines(pieces)


class JsonList(SpooledTemporaryFile[str]):
    """The long list of a JSON document, which waits on disk until the rest of the document is known."""

    def __init__(self, key: str) -> None:
        super().__init__(_SPOOL_BYTES, "w+")
        self.key = key

    def add(self, item: object) -> None:
        self.add_text(as_json(item))

    def add_text(self, item: str) -> None:
        self.write(", " * bool(self.tell()) + item)

    def document(self, rest: Mapping[str, object]) -> Iterator[str]:
        """The pieces of a document of `rest` and the list."""
        yield as_json({**rest, self.key: []})[:-2]
        self.seek(0)
        yield from iter(lambda: self.read(_SPOOL_BYTES), "")
        yield "]}\n"


def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty() or "FORCE_COLOR" in os.environ


@cache
def _console(*, stderr: bool) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)
