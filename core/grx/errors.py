"""The root of every error that a user can cause, and the wording that errors share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

__all__ = ["counted", "located", "unknown"]

_MOST_LISTED = 60


class GrxError(Exception):
    """Bad input or bad usage: the root of every error that a user can cause. The message names the place.

    >>> grx.Graph([(0, 0), (1, 0)], edges=[(0, 2)])
    Traceback (most recent call last):
    grx.errors.GrxError: edge 0, (0, 2), leads to no node: the nodes are 0 to 1
    """


class GrxWarning(UserWarning):
    """The job was done, but something was dropped or looks wrong. To make that an error:

    >>> import warnings; warnings.simplefilter("error", grx.GrxWarning)
    """


def unknown(what: str, name: str, known: Iterable[str]) -> GrxError:
    """The error to raise for a `name` that is not among the `known` ones. `what` is the kind of thing named.

    >>> print(unknown("colour", "gren", ["red", "green"]))
    unknown colour 'gren'; did you mean 'green'?
    """
    names = sorted(set(known))
    if nearest := get_close_matches(name.lower(), names, n=1):
        return GrxError(f"unknown {what} {name!r}; did you mean {nearest[0]!r}?")
    listed = ", ".join(names if len(names) <= _MOST_LISTED else [*names[:_MOST_LISTED], "..."])
    return GrxError(f"unknown {what} {name!r}; choose from: {listed or 'there are none'}")


def counted(number: int, noun: str) -> str:
    """The `number` with its `noun`, in the plural where that is needed.

    >>> counted(1, "node"), counted(3, "edge")
    ('1 node', '3 edges')
    """
    return f"{number} {noun}{'s' * (number != 1)}"


def one_line(text: object) -> str:
    """A user's `text` with its line breaks spelt out, so that it cannot pass for a line of results."""
    return str(text).replace("\n", "\\n")


@contextmanager
def located(place: object) -> Iterator[None]:
    """A context in which a `GrxError` or an `OSError` becomes a `GrxError` that names the `place` once.

    >>> with located("a.csv"): raise GrxError("the file is empty")
    Traceback (most recent call last):
    grx.errors.GrxError: a.csv: the file is empty
    """
    try:
        yield
    except OSError as error:
        raise GrxError(f"{one_line(place)}: {error.strerror or error}") from error
    except GrxError as error:
        if f"{one_line(place)}:" in str(error):
            raise
        raise GrxError(f"{one_line(place)}: {error}") from error
