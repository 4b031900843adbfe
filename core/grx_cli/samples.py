"""Batches of graphs from files, folders and lists, read so that one bad file does not stop the rest."""

import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from grx.errors import GrxError, GrxWarning, located
from grx.files import Reader
from grx.formats import suffixes
from grx.interfaces.format import Listed, Part
from grx.pool import Pool
from grx.values.graph import Graph
from grx.values.ink import Ink
from grx_cli.folders import inputs_under

R = TypeVar("R")

_MANY_FILES = 64  # with fewer, the graphs of one file are shared out among the workers
_LISTS = {".cxl"}  # inside a folder, a list would repeat the files beside it
_NO_GRAPHS = {".grm"}
_INDEXES = re.compile(  # perhaps no graphs
    r"(?i)(labels?|annotations?|meta_?data|manifest|ground.?truth)\.(csv|tsv|txt|json|npy)"
)


@dataclass(frozen=True)
class Sample:
    """A `graph` of a batch. Its `name` is its file, with the graph's own name if the file holds several.

    `label` is its category, or else its subfolder of the batch; if not `classed` so, it is its file's stem.
    It is `inked` if its file holds an image or pen strokes.

    >>> Sample("train/dash/1.ieg", grx.Graph([(0, 0), (4, 0)]), "dash", classed=True).label
    'dash'
    """

    name: str
    graph: Graph
    label: str
    classed: bool = False
    inked: bool = False


@dataclass(frozen=True)
class Source:
    """A file of a batch, or a part of a large one, not yet read, so that a worker can read it."""

    file: Listed
    label: str
    optional: bool = False  # a file in a folder whose name suggests a table about the others
    part: Part | None = None

    def parts(self, reader: Reader) -> "list[Source]":
        return [replace(self, part=part) for part in reader.parts(self.file.path)] or [self]

    def read(self, reader: Reader) -> list[Sample] | GrxError:
        """The graphs, or what is wrong with the file."""
        path = self.file.path
        try:
            with located(path):
                items = list(self.part()) if self.part else reader.items(path)
                if not (graphs := [reader.graph(item, self.file) for item in items]):
                    raise GrxError("the file holds no graph")
        except GrxError as error:
            if not self.optional:
                return error
            message = (
                f"{path} is left out: it is no graph, and classes come from folders, files or .cxl lists"
            )
            warnings.warn(message, GrxWarning, stacklevel=1)
            return []
        several, classed = self.part or len(graphs) > 1, self.label != path.stem
        return [
            Sample(
                f"{path}:{graph.name}" if several else str(path),
                graph,
                graph.category or self.label,
                classed or bool(graph.category),
                isinstance(item, Ink),
            )
            for item, graph in zip(items, graphs, strict=True)
        ]


def read_samples(batch: Iterable[Source], reader: Reader, pool: Pool) -> Iterator[Sample | GrxError]:
    """Stream the graphs of a batch in order, and its faults."""
    return _each(lambda sample: sample, _parts(batch, reader), reader, pool)


def judge_samples(
    judge: Callable[[Sample], R], batch: Iterable[Source], reader: Reader, pool: Pool
) -> Iterator[R | GrxError]:
    """Stream `judge` of each graph of a batch in order, and the faults. Many files are judged where read."""
    parts, judged = _parts(batch, reader), partial(_judged, judge)
    if len(first := list(islice(parts, _MANY_FILES))) < _MANY_FILES:
        return pool.map(judged, _each(lambda sample: sample, first, reader, pool))
    return _each(judged, chain(first, parts), reader, pool)


def _parts(batch: Iterable[Source], reader: Reader) -> Iterator[tuple[int, Source]]:
    return ((number, part) for number, source in enumerate(batch) for part in source.parts(reader))


def _each(
    function: Callable[[Sample], R], parts: Iterable[tuple[int, Source]], reader: Reader, pool: Pool
) -> Iterator[R | GrxError]:
    """`parts` are numbered by their file, which ends at its first fault."""

    def work(item: tuple[int, Source]) -> tuple[int, list[R] | GrxError]:
        samples = item[1].read(reader)
        return item[0], samples if isinstance(samples, GrxError) else list(map(function, samples))

    damaged = None
    for number, found in pool.map(work, parts):
        if number == damaged:
            continue
        if isinstance(found, GrxError):
            damaged = number
            yield found
        else:
            yield from found


def _judged(judge: Callable[[Sample], R], sample: Sample | GrxError) -> R | GrxError:
    if isinstance(sample, GrxError):
        return sample
    try:
        with located(sample.name):
            return judge(sample)
    except GrxError as error:
        return error


def sources(path: Path) -> list[Source | GrxError]:
    """The files that `path` names, lists or contains, in a fixed order, and the faults of a folder."""
    if os.path.isdir(path):  # noqa: PTH112 - Path's raises for a name that is too long
        found = inputs_under(path, suffixes("reads").keys() - _LISTS - _NO_GRAPHS)
        return [file if isinstance(file, GrxError) else _inside(file, path) for file in found]
    if path.suffix.lower() in _LISTS:
        return [Source(item, item.path.stem) for item in Reader().items(path) if isinstance(item, Listed)]
    return [Source(Listed(path), path.stem)]


def _inside(file: Path, folder: Path) -> Source:
    first, *rest = file.relative_to(folder).parts
    return Source(Listed(file), first if rest else file.stem, bool(_INDEXES.fullmatch(file.name)))
