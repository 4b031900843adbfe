"""What the verbs that make a model share, and those that use one."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from grx import model_file, registry
from grx.cli import output
from grx.cli.command import Call, Command
from grx.errors import GrxError, located
from grx.files import DEFAULT_EXTRACTOR, Reader
from grx.options import Options, option
from grx.pool import Pool, batched
from grx.recognition import DEFAULT_MODE
from grx.samples import Sample, Source, sources

R = TypeVar("R")

_FILES_A_TASK = 4


class Learning(Command):
    """A verb that writes a model file."""

    kind: ClassVar[str]  # of the plugin that `mode` names
    product: ClassVar[str]

    out: Path | None = option(None, "The .grm file to write.")
    mode: str = option(DEFAULT_MODE, "tolerant corrects errors; exact leaves the verdict to the parser.")

    @classmethod
    def plugins(cls, options: Mapping[str, Any]) -> list[type[Options]]:
        return [registry.load(cls.kind, options.get("mode", DEFAULT_MODE)), Pool]

    @classmethod
    def gather(cls, paths: list[Path], options: dict[str, Any]) -> dict[str, Any]:
        extractor = registry.load(cls.kind, options.get("mode", DEFAULT_MODE)).extractor
        return options if extractor == DEFAULT_EXTRACTOR else {"extractor": extractor} | options

    def checked(self, call: Call) -> tuple[Path, dict[str, Any]]:
        """The file to write and the options to learn with, refused now if they would be after the reading."""
        if self.out is None:
            raise GrxError(f"say where the {self.product} goes, as in out={self.product}.grm")
        model_file.require_writable(self.out)
        options = {name: value for name, value in call.options.items() if name not in self.declared()}
        for plugin in self.plugins(call.options):
            plugin.pick(options)
        return self.out, options | {"mode": self.mode}


class Judging(Command):
    """A verb whose first path is a model file, and whose other paths are the inputs to judge."""

    activity: ClassVar[str]

    @classmethod
    def plugins(cls, options: Mapping[str, Any]) -> list[type[Options]]:
        return [Pool]

    def results(self, call: Call, recorded: Reader, judge: Callable[[Source, Sample], R]) -> Iterator[R]:
        """Stream `judge` of each input, read as the model has `recorded`. Faults are reported by name."""
        reader, pool = Reader(**recorded.options | call.reader.options), Pool.pick(call.options)

        def judged(source: Source, sample: Sample) -> R | GrxError:
            try:
                with located(sample.name):
                    return judge(source, sample)
            except GrxError as error:
                return error

        def work(task: list[Source]) -> list[R | GrxError]:
            found: list[R | GrxError] = []
            for source in task:
                samples = source.read(reader)
                found += [samples] if isinstance(samples, GrxError) else [judged(source, s) for s in samples]
            return found

        batch = output.progress(sources(call.paths[1:], call.report), self.activity)
        for found in pool.map(work, batched(batch, _FILES_A_TASK)):
            for result in found:
                if isinstance(result, GrxError):
                    call.report(result)
                else:
                    yield result
