"""What every verb shares: typed options, options for its plugins, batches and the exit status."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from grx import registry
from grx.cli import output
from grx.errors import GrxError, located, unknown
from grx.files import DEFAULT_EXTRACTOR, Reader, format_for
from grx.options import Options, option, require_known
from grx.pool import Pool
from grx.samples import Sample, read_samples, sources

DONE, REJECTED, UNUSABLE = 0, 1, 2

_PICTURES = "picture", "plot"
_OUTPUTS = "out", *_PICTURES


@dataclass
class Call:
    """One use of a verb: what was typed, and the files that have failed so far."""

    paths: list[Path]
    options: dict[str, Any]  # all of them; a plugin takes its own with `Plugin.pick(call.options)`
    reader: Reader
    errors: list[str] = field(default_factory=list)

    def report(self, error: GrxError) -> None:
        """Name a bad file and go on. The exit status will be 2."""
        self.errors.append(str(error))
        output.error(error)

    def protect(self, out: Path | None) -> None:
        """What was learnt from only some of the inputs must not replace an earlier result."""
        if self.errors and out and out.exists():
            raise GrxError(f"{out} is kept as it was, since some samples could not be used")

    def samples(self, paths: Iterable[Path]) -> Iterator[Sample]:
        """Stream the graphs of files, folders and lists, with a progress bar if that takes long."""
        batch = output.progress(sources(paths, self.report), "Reading")
        return read_samples(batch, self.reader, self.report, Pool(workers=self.options.get("workers")))


class Command(Options, ABC):
    """A verb. Its docstring and its options are its help."""

    usage: ClassVar[str] = ""  # the paths, as in "GRAMMAR GRAPH..." or "[FILE]"; their number is checked
    reads_graphs: ClassVar[bool] = True  # whether it takes `extractor=` and the options of formats

    json: bool = option(False, "Print one JSON document instead of text.")

    @classmethod
    def plugins(cls, options: Mapping[str, Any]) -> list[type[Options]]:
        """The other classes whose options the verb takes, given those that were typed."""
        return []

    @classmethod
    def gather(cls, paths: list[Path], options: dict[str, Any]) -> dict[str, Any]:
        """All options of a call. A verb that takes some from files adds them here."""
        return options

    @classmethod
    def start(cls, paths: list[Path], options: dict[str, Any]) -> int:
        """Check everything that was typed, then run."""
        options = cls.gather(paths, options)
        known = {name for plugin in (cls, *cls.plugins(options)) for name in plugin.declared()}
        reading = {name: value for name, value in options.items() if name not in known}
        if reading and cls.reads_graphs:
            readers = Reader.plugins(options.get("extractor", DEFAULT_EXTRACTOR))
            known |= {"extractor", *(name for plugin in readers for name in plugin.declared())}
        require_known(reading, known)
        call, command = Call(paths, options, Reader(**reading)), cls.pick(options)
        command._check_outputs(paths)
        status = command.run(call)
        return UNUSABLE if call.errors else status

    def _check_outputs(self, paths: list[Path]) -> None:
        """Refuse, before the work, an output that cannot be written or would replace an input."""
        given = {name: value for name, value in self.settings().items() if isinstance(value, Path)}
        for name in given.keys() & _OUTPUTS:
            others = [*paths, *(path for other, path in given.items() if other != name)]
            with located(out := given[name]):
                if not out.parent.is_dir():
                    raise GrxError(f"there is no folder {out.parent}")
                require_apart(out, others)
                if name in _PICTURES and format_for(out, "writes") is not format_for(Path("a.svg"), "writes"):
                    raise GrxError(f"{name}= takes an .svg or a .png file")

    @abstractmethod
    def run(self, call: Call) -> int:
        """Do the work, print the result, and return DONE or REJECTED."""


def require_apart(out: Path, others: list[Path]) -> None:
    """Refuse an output that is another file of the command, or is in one of its folders or lists."""
    batch = sources(others, lambda _: None) if out.exists() else []
    if os.path.realpath(out) in map(os.path.realpath, [*others, *(source.file.path for source in batch)]):
        raise GrxError("this would overwrite an input, or another output; name another file")


def shipped(dataset: str, path: Path, suffix: str) -> Path:
    """`path`, or the file of that name in a shipped data set if there is no such file."""
    if os.path.isfile(path) or path.suffix or path.parent.name:  # noqa: PTH113 - Path's raises for a long name
        return path
    files: dict[str, Path] = {
        file.stem: file for file in registry.load("dataset", dataset).glob(f"*{suffix}")
    }
    if path.name not in files:
        raise unknown(f"file or shipped {dataset.removesuffix('s')}", path.name, files)
    return files[path.name]
