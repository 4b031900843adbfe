"""Finds plugins through the `grx` entry-point group, and imports what they offer on first use.

A faulty plugin is named in a warning and left out; the others keep working.
"""

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import EntryPoint, entry_points
from pkgutil import resolve_name
from typing import Any

import pluggy

from grx import hooks
from grx.errors import GrxError, GrxWarning, unknown

_BASES = {
    "matcher": "grx:Matcher",
    "engine": "grx:Engine",
    "recognizer": "grx:Recognizer",
    "verifier": "grx:Verifier",
    "extractor": "grx:Extractor",
    "format": "grx:Format",
    "dataset": "pathlib:Path",
}


@dataclass(frozen=True)
class Entry:
    """One thing that a plugin offers."""

    kind: str
    name: str
    target: str
    package: str
    reads: tuple[str, ...]
    writes: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.kind} {self.name!r} of the package {self.package}"

    @cached_property
    def loaded(self) -> Any:
        """The plugin's class, or a data set's path."""
        base = resolve_name(_BASES[self.kind])
        try:
            target = resolve_name(self.target)
            if not (isinstance if self.kind == "dataset" else issubclass)(target, base):
                raise TypeError(f"{self.target} is not a {_BASES[self.kind].replace(':', '.')}")
            if self.kind != "dataset":
                target()  # shows a missing method or a wrongly declared option
        except Exception as error:
            raise GrxError(f"the {self} failed to load: {type(error).__name__}: {error}") from error
        return target


def entries(kind: str | None = None) -> list[Entry]:
    """What is on offer, built-ins first."""
    return [entry for entry in _discover().values() if kind in (None, entry.kind)]


def find(kind: str, name: str) -> Entry:
    if entry := _discover().get((kind, str(name))):
        return entry
    raise unknown(kind, str(name), (entry.name for entry in entries(kind)))


def load(kind: str, name: str) -> Any:
    return find(kind, name).loaded


@cache
def _discover() -> dict[tuple[str, str], Entry]:
    found: dict[tuple[str, str], Entry] = {}
    built_ins_only = os.environ.get("GRX_NO_PLUGINS", "") not in ("", "0")
    points = [(point.dist.name if point.dist else point.module, point) for point in entry_points(group="grx")]
    for package, point in sorted(points, key=lambda item: (item[0] != "grx", item[0], item[1].name)):
        if built_ins_only and package != "grx":
            continue
        try:
            offered = _offered_by(point, package)
        except Exception as error:
            fault = f"{type(error).__name__}: {error}"
            _warn(f"the plugin {point.name!r} of the package {package} is left out: {fault}")
            continue
        for entry in offered:
            if (holder := found.setdefault((entry.kind, entry.name), entry)) is not entry:
                _warn(f"the {entry} is left out: the package {holder.package} already uses that name")
    return found


def _offered_by(point: EntryPoint, package: str) -> list[Entry]:
    manager = pluggy.PluginManager("grx")
    manager.add_hookspecs(hooks)
    plugin = point.load()
    manager.register(plugin)
    kinds = {f"grx_register_{kind}s": kind for kind in _BASES}
    for name in dir(plugin):
        marked = manager.parse_hookimpl_opts(plugin, name) is not None
        if marked and name not in kinds:
            raise unknown("hook", name, kinds)
        if name in kinds and not marked:
            raise GrxError(f"{name} lacks @grx.hookimpl")
    offered = []
    for hook, kind in kinds.items():

        def register(
            name: str, target: str, *, reads: Sequence[str] = (), writes: Sequence[str] = (), kind: str = kind
        ) -> None:
            if kind == "format" and not (reads or writes):
                reads = writes = (name,)
            offered.append(Entry(kind, name, target, package, _suffixes(reads), _suffixes(writes)))

        getattr(manager.hook, hook)(register=register)
    return offered


def _suffixes(given: Sequence[str]) -> tuple[str, ...]:
    return tuple(suffix.lower().lstrip(".") for suffix in ([given] if isinstance(given, str) else given))


def _warn(message: str) -> None:
    warnings.warn(message, GrxWarning, stacklevel=2)
