"""The root of every error that a user can cause, and the wording that errors share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_MOST_LISTED = 60


class GrxError(Exception):
    """Bad input or bad usage. The message names the place."""


class GrxWarning(UserWarning):
    """The job was done, but something was dropped or looks wrong."""


def unknown(what: str, name: str, known: Iterable[str]) -> GrxError:
    """The error for a name that is not among `known`, with the nearest that is."""
    names = sorted(set(known))
    if nearest := get_close_matches(name.lower(), names, n=1):
        return GrxError(f"unknown {what} {name!r}; did you mean {nearest[0]!r}?")
    listed = ", ".join(names if len(names) <= _MOST_LISTED else [*names[:_MOST_LISTED], "..."])
    return GrxError(f"unknown {what} {name!r}; choose from: {listed or 'there are none'}")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` before the message of any error raised inside that does not name it yet."""
    try:
        yield
    except OSError as error:
        raise GrxError(f"{place}: {error.strerror or error}") from error
    except GrxError as error:
        if f"{place}:" in str(error):
            raise
        raise GrxError(f"{place}: {error}") from error
