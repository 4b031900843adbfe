"""The hooks through which every plugin, built in or not, announces what it offers."""

from collections.abc import Sequence
from typing import Protocol

import pluggy

hookspec = pluggy.HookspecMarker("grx")
hookimpl = pluggy.HookimplMarker("grx")
"""The decorator that marks a plugin's `grx_register_<kind>s(register)` functions."""


class Register(Protocol):
    """The function that a hook is given, and calls once for each thing that its plugin offers.

    >>> @grx.hookimpl
    ... def grx_register_formats(register: grx.Register) -> None:
    ...     register("obj", "grx_mine.obj:Obj", reads=["obj"])
    """

    def __call__(
        self,
        name: str,
        target: str,
        *,
        reads: Sequence[str] = (),
        writes: Sequence[str] = (),
        summary: str = "",
    ) -> None:
        """Offer `target`, written "module:Class" and imported on first use, under `name`.

        A format lists the file suffixes that it `reads` and `writes`; by default both are its name.
        A verb gives the `summary` that `grx --help` shows.
        """


@hookspec
def grx_register_matchers(register: Register) -> None:
    """Offer subclasses of `grx.Matcher`."""


@hookspec
def grx_register_engines(register: Register) -> None:
    """Offer subclasses of `grx.Engine`."""


@hookspec
def grx_register_aligners(register: Register) -> None:
    """Offer subclasses of `grx.Aligner`."""


@hookspec
def grx_register_recognizers(register: Register) -> None:
    """Offer subclasses of `grx.Recognizer`."""


@hookspec
def grx_register_verifiers(register: Register) -> None:
    """Offer subclasses of `grx.Verifier`."""


@hookspec
def grx_register_extractors(register: Register) -> None:
    """Offer subclasses of `grx.Extractor`."""


@hookspec
def grx_register_formats(register: Register) -> None:
    """Offer subclasses of `grx.Format`."""


@hookspec
def grx_register_verbs(register: Register) -> None:
    """Offer subclasses of `grx_cli.Command`."""


@hookspec
def grx_register_datasets(register: Register) -> None:
    """Offer shipped files: each target names a `pathlib.Path` to a file or a folder."""
