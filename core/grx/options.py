"""Typed options, declared once. Keywords, `key=value`, YAML and `--help` all come from the declaration."""

import math
import numbers
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, ClassVar, Literal, Self, Union, get_args, get_origin, get_type_hints

from grx.errors import GrxError, unknown

_TRUTH = dict.fromkeys(["true", "yes", "on", "1"], True) | dict.fromkeys(["false", "no", "off", "0"], False)
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text", Path: "a path"}


@dataclass(frozen=True)
class Option:
    """One declared option. Its type is bool, int, float, str, Path or a Literal, perhaps `| None`."""

    default: Any
    help: str = ""
    least: float = -math.inf
    most: float = math.inf
    above: float = -math.inf
    below: float = math.inf
    type: Any = str
    optional: bool = False

    @property
    def choices(self) -> list[str]:
        """The values that the option takes, if they can be listed."""
        return ["true", "false"] if self.type is bool else list(map(str, get_args(self.type)))

    @property
    def expected(self) -> str:
        """The values that the option takes, in words."""
        if get_origin(self.type) is Literal:
            return "one of " + ", ".join(self.choices)
        bounds = {"at least": self.least, "above": self.above, "at most": self.most, "below": self.below}
        stated = " and ".join(f"{words} {bound:,}" for words, bound in bounds.items() if math.isfinite(bound))
        return _KINDS[self.type] + (f", {stated}" if stated else "")

    def convert(self, name: str, value: object) -> Any:
        """`value`, given as text or as a Python value, in the option's type."""
        if self.optional and (value is None or (value == "none" and self.type not in (str, Path))):
            return None
        with suppress(KeyError, ValueError, OverflowError):
            return self._convert(value)
        raise GrxError(f"{name}={value}: expected {self.expected}")

    def _convert(self, value: object) -> Any:
        if get_origin(self.type) is Literal:
            return {str(choice).lower(): choice for choice in get_args(self.type)}[str(value).lower()]
        if self.type is bool:
            return _TRUTH[str(value).lower()]
        if not isinstance(value, str | numbers.Real | os.PathLike) or value == "":
            raise ValueError
        if self.type is Path:
            return Path(os.path.expanduser(str(value)))  # noqa: PTH111 - Path's raises for an unknown user
        converted = self.type(str(value))
        if self.type is str or (self.least <= converted <= self.most and self.above < converted < self.below):
            return converted
        raise ValueError


FLAG = Option(False, type=bool)  # converts a keyword that no class declares


def option(
    default: Any,
    help: str,
    *,
    least: float = -math.inf,
    most: float = math.inf,
    above: float = -math.inf,
    below: float = math.inf,
) -> Any:
    """Declare an attribute of an `Options` class, with its `default` and a line of `help`.

    `least` and `most` are inclusive bounds on a number, and `above` and `below` are exclusive ones.

    >>> class Blur(grx.Options):
    ...     width: float = grx.option(1.5, "Width of the kernel, in pixels.", above=0)
    """
    return Option(default, help, least, most, above, below)


class Options:
    """The base of all plugins. Each annotated attribute is an option; `values` are checked, and then fixed.

    >>> grx.Pool(workers="2").settings()
    {'workers': 2, 'scheduler': None}
    """

    def __init__(self, /, **values: object) -> None:
        declared = self.declared()
        require_known(values, declared)
        for name, spec in declared.items():
            vars(self)[name] = spec.convert(name, values[name]) if name in values else spec.default

    @classmethod
    def declared(cls) -> Mapping[str, Option]:
        """The declaration of each option, by name: its `default`, `help`, `type` and bounds."""
        return _declared(cls)  # type: ignore[arg-type]  # mypy doubts that classes hash

    @classmethod
    def plugins(cls, options: Mapping[str, Any]) -> "list[type[Options]]":
        """The other classes to which this one passes options on, given the `options` of a call."""
        return []

    @classmethod
    def accepted(cls, options: Mapping[str, Any]) -> dict[str, Option]:
        """The options that the class and its `plugins` declare, given the `options` of a call."""
        passed = {name: spec for one in cls.plugins(options) for name, spec in one.accepted(options).items()}
        return passed | dict(cls.declared())

    @classmethod
    def pick(cls, values: Mapping[str, Any]) -> Self:
        """An instance from those of `values` that the class declares."""
        return cls(**{name: value for name, value in values.items() if name in cls.declared()})

    @classmethod
    def summary(cls) -> str:
        """The first line of the docstring."""
        return (cls.__doc__ or "").strip().partition("\n")[0]

    def settings(self) -> dict[str, Any]:
        """The value of every option."""
        return {name: getattr(self, name) for name in self.declared()}

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in self.settings().items())})"


def require_known(names: Iterable[str], known: Iterable[str]) -> None:
    known = set(known)
    for name in names:
        if name not in known:
            raise unknown("option", name, known)


@cache
def _declared(cls: type) -> dict[str, Option]:
    declared = {}
    for name, hint in get_type_hints(cls).items():
        if name.startswith("_") or get_origin(hint) is ClassVar:
            continue
        kinds = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
        kind, *others = (kind for kind in kinds if kind is not NoneType)
        if others or not hasattr(cls, name) or not (kind in _KINDS or get_origin(kind) is Literal):
            raise TypeError(
                f"option {name!r} needs a default and the type bool, int, float, str, Path or Literal"
            )
        given = getattr(cls, name)
        spec = given if isinstance(given, Option) else Option(given)
        declared[name] = replace(spec, type=kind, optional=NoneType in kinds)
    for name, given in vars(cls).items():
        if isinstance(given, Option) and name not in declared and not name.startswith("_"):
            raise TypeError(f"option {name!r} needs a type, as in `{name}: float = grx.option(...)`")
    return declared
