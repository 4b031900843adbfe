"""Drawing attributes that satisfy a derivation's predicates.

Each attribute is first drawn from its stored statistics. Then, as long as a condition fails, the attributes
that it mentions are drawn again, from the simple bounds that the predicates put on them.
"""

import math
import operator
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from typing import TypeAlias, TypeVar

import numpy as np

from grx.values import Value
from grx.values.predicates import (
    Attribute,
    Comparison,
    Expression,
    Lookup,
    Operation,
    Undefined,
    conjuncts,
    evaluate,
    holds,
    text,
    walk,
)
from grx_setpl import statistics
from grx_setpl.derivation import DerivedGraph, entering_edges, owner_index

ROUNDS = 200  # of redrawing, before giving up

T = TypeVar("T")
Key: TypeAlias = tuple[int | None, str]  # the index of a node or an edge, and the name of an attribute
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


@dataclass(frozen=True)
class _Bounds:
    low: float = -math.inf
    high: float = math.inf
    equal: Value | None = None
    centre: Value | None = None  # `high` is then the greatest distance from it

    def __and__(self, other: "_Bounds") -> "_Bounds":
        equal = other.equal if self.equal is None else self.equal
        centre = other.centre if self.centre is None else self.centre
        return _Bounds(max(self.low, other.low), min(self.high, other.high), equal, centre)

    def draw(self, random: np.random.Generator) -> Value:
        low, high = self.low, self.high
        if self.equal is not None:
            return self.equal
        if self.centre is not None:
            step = random.normal(size=np.shape(self.centre))
            point = (np.asarray(self.centre) + step / np.linalg.norm(step) * random.random() * high).tolist()
            return tuple(point) if isinstance(point, list) else float(point)
        if math.isinf(low) and math.isinf(high):
            return random.random()
        if math.isinf(low) or math.isinf(high):
            edge, sign = (low, 1) if math.isinf(high) else (high, -1)
            return edge + sign * random.exponential(max(abs(edge), 1) / 2)
        return low + (high - low) * random.random()


def from_statistics(stored: statistics.Statistics, name: str, random: np.random.Generator) -> Value:
    value: Value = stored[name]
    if isinstance(value, str | bool):
        shares = statistics.shares(stored, name)
        return pick(list(shares), list(shares.values()), random)  # type: ignore[no-any-return]
    if not (spread := statistics.spread(stored, name)):
        return value
    if isinstance(value, tuple):
        return tuple(random.normal(value, spread).tolist())
    return random.normal(value, spread)


def pick(items: Sequence[T], weights: Sequence[float], random: np.random.Generator) -> T:
    """One of `items`, drawn in proportion to `weights`."""
    if len(items) > 1:
        left = random.random() * sum(weights)
        for item, weight in zip(items, weights, strict=True):
            if (left := left - weight) < 0:
                return item
    return items[-1]


@dataclass(frozen=True, eq=False)
class _Constraint:
    """One condition of a predicate, at one place in a graph."""

    condition: Expression
    keys: dict[Attribute, Key]
    values: list[dict[str, Value]]

    def lookup(self, attribute: Attribute) -> Value:
        place, name = self.keys[attribute]
        if place is None or name not in self.values[place]:
            raise Undefined
        return self.values[place][name]

    def passes(self) -> bool:
        with suppress(Undefined):
            return holds(self.condition, self.lookup)
        return False

    def bounds(self, key: Key, random: np.random.Generator) -> list[_Bounds]:
        """Those on `key`, given the attributes that have values."""
        return [found for a, found in _bounds(self.condition, self.lookup, random) if self.keys[a] == key]


def satisfy(derived: DerivedGraph, values: list[dict[str, Value]], random: np.random.Generator) -> str:
    """Change `values`, of the nodes and then the edges, until all predicates hold; or say why not."""
    entering, stored = entering_edges(len(derived.labels), derived.edges), derived.attributes()
    tests = [
        _Constraint(
            part,
            {a: (owner_index(a, nodes, entering), a.name) for a, _ in walk(part) if isinstance(a, Attribute)},
            values,
        )
        for predicate, nodes in derived.predicates
        for part in conjuncts(predicate)
    ]
    users: dict[Key, list[_Constraint]] = defaultdict(list)
    for test in tests:
        for key in test.keys.values():
            users[key].append(test)
    for _ in range(ROUNDS):
        if not (failing := [test for test in tests if not test.passes()]):
            return ""
        keys = dict.fromkeys(key for test in failing for key in test.keys.values())
        stale = [(place, name) for place, name in keys if place is not None]
        for place, name in stale:
            values[place].pop(name, None)
        for place, name in map(stale.__getitem__, random.permutation(len(stale))):
            found = [bounds for test in users[place, name] for bounds in test.bounds((place, name), random)]
            if found or name not in stored[place]:
                values[place][name] = reduce(operator.and_, found, _Bounds()).draw(random)
            else:
                values[place][name] = from_statistics(stored[place], name, random)
        tests = list(dict.fromkeys([*failing, *(test for key in stale for test in users[key])]))
    return f"no attributes were found for which {text(failing[0].condition)}; give it simple bounds"


def _bounds(
    condition: Expression, lookup: Lookup, random: np.random.Generator
) -> Iterator[tuple[Attribute, _Bounds]]:
    """Bounds on single attributes that help to make `condition` true. Of an `or`, one part is drawn."""
    match condition:
        case Attribute():
            yield condition, _Bounds(equal=True)
        case Operation("not", (Attribute() as attribute,)):
            yield attribute, _Bounds(equal=False)
        case Operation("not", (Comparison((ordering,), operands),)) if ordering[0] in "<>":
            yield from _bounds(Comparison((_MIRRORED[ordering],), operands), lookup, random)
        case Operation("or", parts):
            yield from _bounds(parts[random.integers(len(parts))], lookup, random)
        case Operation("and", parts):
            yield from (found for part in parts for found in _bounds(part, lookup, random))
        case Comparison(symbols, operands):
            for symbol, left, right in zip(symbols, operands, operands[1:], strict=False):
                yield from _compared(left, symbol, right, lookup)
                yield from _compared(right, _MIRRORED[symbol], left, lookup)


def _compared(
    left: Expression, symbol: str, other: Expression, lookup: Lookup
) -> Iterator[tuple[Attribute, _Bounds]]:
    right = _known(other, lookup)
    if right is None or symbol == "!=" or (symbol != "==" and statistics.kind(right) is not float):
        return
    bounds = _Bounds(**{"equal" if symbol == "==" else "high" if "<" in symbol else "low": right})  # type: ignore[arg-type]
    if isinstance(left, Attribute):
        yield left, bounds
    elif isinstance(left, Operation) and left.operator == "distance" and "<" in symbol:
        for attribute, middle in left.operands, left.operands[::-1]:
            centre = _known(middle, lookup)
            if isinstance(attribute, Attribute) and statistics.kind(centre) not in (None, str):
                yield attribute, replace(bounds, centre=centre)


def _known(expression: Expression, lookup: Lookup) -> Value | None:
    with suppress(Undefined):
        return evaluate(expression, lookup)
    return None
