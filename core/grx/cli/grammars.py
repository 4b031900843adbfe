"""What the verbs that work with grammars share."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from grx import registry
from grx.cli.command import Call, Command
from grx.errors import GrxError, located
from grx.languages import DEFAULT_ENGINE
from grx.options import Options, option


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


@contextmanager
def reported(call: Call, name: str) -> Iterator[None]:
    """An error in one graph of a batch is reported under its name, and the batch goes on."""
    try:
        with located(name):
            yield
    except GrxError as error:
        call.report(error)
