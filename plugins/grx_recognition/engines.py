"""Calls to the grammar engine that `engine=` names, or to the default one."""

from typing import Any

from grx import DEFAULT_ENGINE, GrxError, registry


def offered(engine: str | None, **options: Any) -> dict[str, Any]:
    """The keywords that choose the engine, with those of `options` that it has."""
    declared = registry.load("engine", engine := engine or DEFAULT_ENGINE).declared()
    return {"engine": engine} | {name: value for name, value in options.items() if name in declared}


def required(engine: str | None, **options: Any) -> dict[str, Any]:
    """The same, for options without which a stored variant would lose its figures."""
    for name in options.keys() - (keywords := offered(engine, **options)).keys():
        raise GrxError(
            f"the engine {engine!r} has no option {name}=, which mode=tolerant needs; use mode=exact"
        )
    return keywords
