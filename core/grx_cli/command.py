"""What every verb shares: typed options, options for its plugins, batches and the exit status."""

import inspect
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from grx import registry
from grx.errors import GrxError, counted, located, unknown
from grx.files import DEFAULT_EXTRACTOR, Reader, require_writable
from grx.formats import format_for
from grx.options import Options, option, require_known
from grx.pool import Pool
from grx_cli import output
from grx_cli.samples import Sample, Source, read_samples, sources

T = TypeVar("T")

DONE = 0
"""The exit status for done or accepted."""
REJECTED = 1
"""The exit status for rejected."""
UNUSABLE = 2

_PICTURES = "picture", "plot"
_OUTPUTS = "out", *_PICTURES


@dataclass
class Call:
    """One use of a verb: the `paths` and `options` that were typed, and the `errors` of files so far.

    A plugin takes its own options with `pick`. `reader.graphs(path)` reads a file as the options ask.

    >>> grx.write(grx.Graph([(0, 0), (4, 0)]), "dash.ieg")
    >>> call = Call([Path("dash.ieg")], {}, Command.reader({}))
    >>> [sample.label for sample in call.samples(call.paths)]
    ['dash']
    """

    paths: list[Path]
    options: dict[str, Any]
    reader: Reader
    errors: list[str] = field(default_factory=list)
    _found: dict[Path, list[Source | GrxError]] = field(default_factory=dict, init=False)

    def report(self, error: GrxError) -> None:
        """Show the `error` of a bad file and go on. The exit status will be 2."""
        self.errors.append(str(error))
        output.error(error)

    @property
    def shortfall(self) -> str:
        """A sentence to follow a summary that errors have left incomplete, or else nothing."""
        return f" This is incomplete: see the {counted(len(self.errors), 'error')}." if self.errors else ""

    def protect(self, out: Path | None) -> None:
        """Refuse to replace an earlier result at `out` if some of the inputs could not be used."""
        if self.errors and out and out.exists():
            raise GrxError(f"{out} is kept as it was, since some inputs could not be used")

    @contextmanager
    def reported(self, name: object) -> Iterator[None]:
        """An error inside is reported under `name`, and the batch goes on."""
        try:
            with located(name):
                yield
        except GrxError as error:
            self.report(error)

    def sound(self, results: Iterable[T | GrxError]) -> Iterator[T]:
        """Pass the `results` on, and report the faults among them."""
        for result in results:
            if isinstance(result, GrxError):
                self.report(result)
            else:
                yield result

    def batch(self, paths: Iterable[Path], activity: str) -> Iterator[Source]:
        """The files that `paths` name, list or contain. If they take long, a bar shows the `activity`."""
        return output.progress(list(self.sound(self._sources(paths))), activity)

    def samples(self, paths: Iterable[Path]) -> Iterator[Sample]:
        """Stream the graphs of `paths`, which are files, folders and lists. Bad files are reported."""
        pool = Pool(workers=self.options.get("workers"))
        return self.sound(read_samples(self.batch(paths, "Reading"), self.reader, pool))

    def require_apart(self, out: Path, others: list[Path]) -> None:
        """Refuse the output `out` if it is one of the paths `others`, or in their folders or lists."""
        batch = self._sources(others) if out.exists() else ()
        inside = (s.file.path for s in batch if isinstance(s, Source) and _same_file(s.file.path, out))
        if os.path.realpath(out) in map(os.path.realpath, [*others, *inside]):
            raise GrxError("this would overwrite an input, or another output; name another file")

    def _sources(self, paths: Iterable[Path]) -> Iterator[Source | GrxError]:
        for path in paths:
            try:
                yield from self._found.get(path) or self._found.setdefault(path, sources(path))
            except GrxError as error:
                yield error


class Command(Options, ABC):
    """A verb. Its docstring and its options are its help.

    >>> class Count(Command):
    ...     "Count the nodes of graphs."
    ...     usage = "GRAPH..."
    ...     def run(self, call):
    ...         grx_cli.say(sum(len(sample.graph) for sample in call.samples(call.paths)))
    ...         return grx_cli.DONE
    >>> grx.write(grx.Graph([(0, 0), (4, 0)]), "dash.ieg")
    >>> status = Count.start("count", [Path("dash.ieg")], {})
    2
    """

    usage: ClassVar[str] = ""
    """The paths, as in "GRAMMAR GRAPH..." or "[FILE]". Their number is checked."""
    reads_graphs: ClassVar[bool] = True
    """Whether the verb takes `extractor=` and the options of formats."""

    json: bool = option(False, "Print one JSON document instead of text.")

    @classmethod
    def gather(cls, paths: list[Path], options: dict[str, Any]) -> dict[str, Any]:
        """All options of a call: the typed `options`, to which a verb may add some from its `paths`."""
        return options

    @classmethod
    def start(cls, verb: str, paths: list[Path], options: dict[str, Any]) -> int:
        """Check the `paths` and `options` that were typed after `verb`, run, and return the exit status."""
        slots = cls.usage.split()
        usage = " ".join(["grx", verb, *slots, "[key=value ...] [--json]"])
        if options.pop("help", False):
            return cls._print_help(usage, options)
        if len(paths) < sum(not slot.startswith("[") for slot in slots):
            raise GrxError(f"a path is missing; usage: {usage}")
        options = cls.gather(paths, options)
        if len(paths) > len(slots) and "..." not in cls.usage:
            raise GrxError(f"unexpected {str(paths[len(slots)])!r}; usage: {usage}")
        call, command = Call(paths, options, cls.reader(options)), cls.pick(options)
        command._check_outputs(call)
        status = command.run(call)
        return UNUSABLE if call.errors else status or DONE

    @classmethod
    def reader(cls, options: Mapping[str, Any]) -> Reader:
        """A reader with the `options` that neither the verb nor its plugins take. Others are refused."""
        known = set(cls.accepted(options))
        reading = {name: value for name, value in options.items() if name not in known}
        if reading and cls.reads_graphs:
            readers = Reader.plugins(options.get("extractor", DEFAULT_EXTRACTOR))
            known |= {"extractor", *(name for plugin in readers for name in plugin.declared())}
        require_known(reading, known)
        return Reader(**reading)

    @classmethod
    def _print_help(cls, usage: str, options: dict[str, Any]) -> int:
        prose = (inspect.getdoc(cls) or "").partition("\n\n>>> ")[0]  # examples are for programmers
        output.say(f"Usage: {usage}\n\n{prose}")
        for plugin in (cls, *cls.plugins(options)):
            if declared := plugin.declared() if plugin is cls else plugin.accepted(options):
                output.say("")
                output.show(output.options_table(declared, "Options" if plugin is cls else plugin.summary()))
        if cls.reads_graphs:
            output.say(
                "\nIt also takes extractor= and the options of extractors and formats: see `grx plugins`."
            )
        return DONE

    def _check_outputs(self, call: Call) -> None:
        """Refuse, before the work, an output that cannot be written or would replace an input."""
        given = {name: value for name, value in self.settings().items() if isinstance(value, Path)}
        for name in given.keys() & _OUTPUTS:
            others = [*call.paths, *(path for other, path in given.items() if other != name)]
            with located(out := given[name]):
                call.require_apart(out, others)
                require_writable(out)
                if name in _PICTURES and format_for(out, "writes") is not format_for(Path("a.svg"), "writes"):
                    raise GrxError(f"{name}= takes an .svg or a .png file")

    @abstractmethod
    def run(self, call: Call) -> int:
        """Do the work of the `call`, print the result, and return DONE or REJECTED."""


def _same_file(a: Path, b: Path) -> bool:
    with suppress(OSError, ValueError):
        return a.samefile(b)
    return False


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
