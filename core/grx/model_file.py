"""The `.grm` file of a model, and the disposable cache that makes a large one quick to load."""

import hashlib
import io
import json
import os
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from grx import files, limits, registry
from grx.errors import GrxError, located
from grx.files import PathLike, Reader
from grx.formats import as_text
from grx.pool import Pool
from grx.values.arrays import Arrays
from grx.values.settings import Settings

if TYPE_CHECKING:
    from grx.values.grammar import Grammar

_CACHED_BYTES = 5_000  # a smaller file is most likely being written by hand
_CACHES_KEPT = 16  # of each order of size, so that small models do not push out one that is slow to parse


class Cached(NamedTuple):
    settings: dict[str, Any]
    names: list[str]
    arrays: Arrays


class ModelFile:
    """A model file, which is parsed only if its cache cannot answer. Each `engine` has its own cache."""

    def __init__(self, path: PathLike, engine: str | None = None) -> None:
        if not str(path).lower().endswith(".grm"):
            raise GrxError(f"{path}: the name of a model file ends in .grm")
        self.path, self.engine = path, engine

    def write(
        self,
        settings: Mapping[str, object],
        grammar: "Callable[[Any], Grammar]",
        items: Sequence[Any],
        pool: Pool,
    ) -> None:
        """Write the `model` block, and the `grammar` of each item as workers make them."""
        files.require_writable(target := Path(self.path))
        with located(self.path), files.replacing(target) as file:
            file.write(as_text([Settings(_storable(settings))], ".grm").encode())
            for text in pool.map(lambda item: as_text([grammar(item)], ".grm"), items):
                file.write(f"\n{text}".encode())

    @property
    def settings(self) -> Mapping[str, Any]:
        return self.cached.settings if self.cached else self._parts[0]

    @property
    def parts(self) -> "list[Callable[[], list[Grammar]]]":
        """Each gives some of the grammars."""
        return self._parts[1]

    @cached_property
    def cached(self) -> Cached | None:
        """What was kept for a file of this very content, if its checksum still holds."""
        with suppress(OSError):
            content = self._cache.read_bytes() if self._cache else b""
            if self._cache and content[-4:] == _checksum(self._cache, memoryview(content)[:-4]):
                arrays = dict(np.load(io.BytesIO(content)))
                settings, names = json.loads(arrays.pop("grx.header").tobytes())
                return Cached(settings, names, arrays)
        return None

    def keep(self, settings: Mapping[str, Any], names: list[str], arrays: Arrays | None) -> None:
        """Fill the cache, where a folder allows it, and drop the oldest entries."""
        if arrays is None or not (place := self._cache) or place != ModelFile(self.path, self.engine)._cache:
            return  # the last case is a file that changed while it was being read
        header = np.frombuffer(json.dumps([_storable(settings), names]).encode(), np.uint8)
        np.savez(content := io.BytesIO(), **arrays, **{"grx.header": header})  # type: ignore[arg-type]
        with suppress(OSError, GrxError):
            place.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with files.replacing(place) as file:
                file.writelines([content.getvalue(), _checksum(place, content.getbuffer())])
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
        with located(self.path):
            if not _CACHED_BYTES <= (path := Path(self.path)).stat().st_size <= limits.FILE_BYTES:
                return None
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256")
        packages = {entry.package for entry in registry.entries() if entry.kind in ("recognizer", "engine")}
        digest.update(repr([self.engine, *map(version, sorted(packages))]).encode())
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111 - Path's raises
        return Path(home, "grx", f"model-{digest.hexdigest()}.npz")


def _storable(settings: Mapping[str, object]) -> dict[str, object]:
    return {name: str(v) if isinstance(v, Path) else v for name, v in settings.items() if v is not None}


def _checksum(place: Path, content: memoryview) -> bytes:
    return zlib.crc32(content, zlib.crc32(place.name.encode())).to_bytes(4)


def _order(path: Path) -> int:
    return len(str(path.stat().st_size))


def _grammars(part: Callable[[], Iterable[object]]) -> "list[Grammar]":
    return _sorted_out(part(), settings={})[1]


def _sorted_out(
    items: Iterable[Any], settings: Mapping[str, Any] | None = None
) -> "tuple[Mapping[str, Any] | None, list[Grammar]]":
    """The one `model` block, which may have come before `items`, and the grammars."""

    grammars = []
    for item in items:
        if not isinstance(item, Settings):
            grammars.append(item)
        elif settings is None:
            settings = item.attributes
        else:
            raise GrxError("the file has more than one model block")
    return settings, grammars
