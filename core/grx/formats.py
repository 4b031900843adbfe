"""Choosing the format plugin for a file, by its suffix."""

import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, TypeAlias

from grx import registry
from grx.errors import GrxError
from grx.interfaces.format import Format

Use: TypeAlias = Literal["reads", "writes"]


def format_for(path: Path, use: Use) -> type[Format]:
    plugin: type[Format] = format_entry(path, use).loaded
    return plugin


def format_entry(path: Path, use: Use) -> registry.Entry:
    known, suffix = suffixes(use), path.suffix.lower()
    if suffix not in known:
        raise GrxError(
            f"grx {use} {', '.join(sorted(known))} files, not {suffix or 'those without a suffix'}"
        )
    return known[suffix]


def working_formats(*, readable: bool) -> Iterator[type[Format]]:
    """Those that can be read, or the others. A broken one is reported only when a file needs it."""
    for entry in registry.entries("format"):
        with suppress(GrxError):
            if bool(entry.reads) == readable:
                yield entry.loaded


def suffixes(use: Use) -> dict[str, registry.Entry]:
    """The format for each suffix. Of two that claim one, the first to be registered has it."""
    return {
        f".{suffix}": entry
        for entry in reversed(registry.entries("format"))
        for suffix in getattr(entry, use)
    }


def as_text(items: Sequence[object], suffix: str) -> str:
    """What `write` would put in a file with this suffix."""
    file, path = io.BytesIO(), Path(f"output{suffix}")
    format_for(path, "writes")().write(items, file, path)
    return file.getvalue().decode()
