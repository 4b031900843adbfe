from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from grx.errors import GrxError
from grx.options import Options

Part: TypeAlias = Callable[[], Iterable[object]]


@dataclass(frozen=True)
class Listed:
    """A line of a list of files, such as CXL: a file's `path`, and the `category` of the graphs in it.

    >>> line = grx.Listed(Path("scans/001.png"), category="A")
    """

    path: Path
    category: str = ""


class Format(Options):
    """Reads files, writes them, or both.

    >>> class Points(grx.Format):
    ...     def read(self, path): return [grx.Graph(np.loadtxt(path, ndmin=2))]
    """

    def read(self, path: Path) -> Iterable[object]:
        """What `path` holds: `Graph`s, `Grammar`s, `Ink` for an extractor, or `Listed` files."""
        raise GrxError("this format cannot be read")

    def parts(self, path: Path) -> Iterable[Part]:
        """Functions that together give what `read` does for `path`, for other cores to call.

        Only a large file is asked for them. Give two or more, or none, which is the default.
        """
        return ()

    def write(self, items: Sequence[Any], file: BinaryIO, path: Path) -> None:
        """Write `items` to `file`, which becomes `path` once it is whole. Warn of what must be dropped."""
        raise GrxError("this format cannot be written")
