"""Batches of graphs from files, folders and lists, read so that one bad file does not stop the rest."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from grx.errors import GrxError
from grx.files import Reader, suffixes
from grx.interfaces.format import Listed
from grx.pool import Pool
from grx.values.graph import Graph

_LISTS = {".cxl"}  # inside a folder, a list would repeat the files beside it
_NO_GRAPHS = {".grm"}
_IGNORED = re.compile(r"(?is)\..*|(read_?me|licen[cs]e|copying|notice|changelog|citation|notes?)\.txt")


@dataclass(frozen=True)
class Sample:
    """A graph of a batch."""

    name: str  # its file, and its own name if the file holds several
    graph: Graph
    label: str  # its category, or else its subfolder of the batch, or else its file's stem


@dataclass(frozen=True)
class Source:
    """A file of a batch, not yet read, so that a worker can read it."""

    file: Listed
    label: str

    def read(self, reader: Reader) -> list[Sample] | GrxError:
        """The file's graphs, or what is wrong with it."""
        try:
            graphs = [reader.graph(item, self.file) for item in reader.items(self.file.path)]
        except GrxError as error:
            return error
        if not graphs:
            return GrxError(f"{self.file.path}: the file holds no graph")
        names = [
            f"{self.file.path}:{graph.name}" if len(graphs) > 1 else str(self.file.path) for graph in graphs
        ]
        return [Sample(name, g, g.category or self.label) for name, g in zip(names, graphs, strict=True)]


def sources(paths: Iterable[Path], report: Callable[[GrxError], None]) -> list[Source]:
    """The files that `paths` name, list or contain, in a fixed order. Faults go to `report`."""
    found = []
    for path in paths:
        try:
            found += _sources(path)
        except GrxError as error:
            report(error)
    return found


def read_samples(
    batch: Iterable[Source], reader: Reader, report: Callable[[GrxError], None], pool: Pool
) -> Iterator[Sample]:
    """Stream the graphs of a batch in order. Faults go to `report`."""
    for result in pool.map(lambda source: source.read(reader), batch):
        if isinstance(result, GrxError):
            report(result)
        else:
            yield from result


def _sources(path: Path) -> list[Source]:
    if os.path.isdir(path):  # noqa: PTH112 - Path's raises for a name that is too long
        readable = suffixes("reads").keys() - _LISTS - _NO_GRAPHS
        inside = sorted(
            file.relative_to(path) for file in files_under(path) if file.suffix.lower() in readable
        )
        if not inside:
            raise GrxError(f"{path}: the folder holds no file that grx reads")
        return [
            Source(Listed(path / file), file.parts[0] if file.parent.name else file.stem) for file in inside
        ]
    if path.suffix.lower() in _LISTS:
        return [Source(item, item.path.stem) for item in Reader().items(path) if isinstance(item, Listed)]
    return [Source(Listed(path), path.stem)]


def files_under(folder: Path) -> Iterator[Path]:
    """All but hidden files and notes. Links are followed, but not round in a circle."""
    for parent, folders, files in os.walk(folder, followlinks=True):
        real = Path(parent).resolve()
        folders[:] = [f for f in folders if f[0] != "." and not real.is_relative_to((real / f).resolve())]
        yield from (Path(parent, name) for name in files if not _IGNORED.fullmatch(name))
