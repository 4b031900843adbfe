"""What the verbs that work with grammars share."""

from collections.abc import Iterable, Mapping
from typing import Any

from grx import registry
from grx.errors import GrxError
from grx.interfaces.engine import DEFAULT_ENGINE
from grx.languages import ParseMode
from grx.options import Options, option
from grx_cli.command import Call, Command
from grx_cli.samples import Sample


class EngineCommand(Command):
    """A verb that passes options on to a grammar engine."""

    engine: str = option(DEFAULT_ENGINE, "The grammar engine.")

    @classmethod
    def plugins(cls, options: Mapping[str, Any]) -> list[type[Options]]:
        return [registry.load("engine", options.get("engine", DEFAULT_ENGINE))]

    def engine_options(self, call: Call) -> dict[str, Any]:
        """Those that were typed, checked before any work is done."""
        plugin = self.plugins(call.options)[0]
        plugin.pick(call.options)
        return {name: value for name, value in call.options.items() if name in plugin.declared()}


class ParsingCommand(EngineCommand):
    """A verb that parses its inputs with one grammar."""

    name: str | None = option(None, "Which grammar of the file, if it holds several.")
    mode: ParseMode | None = option(
        None,
        "tolerant corrects errors; by default, images and pen strokes are parsed so, and graphs exactly.",
    )
    rotate: bool = option(False, "Whether a member may be turned. This implies mode=tolerant.")
    mirror: bool = option(False, "Whether a member may be reflected. This implies mode=tolerant.")

    def parsing_options(self, call: Call) -> dict[str, Any]:
        if self.mode == "exact" and (self.rotate or self.mirror):
            raise GrxError("rotate= and mirror= need mode=tolerant")
        return {"mode": self.mode, "rotate": self.rotate, "mirror": self.mirror, **self.engine_options(call)}

    def settled(self, options: dict[str, Any], samples: Iterable[Sample]) -> dict[str, Any]:
        """Graph files are parsed exactly by default, even if they were once made from ink."""
        tolerant = self.mode or self.rotate or self.mirror or any(sample.inked for sample in samples)
        return options if tolerant else options | {"mode": "exact"}
