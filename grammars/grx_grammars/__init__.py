"""The files that ship with grx: letter prototypes, grammars and experiments."""

from pathlib import Path

import grx

letters, grammars, experiments = (
    Path(__file__).parent / name for name in ("letters", "grammars", "experiments")
)


@grx.hookimpl
def grx_register_datasets(register: grx.Register) -> None:
    for name in ("letters", "grammars", "experiments"):
        register(name, f"{__name__}:{name}")
