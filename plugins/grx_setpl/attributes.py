"""Drawing attributes that satisfy a derivation's predicates.

Each attribute is first drawn from its stored statistics. Then, as long as a condition fails, the attributes
that it mentions are drawn again, from the simple bounds that the predicates put on them.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from grx.values.labels import Value
from grx.values.predicates import (
    Attribute,
    Comparison,
    Expression,
    Operation,
    Undefined,
    conjuncts,
    evaluate,
    holds,
    text,
    walk,
)
from grx_setpl import statistics
from grx_setpl.derivation import Derived
from grx_setpl.subject import entering_edges, slot

ROUNDS = 200

Key: TypeAlias = tuple[int | None, str]  # a slot, and the name of an attribute there
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


@dataclass(frozen=True)
class _Bounds:
    low: float = -math.inf
    high: float = math.inf
    equal: Value | None = None
    centre: Value | None = None  # `high` is then the greatest distance from it

    def __and__(self, other: "_Bounds") -> "_Bounds":
        equal, centre = (
            b if a is None else a for a, b in ((self.equal, other.equal), (self.centre, other.centre))
        )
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
    return (
        tuple(random.normal(value, spread).tolist())
        if isinstance(value, tuple)
        else random.normal(value, spread)
    )


def pick(items: Sequence[Any], weights: Sequence[float], random: np.random.Generator) -> Any:
    """One of `items`, drawn in proportion to `weights`."""
    if len(items) > 1:
        left = random.random() * sum(weights)
        for item, weight in zip(items, weights, strict=True):
            if (left := left - weight) < 0:
                return item
    return items[-1]


def satisfy(derived: Derived, values: list[dict[str, Value]], random: np.random.Generator) -> str:
    """Change `values`, of the nodes and then the edges, until all predicates hold; or say why not."""
    entering, stored = entering_edges(len(derived.labels), derived.edges), derived.attributes()
    tests = [
        (part, {a: (slot(a, nodes, entering), a.name) for a, _ in walk(part) if isinstance(a, Attribute)})
        for predicate, nodes in derived.predicates
        for part in conjuncts(predicate)
    ]
    users: dict[Key, list[int]] = defaultdict(list)
    for i, (_, keys) in enumerate(tests):
        for key in keys.values():
            users[key].append(i)

    def passes(i: int) -> bool:
        def lookup(attribute: Attribute) -> Value:
            place, name = tests[i][1][attribute]
            if place is None or name not in values[place]:
                raise Undefined
            return values[place][name]

        with suppress(Undefined):
            return holds(tests[i][0], lookup)
        return False

    failing = list(range(len(tests)))
    for _ in range(ROUNDS):
        if not (failing := [i for i in failing if not passes(i)]):
            return ""
        stale = dict.fromkeys(key for i in failing for key in tests[i][1].values())
        affected = sorted({*failing, *(i for key in stale for i in users[key])})
        bounds: dict[Key, _Bounds] = {}
        for i in affected:
            for attribute, found in _bounds(tests[i][0], random):
                bounds[tests[i][1][attribute]] = bounds.get(tests[i][1][attribute], found) & found
        for place, name in stale:
            if place is not None and (place, name) not in bounds and name in stored[place]:
                values[place][name] = from_statistics(stored[place], name, random)
            elif place is not None:
                values[place][name] = bounds.get((place, name), _Bounds()).draw(random)
        culprit, failing = tests[failing[0]][0], affected
    return f"no attributes were found for which {text(culprit)}; give the predicate simple bounds"


def _bounds(condition: Expression, random: np.random.Generator) -> Iterator[tuple[Attribute, _Bounds]]:
    """Bounds on single attributes that help to make `condition` true. Of an `or`, one part is drawn."""
    match condition:
        case Attribute():
            yield condition, _Bounds(equal=True)
        case Operation("not", (Attribute() as attribute,)):
            yield attribute, _Bounds(equal=False)
        case Operation("not", (Comparison((ordering,), operands),)) if ordering[0] in "<>":
            yield from _bounds(Comparison((_MIRRORED[ordering],), operands), random)
        case Operation("or", parts):
            yield from _bounds(parts[random.integers(len(parts))], random)
        case Operation("and", parts):
            yield from (found for part in parts for found in _bounds(part, random))
        case Comparison(symbols, operands):
            for symbol, left, right in zip(symbols, operands, operands[1:], strict=False):
                yield from _compared(left, symbol, _constant(right))
                yield from _compared(right, _MIRRORED[symbol], _constant(left))


def _compared(left: Expression, symbol: str, right: Value | None) -> Iterator[tuple[Attribute, _Bounds]]:
    if right is None or symbol == "!=" or (symbol != "==" and statistics.kind(right) is not float):
        return
    bounds = _Bounds(**{"equal" if symbol == "==" else "high" if "<" in symbol else "low": right})  # type: ignore[arg-type]
    if isinstance(left, Attribute):
        yield left, bounds
    elif isinstance(left, Operation) and left.operator == "distance" and "<" in symbol:
        for attribute, other in left.operands, left.operands[::-1]:
            if isinstance(attribute, Attribute) and statistics.kind(centre := _constant(other)) not in (
                None,
                str,
            ):
                yield attribute, replace(bounds, centre=centre)


def _constant(expression: Expression) -> Value | None:
    def lookup(_: Attribute) -> Value:
        raise Undefined

    with suppress(Undefined):
        return evaluate(expression, lookup)
    return None
