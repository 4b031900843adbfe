from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from grx.errors import GrxError
from grx.options import Options


@dataclass(frozen=True)
class Listed:
    """A line of a list of files, such as CXL: the file, and the class of the graphs in it."""

    path: Path
    category: str = ""


class Format(Options):
    """Reads files, writes them, or both."""

    def read(self, path: Path) -> Iterable[object]:
        """What the file holds: `Graph`s, `Grammar`s, `Ink` for an extractor, or `Listed` files."""
        raise GrxError("this format cannot be read")

    def write(self, items: Sequence[Any], file: BinaryIO, path: Path) -> None:
        """Write `items` to `file`, which becomes `path` once it is whole. Warn of what must be dropped."""
        raise GrxError("this format cannot be written")
