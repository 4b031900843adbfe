"""What the verbs that work with grammars share."""

from collections.abc import Mapping
from typing import Any

from grx import registry
from grx.interfaces.engine import DEFAULT_ENGINE
from grx.options import Options, option
from grx_cli.command import Call, Command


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
