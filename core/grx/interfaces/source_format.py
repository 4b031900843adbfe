from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING

from grx.diagnostics import Diagnostic
from grx.errors import GrxError
from grx.interfaces.format import Format

if TYPE_CHECKING:
    from grx.values.grammar import Grammar


class SourceFormat(Format, ABC):
    """A format that people write by hand, and that `grx check` and `grx fmt` therefore know more about.

    >>> grx.registry.load("format", "ieg")().check(grx.registry.load("dataset", "letters") / "A.ieg", "setpl")
    []
    """

    @abstractmethod
    def check(self, path: Path, engine: str) -> list[Diagnostic]:
        """All errors and warnings of the file `path`, with those that `engine` has about grammars."""

    @abstractmethod
    def tidied(self, path: Path) -> bytes:
        """The file `path` in the standard layout, with the same meaning and comments."""

    def revised(self, path: Path, grammar: "Grammar") -> bytes:
        """The file `path` with the probabilities of `grammar`, which was read from it and then trained."""
        raise GrxError("this format cannot take new probabilities")
