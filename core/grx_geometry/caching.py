"""Where a kernel's machine code is kept, and whether it can be trusted.

numba notices only edits to a kernel's own file, and loads whatever it finds. So each kernel gets a folder
that is named by all the sources it may call, and sealed with a checksum of its content.
"""

import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

import numba

T = TypeVar("T")

_SEAL = "checksum"
_sources: dict[object, frozenset[str]] = {}  # of each compiled function: digests of the packages it may call


def note_sources(marked: T, function: Callable[..., Any]) -> T:
    """Record that `function`, known as `marked`, depends on its package and on its module's imports."""
    imported = (one for one in function.__globals__.values() if isinstance(one, FunctionType))
    own = {_package_digest(Path(file)) for file in (function.__code__.co_filename, __file__)}
    _sources[marked] = _sources[function] = frozenset(own).union(*(_sources.get(one, ()) for one in imported))
    return marked


class KernelCache:
    """The folder of one kernel, emptied if it is damaged. It is None if there is no place for one."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.empty = function, True
        self.folder: Path | None = None
        file, sources = Path(function.__code__.co_filename), _digest(sorted(_sources[function]))
        owner = _digest([file, function.__qualname__, sys.version, numba.__version__])
        name = f"{function.__name__.strip('<>')}-{owner}"
        for root in _roots(file) if file.is_file() else ():
            with suppress(OSError):
                self.folder = self._opened(root / name / sources)
                return

    def dispatcher(self, **options: object) -> Any:
        """The function under `numba.njit`, which reads the folder from its settings as it decorates."""
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(self.folder)
        try:
            return numba.njit(cache=self.folder is not None, **options)(self.function)
        finally:
            numba.config.CACHE_DIR = usual

    def seal(self) -> None:
        """Vouch for what numba has written."""
        with suppress(OSError):
            if self.folder and not _is_sealed(self.folder):
                (self.folder / _SEAL).write_text(_checksum(self.folder))

    def _opened(self, folder: Path) -> Path:
        self.empty = not _is_sealed(folder)
        if self.empty and folder.parent.exists():
            shutil.rmtree(folder.parent)  # with the folders of earlier sources
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        return folder


def _roots(file: Path) -> Iterator[Path]:
    if numba.config.CACHE_DIR:
        yield Path(numba.config.CACHE_DIR)
    yield file.parent / "__pycache__"
    yield Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "grx", "kernels")  # noqa: PTH111


def _is_sealed(folder: Path) -> bool:
    with suppress(OSError):
        return (folder / _SEAL).read_bytes() == _checksum(folder).encode()
    return False


def _checksum(folder: Path) -> str:
    return _digest(
        part for file in sorted(folder.rglob("*.nb[ic]")) for part in (file.name, file.read_bytes())
    )


@cache
def _package_digest(path: Path) -> str:
    """Of the sources of the outermost package that holds `path`, or of a lone module."""
    if (path.parent / "__init__.py").is_file():
        return _package_digest(path.parent)
    files = sorted(path.rglob("*.py")) if path.is_dir() else [path]
    return _digest(file.read_bytes() for file in files if file.is_file())


def _digest(parts: Iterable[object]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part if isinstance(part, bytes) else ascii(part).encode())
    return digest.hexdigest()[:12]
