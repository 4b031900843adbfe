"""The `.grm` file of a model, and the disposable cache that makes a large one quick to load."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile

import numpy as np

from grx import files, limits, registry
from grx.errors import GrxError, located
from grx.files import PathLike, Reader
from grx.interfaces.format import Part
from grx.interfaces.recognizer import Arrays
from grx.pool import Pool

if TYPE_CHECKING:
    from grx.values.grammar import Grammar

_CACHED_BYTES = 5_000  # a smaller file is most likely being written by hand
_CACHES_KEPT = 16  # of each order of size, so that small models do not push out one that is slow to parse


def write(
    path: PathLike,
    settings: Mapping[str, object],
    grammar: "Callable[[int], Grammar]",
    count: int,
    pool: Pool,
) -> None:
    """Write the `model` block, and `count` grammars as workers make them. A setting of None is left out."""
    from grx.values.settings import Settings

    require_suffix(path)
    files.require_folder(target := Path(path))
    given = Settings({name: value for name, value in settings.items() if value is not None})
    with located(path), files.replacing(target) as file:
        file.write(files.as_text([given], ".grm").encode())
        for text in pool.map(lambda index: files.as_text([grammar(index)], ".grm"), range(count)):
            file.write(f"\n{text}".encode())


def require_suffix(path: PathLike) -> None:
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
        return dict(self._parts[0] if self.cached is None else json.loads(str(self.cached["settings"])))

    @property
    def parts(self) -> "list[Callable[[], list[Grammar]]]":
        """Each gives some of the grammars."""
        return self._parts[1]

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
            alike = (old for old in place.parent.glob("model-*.npz") if _order(old) == _order(place))
            for old in sorted(alike, key=os.path.getmtime)[:-_CACHES_KEPT]:
                old.unlink()

    @cached_property
    def _parts(self) -> "tuple[Mapping[str, Any], list[Callable[[], list[Grammar]]]]":
        """The settings, and the parts. A file that does not open with its `model` block is read whole."""
        first, *rest = Reader().parts(self.path) or [list]
        settings, grammars = _sorted_out(first())
        if settings is None:
            (settings, grammars), rest = _sorted_out(Reader().items(self.path)), []
        if not (grammars or rest):
            raise GrxError("the file holds no grammar")
        return settings or {}, [lambda: grammars, *(partial(_grammars, part) for part in rest)]

    @cached_property
    def _cache(self) -> Path | None:
        require_suffix(self.path)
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


def _order(path: Path) -> int:
    return len(str(path.stat().st_size))


def _grammars(part: Part) -> "list[Grammar]":
    return _sorted_out(part(), settings={})[1]


def _sorted_out(
    items: Iterable[Any], settings: Mapping[str, Any] | None = None
) -> "tuple[Mapping[str, Any] | None, list[Grammar]]":
    """The one `model` block, which may have come before `items`, and the grammars."""
    from grx.values.settings import Settings

    grammars = []
    for item in items:
        if not isinstance(item, Settings):
            grammars.append(item)
        elif settings is None:
            settings = item.attributes
        else:
            raise GrxError("the file has more than one model block")
    return settings, grammars
