"""The edge labels of IE graphs: their order and their inverses."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Directions:
    """Direction names, clockwise from north."""

    names: tuple[str, ...] = tuple(map(str, range(24)))
