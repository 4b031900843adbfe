"""The `.grm` file of a model, and the disposable cache that makes a large one quick to load."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile

import numpy as np

from grx import files, limits, registry
from grx.errors import GrxError, located
from grx.files import PathLike, Reader
from grx.interfaces.recognizer import Arrays

if TYPE_CHECKING:
    from grx.values.grammar import Grammar

_CACHED_BYTES = 100_000  # a smaller file is read about as fast as a cache
_CACHES_KEPT = 16


def write(path: PathLike, settings: Mapping[str, object], grammars: "Iterable[Grammar]") -> None:
    """Write the `model` block and the grammars. A setting that is None is left to its default."""
    from grx.values.settings import Settings

    require_writable(path)
    given = {name: value for name, value in settings.items() if value is not None}
    files.write([Settings(given), *grammars], path)


def require_writable(path: PathLike) -> None:
    """The faults that can be told before a long job rather than after it."""
    _require_suffix(path)
    if not os.path.isdir(folder := Path(path).parent):  # noqa: PTH112 - Path's raises for a name that is too long
        raise GrxError(f"{path}: there is no folder {folder}")


def _require_suffix(path: PathLike) -> None:
    if not str(path).lower().endswith(".grm"):
        raise GrxError(f"{path}: the name of a model file ends in .grm")


def reading_settings(reader: Reader, inked: bool) -> dict[str, Any]:
    """What makes graphs of new inputs as it did of the examples. For ink, that is every extractor option."""
    extraction = {"extractor": reader.extractor_name, **reader.extractor.settings()} if inked else {}
    options = {
        name: str(value) if isinstance(value, Path) else value for name, value in reader.options.items()
    }
    return options | extraction


@dataclass(frozen=True)
class ModelFile:
    """A model file, which is parsed only if its cache cannot answer."""

    path: PathLike

    @cached_property
    def settings(self) -> dict[str, Any]:
        return dict(self._parsed[0] if self.cached is None else json.loads(str(self.cached["settings"])))

    @property
    def grammars(self) -> "list[Grammar]":
        return self._parsed[1]

    @cached_property
    def cached(self) -> Arrays | None:
        """The arrays that were kept for a file of this very content."""
        if place := self._cache:
            with suppress(OSError, ValueError, EOFError, BadZipFile), place.open("rb") as file:
                return dict(np.load(file))
        return None

    def keep(self, settings: Mapping[str, Any], arrays: Arrays | None) -> None:
        """Fill the cache, where a folder allows it, and drop the oldest entries."""
        if arrays is None or not (place := self._cache) or place != ModelFile(self.path)._cache:
            return  # the last case is a file that changed while it was being read
        with suppress(OSError, GrxError):
            place.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with files.replacing(place) as file:
                np.savez(file, allow_pickle=False, settings=json.dumps(settings), **arrays)
            for old in sorted(place.parent.glob("model-*.npz"), key=os.path.getmtime)[:-_CACHES_KEPT]:
                old.unlink()

    @cached_property
    def _parsed(self) -> "tuple[Mapping[str, Any], list[Grammar]]":
        from grx.values.grammar import Grammar
        from grx.values.settings import Settings

        items = Reader().items(self.path)
        blocks = [item.attributes for item in items if isinstance(item, Settings)]
        grammars = [item for item in items if isinstance(item, Grammar)]
        if len(blocks) > 1 or not grammars:
            fault = "has more than one model block" if grammars else "holds no grammar"
            raise GrxError(f"{self.path}: the file {fault}")
        return blocks[0] if blocks else {}, grammars

    @cached_property
    def _cache(self) -> Path | None:
        _require_suffix(self.path)
        with located(self.path):
            path = Path(self.path)
            if not _CACHED_BYTES <= path.stat().st_size <= limits.FILE_BYTES:
                return None
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256")
        packages = {"grx", *(entry.package for entry in registry.entries("recognizer"))}
        digest.update(repr([version(package) for package in sorted(packages)]).encode())
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111 - Path's raises
        return Path(home, "grx", f"model-{digest.hexdigest()}.npz")
