import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterable
from pathlib import Path

from grx.diagnostics import Diagnostic
from grx.errors import GrxError
from grx.interfaces.format import Format
from grx.samples import files_under


class SourceFormat(Format, ABC):
    """A format that people write by hand, and that `grx check` and `grx fmt` therefore know more about."""

    @abstractmethod
    def check(self, path: Path, engine: str) -> list[Diagnostic]:
        """All errors and warnings, with those that `engine` has about grammars."""

    @abstractmethod
    def tidied(self, path: Path) -> bytes:
        """The file in the standard layout, with the same meaning and comments."""


def files_in(
    paths: Iterable[Path], suffixes: Container[str], report: Callable[[GrxError], None]
) -> list[Path]:
    """The paths, with each folder replaced by its files of the given suffixes."""
    found = []
    for path in paths:
        if not os.path.isdir(path):  # noqa: PTH112 - Path's raises for a name that is too long
            found.append(path)
            continue
        inside = [file for file in files_under(path) if file.suffix.lower() in suffixes]
        if not inside:
            report(GrxError(f"{path}: the folder holds no file of the right kind"))
        found += sorted(inside)
    return found
