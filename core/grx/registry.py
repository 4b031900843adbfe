"""Finds plugins through the `grx` entry-point group, and imports what they offer on first use.

A faulty plugin is named in a warning and left out; the others keep working.
"""

import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property, partial
from importlib.metadata import EntryPoint, entry_points
from pkgutil import resolve_name
from typing import Any

import pluggy

from grx import hooks
from grx.errors import GrxError, GrxWarning, unknown

__all__ = ["Entry", "entries", "load"]

_BASES = {
    "matcher": "grx:Matcher",
    "engine": "grx:Engine",
    "aligner": "grx:Aligner",
    "recognizer": "grx:Recognizer",
    "verifier": "grx:Verifier",
    "extractor": "grx:Extractor",
    "format": "grx:Format",
    "verb": "grx_cli:Command",
    "dataset": "pathlib:Path",
}
_HOOKS = {f"grx_register_{kind}s": kind for kind in _BASES}


@dataclass(frozen=True)
class Entry:
    """One plugin of a `kind`, such as "matcher", and the `package` that offers it.

    `name`, `target`, `reads`, `writes` and `summary` are as they were given to `grx.Register`.

    >>> [(entry.name, entry.target) for entry in entries("engine") if entry.package == "grx"]
    [('setpl', 'grx_setpl.engine:Setpl')]
    """

    kind: str
    name: str
    target: str
    package: str
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    summary: str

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
        except (Exception, SystemExit) as error:
            raise GrxError(f"the {self} failed to load: {_fault(error)}") from error
        return target

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """A context in which a third party's crash becomes an error in its name, so a batch can go on."""
        try:
            yield
        except Exception as error:
            if self.package == "grx" or isinstance(error, GrxError | OSError | Warning):
                raise
            raise GrxError(f"the {self} failed: {_fault(error)}") from error


def entries(kind: str | None = None) -> list[Entry]:
    """The plugins of one `kind`, or of all kinds, with the built-in ones first. None is imported yet.

    >>> [entry.name for entry in entries("extractor")][:2]
    ['keypoints', 'curves']
    """
    return [entry for entry in _discover().values() if kind in (None, entry.kind)]


def find(kind: str, name: str) -> Entry:
    if entry := _discover().get((kind, str(name))):
        return entry
    raise unknown(kind, str(name), (entry.name for entry in entries(kind)))


def load(kind: str, name: str) -> Any:
    """Import and return the class of the plugin of this `kind` and `name`, or the path of a "dataset".

    >>> issubclass(load("matcher", "em-svd"), grx.Matcher)
    True
    """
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
        except (Exception, SystemExit) as error:
            _warn(f"the plugin {point.name!r} of the package {package} is left out: {_fault(error)}")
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
    _require_hooks(plugin, manager)
    offered = []

    def register(
        kind: str,
        name: str,
        target: str,
        *,
        reads: Sequence[str] = (),
        writes: Sequence[str] = (),
        summary: str = "",
    ) -> None:
        if not (isinstance(name, str) and isinstance(target, str)):
            raise GrxError('register takes two texts, as in register("name", "module:Class")')
        if kind == "format" and not (reads or writes):
            reads = writes = (name,)
        offered.append(Entry(kind, name, target, package, _suffixes(reads), _suffixes(writes), str(summary)))

    for hook, kind in _HOOKS.items():
        getattr(manager.hook, hook)(register=partial(register, kind))
    return offered


def _require_hooks(plugin: object, manager: pluggy.PluginManager) -> None:
    """pluggy passes over a hook that is misspelt or not marked, and the plugin would then be missing."""
    marked = {name for name in dir(plugin) if manager.parse_hookimpl_opts(plugin, name) is not None}
    for name in sorted(marked | {name for name in dir(plugin) if name.startswith("grx_register")}):
        if name not in _HOOKS:
            raise unknown("hook", name, _HOOKS)
        if name not in marked:
            raise GrxError(f"{name} lacks @grx.hookimpl")
    if not marked:
        raise GrxError("its entry point must name a module with a hook, such as grx_register_matchers")


def _fault(error: BaseException) -> str:
    return str(error) if isinstance(error, GrxError) else f"{type(error).__name__}: {error}"


def _suffixes(given: Sequence[str]) -> tuple[str, ...]:
    return tuple(suffix.lower().lstrip(".") for suffix in ([given] if isinstance(given, str) else given))


def _warn(message: str) -> None:
    warnings.warn(message, GrxWarning, stacklevel=2)
