"""The edge labels of IE graphs: their order and their inverses."""

import numbers
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from grx import limits
from grx.errors import GrxError
from grx.values.labels import Distribution, Label
from grx.values.problems import Problem, require_none

HERE = "here"  # the label of an edge of no length, and of a loop
LINK = "link"
"""The label of an edge that only joins two components of an IE graph."""
RESERVED = (HERE, LINK)  # each is its own inverse, and they sort last


@dataclass(frozen=True, init=False)
class Directions:
    """The edge labels of IE graphs: directions, clockwise and the first centred on north, then `others`.

    `names` lists the directions, or counts them to number them from "0". Each of `others` is a label with its
    inverse, as in ("inside", "around"), or one label that is its own inverse.

    >>> grx.Directions("n e s w").inverse("e"), grx.Directions(8).inverse("1")
    ('w', '5')
    """

    names: tuple[str, ...]
    others: tuple[tuple[str, str], ...]

    def __init__(
        self, names: int | str | Iterable[str] = 24, others: Iterable[str | Sequence[str]] = ()
    ) -> None:
        if isinstance(names, str):
            names = int(names) if names.isdecimal() and len(names) < 10 else names.replace(",", " ").split()
        if isinstance(names, numbers.Integral) and int(names) >= 0:
            limits.require_within(int(names), limits.DIRECTIONS, "directions")
            names = map(str, range(int(names)))
        if not isinstance(names, Iterable):
            raise GrxError(f"expected the number of directions or their names, not {names!r}")
        pairs = [(other, other) if isinstance(other, str) else tuple(map(str, other)) for other in others]
        if any(len(pair) != 2 for pair in pairs):
            raise GrxError("each of the other edge labels is one name, or a name with its inverse")
        vars(self).update(names=tuple(map(str, names)), others=tuple(pairs))
        require_none(direction_problems(self.names, self.others))

    @cached_property
    def inverses(self) -> dict[str, str]:
        """The inverse of every label, with the keys in label order."""
        half = len(self.names) // 2
        inverses = dict(zip(self.names, self.names[half:] + self.names[:half], strict=True))
        for label, inverse in self.others:
            inverses |= {label: inverse, inverse: label}
        return inverses | {label: label for label in RESERVED}

    @cached_property
    def order(self) -> dict[str, int]:
        """The place of every label in label order."""
        return {label: place for place, label in enumerate(self.inverses)}

    @property
    def numbered(self) -> bool:
        """Whether the directions are called "0", "1" and so on."""
        return self.names == tuple(map(str, range(len(self.names))))

    def inverse(self, label: Label) -> str | Distribution:
        """The `label` of an edge as it is seen from the other end."""
        if isinstance(label, Distribution):
            return Distribution({self.inverses[outcome]: chance for outcome, chance in label.items()})
        return self.inverses[str(label)]

    def __str__(self) -> str:
        return f"the {len(self.names)} numbered directions" if self.numbered else " ".join(self.names)


def direction_problems(names: Sequence[str], others: Sequence[tuple[str, str]] = ()) -> Iterator[Problem]:
    """The errors of `Directions` with these `names` and `others`, at ("names",), ("names", i), ("others", i).

    >>> [problem.code for problem in direction_problems(["n", "e", "s"])]
    ['odd-directions']
    """
    if len(names) % 2:
        message = f"{len(names)} directions leave some without an opposite"
        yield Problem("odd-directions", message, ("names",), "give an even number of directions")
    seen: set[str] = set()
    declared = [("names", i, (name,)) for i, name in enumerate(names)]
    for group, i, labels in [*declared, *(("others", i, pair) for i, pair in enumerate(others))]:
        for label in dict.fromkeys(labels):
            if label in seen or label in RESERVED:
                fault = "is declared twice" if label in seen else "is reserved"
                yield Problem("repeated-label", f"the edge label {label!r} {fault}", (group, i), "rename it")
            seen.add(label)


def edge_label_problem(label: Label | None, known: Collection[str], *part: str | int) -> Problem | None:
    """What is wrong with an edge's `label`, given the `known` ones, as a problem at `part`; or None.

    >>> edge_label_problem("up", ["n", "s"], "edges", 0).message
    "unknown direction or edge label 'up'"
    """
    if label is None:
        return Problem("unlabelled-edge", "an edge has no label", part, "label it, as in 1 -s-> 2")
    for outcome in label if isinstance(label, Distribution) else (label,):
        if outcome not in known:
            names = list(known)
            listed = " ".join(names if len(names) < 30 else [*names[:4], "...", *names[-6:]])
            message = f"unknown direction or edge label {str(outcome)!r}"
            return Problem("unknown-direction", message, part, f"the edge labels are {listed}")
    return None


DEFAULT_DIRECTIONS = Directions()
