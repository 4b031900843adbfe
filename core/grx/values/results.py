"""What every result offers, so that the command line, notebooks and scripts all show the same."""

from abc import ABC, abstractmethod
from typing import Any

from grx.values.picture import Picture, as_svg


class Result(ABC):
    """An answer. It has words (`str`), plain data and a picture, which notebooks show.

    >>> triangle = grx.Graph([(0, 0), (1, 0), (0, 3)])
    >>> grx.match(triangle, triangle).as_dict()["mapping"]
    [0, 1, 2]
    """

    @abstractmethod
    def as_dict(self) -> dict[str, Any]:
        """The answer in the types of strict JSON, as `--json` prints it."""

    @abstractmethod
    def picture(self) -> Picture:
        """The answer as a picture, for `grx.write`."""

    def _repr_svg_(self) -> str | None:
        return as_svg(self.picture())
