"""What the verbs that make a model share, and those that use one."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from grx import registry
from grx.errors import GrxError
from grx.files import DEFAULT_EXTRACTOR, Reader
from grx.model_file import ModelFile
from grx.modes import DEFAULT_MODE, configured
from grx.options import Options, option
from grx.pool import Pool
from grx.recognition import load
from grx_cli.command import Call, Command
from grx_cli.samples import Sample, judge_samples

R = TypeVar("R")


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
        ModelFile(self.out)
        options = {name: value for name, value in call.options.items() if name not in self.declared()}
        configured(
            self.kind, self.mode, {name: options[name] for name in options.keys() - Pool.declared().keys()}
        )
        Pool.pick(options)
        return self.out, options | {"mode": self.mode}


class Judging(Command):
    """A verb whose first path is a model file, and whose other paths are the inputs to judge."""

    activity: ClassVar[str]

    engine: str | None = option(None, "The grammar engine; by default the one that the file records.")

    @classmethod
    def plugins(cls, options: Mapping[str, Any]) -> list[type[Options]]:
        return [Pool]

    def load(self, call: Call) -> Any:
        return load(call.paths[0], engine=self.engine, **Pool.pick(call.options).settings())

    def results(self, call: Call, recorded: Reader, judge: Callable[[Sample], R]) -> Iterator[R]:
        """Stream `judge` of each input, read as the model has `recorded`. Faults are reported by name."""
        reader, pool = Reader(**recorded.options | call.reader.options), Pool.pick(call.options)
        return call.sound(judge_samples(judge, call.batch(call.paths[1:], self.activity), reader, pool))
