"""Breaches of a value's rules, as data: a constructor raises the first error, a reader shows them all."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from grx.errors import GrxError

Location: TypeAlias = tuple[str | int, ...]
"""A path into a value, such as ("productions", 2, "edges", 0)."""


@dataclass(frozen=True)
class Problem:
    """A `message` about a `part` of a value, with a short `code`, its `severity`, and `help` on what to do.

    `related` are other parts to show, such as the second production of a conflict.

    >>> print(grx.Problem("lookahead", "k is 0", ("k",), help="write k = 1"))
    k is 0; write k = 1
    """

    code: str
    message: str
    part: Location = ()
    help: str = ""
    severity: Literal["error", "warning"] = "error"
    related: tuple[Location, ...] = ()

    def __str__(self) -> str:
        return f"{self.message}; {self.help}" if self.help else self.message


def require_none(problems: Iterable[Problem]) -> None:
    """Raise the first error. Warnings pass."""
    for problem in problems:
        if problem.severity == "error":
            raise GrxError(str(problem))
