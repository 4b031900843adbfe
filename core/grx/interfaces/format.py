from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from grx.errors import GrxError
from grx.options import Options

Part: TypeAlias = Callable[[], Iterable[object]]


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

    def parts(self, path: Path) -> Iterable[Part]:
        """Functions that together give what `read` does, for other cores to call. By default there are none.

        Only a large file is asked for them. Give two or more, or none.
        """
        return ()

    def write(self, items: Sequence[Any], file: BinaryIO, path: Path) -> None:
        """Write `items` to `file`, which becomes `path` once it is whole. Warn of what must be dropped."""
        raise GrxError("this format cannot be written")
