"""What the readers and writers share: decoding text, and checking what they were given."""

import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

from grx import Graph, GrxError, GrxWarning, limits


def read_text(path: Path, newline: str | None = None) -> str:
    limits.require_within(path.stat().st_size, limits.FILE_BYTES, "bytes")
    try:
        with path.open(encoding="utf-8-sig", newline=newline) as file:
            return file.read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise GrxError(f"line {line} is not UTF-8 text; save the file with the encoding UTF-8") from error


def encoded(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise GrxError(f"{text[error.start : error.end]!r} is no character, and cannot be written") from error


def only_graphs(items: Sequence[object], path: Path) -> list[Graph]:
    graphs = [item for item in items if isinstance(item, Graph)]
    for item in items:
        if not isinstance(item, Graph):
            raise GrxError(f"a {path.suffix} file holds graphs, not a {type(item).__name__.lower()}")
    return graphs


def told_apart(graphs: Iterable[Graph], path: Path) -> list[Graph]:
    """The graphs of a file. Of several, one with no name is called after the file and its place in it."""
    graphs = list(graphs)
    return graphs if len(graphs) == 1 else named(graphs, path, 1)


def named(graphs: Iterable[Graph], path: Path, first: int) -> list[Graph]:
    return [g if g.name else g.called(f"{path.stem}_{i}", g.category) for i, g in enumerate(graphs, first)]


def warn(path: Path | str, message: str) -> None:
    warnings.warn(f"{path}: {message}", GrxWarning, stacklevel=2)
