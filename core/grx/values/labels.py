"""What nodes and edges carry: labels, random labels and attributes."""

import math
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn, TypeAlias, TypeVar

import numpy as np

from grx.errors import GrxError

V = TypeVar("V")


class FrozenMap(dict[str, V]):
    """A dict that cannot be changed, and so can be hashed.

    >>> len({FrozenMap(width=2), FrozenMap(width=2)})
    1
    """

    __slots__ = ()

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError(f"{type(self).__name__} is immutable")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)


class Distribution(FrozenMap[float]):
    """A random label: a read-only dict of the `probabilities` of its outcomes, which sum to 1.

    >>> grx.Distribution({"a": 0.75, "b": 0.25})["a"]
    0.75
    """

    __slots__ = ()

    def __init__(self, probabilities: Mapping[str, float]) -> None:
        for outcome, probability in probabilities.items():
            if not (
                isinstance(outcome, str) and isinstance(probability, numbers.Real) and 0 < probability <= 1
            ):
                raise GrxError(
                    f"{outcome!r}({probability}): expected a label with a probability above 0, up to 1"
                )
        super().__init__({str(outcome): float(chance) for outcome, chance in probabilities.items()})
        if abs((total := math.fsum(self.values())) - 1) > 1e-9:
            raise GrxError(f"the probabilities of {', '.join(self)} sum to {total:g}, not 1")


@dataclass(frozen=True, slots=True)
class Nonterminal:
    """The label, with its `name`, of a node that a production rewrites.

    >>> print(grx.Nonterminal("Stem"))
    <Stem>
    """

    name: str

    def __str__(self) -> str:
        return f"<{self.name}>"


Label: TypeAlias = str | Distribution | Nonterminal
"""What a node or an edge is labelled with."""
Value: TypeAlias = bool | int | float | str | tuple[float, ...]
"""The value of an attribute."""
Attributes: TypeAlias = FrozenMap[Value]
"""Values by name, read-only."""
NO_ATTRIBUTES: Attributes = FrozenMap()
"""The attributes of whatever has none."""

_SCALARS: tuple[Any, ...] = (float, bool, int, str)


def as_label(given: object) -> Label | None:
    """The stored form of the label `given`: a certain outcome is text, and a random one a `Distribution`.

    >>> as_label(7), as_label({"a": 1.0})
    ('7', 'a')
    """
    if given is None or type(given) is str or isinstance(given, Nonterminal):
        return given
    if isinstance(given, str | numbers.Integral):
        return str(given)
    if isinstance(given, Mapping):
        distribution = given if isinstance(given, Distribution) else Distribution(given)
        return distribution if len(distribution) > 1 else next(iter(distribution))
    raise GrxError(f"a label is text or a mapping from text to probability, not {given!r}")


def as_attributes(given: object) -> Attributes:
    """The stored form of the mapping `given`, or of None: read-only, with vectors as tuples of floats.

    >>> as_attributes({"size": np.int64(2), "at": [1, 2]})
    {'size': 2, 'at': (1.0, 2.0)}
    """
    if given is None or given is NO_ATTRIBUTES:
        return NO_ATTRIBUTES
    if not isinstance(given, dict) and not isinstance(given, Mapping):  # the first test is the quicker
        raise GrxError(f"attributes are a mapping from name to value, not {given!r}")
    values = {str(name): v if type(v) in _SCALARS else as_value(name, v) for name, v in given.items()}
    return FrozenMap(values) if values else NO_ATTRIBUTES


def as_value(name: str, given: object) -> Value:
    if isinstance(given, np.generic | np.ndarray):
        given = given.tolist()
    if type(given) is tuple and set(map(type, given)) <= {float}:
        return given
    for scalar in _SCALARS:
        if isinstance(given, scalar):
            value: Value = scalar(given)  # a subclass might be written in a way of its own
            return value
    if isinstance(given, Iterable) and not isinstance(given, Mapping):
        vector = tuple(given)
        if all(issubclass(kind, numbers.Real) for kind in set(map(type, vector))):
            return tuple(map(float, vector))
    raise GrxError(f"attribute {name!r} must be a number, text or a vector of numbers, not {given!r}")
