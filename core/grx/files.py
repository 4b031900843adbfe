"""Reading and writing files through the format plugins, which are chosen by suffix."""

import os
import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias

from grx import limits, registry
from grx.errors import GrxError, located, unknown
from grx.formats import format_entry, format_for, working_formats
from grx.interfaces.extractor import Extractor
from grx.interfaces.format import Listed, Part
from grx.options import Options, require_known
from grx.remote import callers_path
from grx.values.graph import Graph
from grx.values.ink import Ink

if TYPE_CHECKING:
    from grx.values.grammar import Grammar

PathLike: TypeAlias = str | os.PathLike[str]

DEFAULT_EXTRACTOR = "keypoints"

_WHOLE_BYTES = 100_000  # a file up to this size is not read in parts


class Reader:
    """Reads files with one set of options: `extractor=`, and those of that extractor and of the formats."""

    def __init__(self, /, **options: Any) -> None:
        self.options = options
        self.extractor_name = str(options.get("extractor", DEFAULT_EXTRACTOR))
        if options:
            plugins = self.plugins(self.extractor_name)
            require_known(options, ["extractor", *(name for plugin in plugins for name in plugin.declared())])
            for plugin in plugins:
                plugin.pick(options)

    @staticmethod
    def plugins(extractor: str) -> list[type[Options]]:
        """The classes whose options a reader takes. This imports every format that can be read."""
        return [registry.load("extractor", extractor), *working_formats(readable=True)]

    @cached_property
    def extractor(self) -> Extractor:
        extractor: Extractor = registry.load("extractor", self.extractor_name).pick(self.options)
        return extractor

    def items(self, path: PathLike) -> list[object]:
        """What the file holds, as its format gives it."""
        with located(path):
            path = callers_path(_as_path(path))
            limits.require_within(path.stat().st_size, limits.FILE_BYTES, "bytes")
            if path.is_dir():
                raise GrxError("this is a folder, not a file")
            with (entry := format_entry(path, "reads")).blamed():
                return list(entry.loaded.pick(self.options).read(path))

    def parts(self, path: PathLike) -> list[Part]:
        """A large file in parts that are read apart, if its format allows. Faults are left to `items`."""
        with suppress(GrxError, OSError):
            if _WHOLE_BYTES < (path := _as_path(path)).stat().st_size <= limits.FILE_BYTES:
                return list(format_for(path, "reads").pick(self.options).parts(path))
        return []

    def graphs(self, path: PathLike) -> list[Graph]:
        """The graphs in a file or in the files that it lists."""
        graphs = []
        for item in self.items(path):
            if isinstance(item, Listed):
                graphs += [self.graph(part, item) for part in self.items(item.path)]
            else:
                graphs.append(self.graph(item, Listed(Path(path))))
        return graphs

    def graph(self, item: object, source: Listed) -> Graph:
        """One item of a file as a graph, named after the file unless it has a name of its own."""
        with located(source.path):
            graph = self._extracted(item) if isinstance(item, Ink) else item
            if not isinstance(graph, Graph):
                raise GrxError(f"expected graphs, but found a {type(item).__name__.lower()} item")
        category = source.category or graph.category or (item.category if isinstance(item, Ink) else "")
        return graph.called(graph.name or source.path.stem, category)

    def _extracted(self, ink: Ink) -> Graph:
        with registry.find("extractor", self.extractor_name).blamed():
            return self.extractor.extract(ink)


def read_all(path: PathLike, **options: Any) -> list[Graph]:
    """Every graph of the file `path`, or of the files that it lists. `options` are as in `read`.

    >>> grx.write([grx.Graph([(0, 0)]), grx.Graph([(0, 0), (1, 0)])], "two.ieg")
    >>> [len(graph) for graph in grx.read_all("two.ieg")]
    [1, 2]
    """
    return Reader(**options).graphs(path)


def read(path: PathLike, **options: Any) -> Graph:
    """The one graph of the file `path`, in the format that its suffix names.

    `options` are those of the format and, for images and pen strokes, `extractor=` and its own.

    >>> grx.read(grx.registry.load("dataset", "letters") / "A.ieg").name
    'A'
    """
    return only_graph(read_all(path, **options), path)


def only_graph(graphs: list[Graph], path: PathLike) -> Graph:
    if len(graphs) != 1:
        advice = "; grx.read_all reads them all" if graphs else ""
        raise GrxError(f"{path}: expected one graph, but found {len(graphs)}{advice}")
    return graphs[0]


def read_grammars(path: PathLike) -> "list[Grammar]":
    """Every grammar of a file."""
    from grx.values.grammar import Grammar

    grammars = [item for item in Reader().items(path) if isinstance(item, Grammar)]
    if not grammars:
        raise GrxError(f"{path}: the file holds no grammar")
    return grammars


def read_grammar(path: PathLike, name: str | None = None) -> "Grammar":
    """The one grammar of the file `path`, or the one in it that is called `name`.

    >>> grx.read_grammar(grx.registry.load("dataset", "grammars") / "staircase.grm")
    <Grammar staircase: 3 productions, k=1>
    """
    grammars = read_grammars(path)
    names = [grammar.name for grammar in grammars]
    with located(path):
        if name is None and len(grammars) > 1:
            raise GrxError(f"the file holds {len(grammars)} grammars; name one of: {', '.join(names[:20])}")
        if name is not None and name not in names:
            raise unknown("grammar", name, names)
    return grammars[0 if name is None else names.index(name)]


def write(items: object, path: PathLike, **options: Any) -> None:
    """Write `items`, one or more graphs, grammars or pictures, to the file `path`, whole or not at all.

    The suffix names the format, and `options` are the format's own.

    >>> grx.write(grx.Graph([(0, 0), (1, 0), (0, 3)]), "triangle.graphml")
    """
    with located(path):
        path = _as_path(path)
        entry = format_entry(path, "writes")
        writer, listed = entry.loaded(**options), list(items) if isinstance(items, Iterable) else [items]
        with replacing(path) as file, entry.blamed():
            writer.write(listed, file, path)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` when it is whole, and otherwise leaves no trace."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with located(path):
            _require_replaceable(target)
            file = draft.open("xb")
        with file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


def require_writable(path: Path) -> None:
    """Refuse an output that has nowhere to go, or that may not be replaced."""
    with located(path):
        if not path.parent.is_dir():
            raise GrxError(f"there is no folder {path.parent}")
        _require_replaceable(target := Path(os.path.realpath(path)))
        tempfile.TemporaryFile(dir=target.parent).close()


def _require_replaceable(target: Path) -> None:
    """Renaming asks only for the folder's permission, so the file's own is checked here."""
    if not target.exists():
        return
    if not target.is_file():
        raise GrxError(f"this is a {'folder' if target.is_dir() else 'device or a pipe'}, not a file")
    if not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise GrxError("the file is write-protected; name another, or allow writing to it")


def _as_path(given: PathLike) -> Path:
    if not isinstance(given, str | os.PathLike) or "\0" in str(given):
        raise GrxError("expected the path of a file")
    return Path(given)
