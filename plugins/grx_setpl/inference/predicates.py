"""Predicates from attribute statistics: every example passes, as does all within a tolerance."""

import math
from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

from grx.values import PRESENCE, SPREAD, Attributes, Value
from grx.values.predicates import Attribute, Comparison, Constant, Expression, InEdge, Operation, joined
from grx_setpl import statistics

_DIGITS = 3  # significant digits of the numbers in an inferred grammar


def conditions(
    attributes: Attributes, of: int | tuple[int, int] | InEdge, tolerance: float
) -> Iterator[Expression]:
    """One condition for each attribute of a node or an edge."""
    for name in statistics.measured(attributes):
        attribute, value = Attribute(name, of), attributes[name]
        if isinstance(value, str | bool):
            seen = statistics.shares(attributes, name)
            yield joined("or", [Comparison(("==",), (attribute, Constant(text))) for text in seen])
        elif isinstance(value, tuple):
            yield _ball(attribute, value, statistics.radius(attributes, name), tolerance)
        else:
            yield _interval(attribute, value, *statistics.bounds(attributes, name), tolerance)


def _interval(attribute: Attribute, mean: float, low: float, high: float, tolerance: float) -> Expression:
    margin = tolerance * max(high - low, abs(mean))
    if isinstance(low, int) and isinstance(high, int):
        low, high = low - int(margin), high + int(margin)
    elif margin:
        low = _rounded(low - margin, margin, ROUND_FLOOR)
        high = _rounded(high + margin, margin, ROUND_CEILING)
    if low == high:
        return Comparison(("==",), (attribute, Constant(low)))
    return Comparison(("<=", "<="), (Constant(low), attribute, Constant(high)))


def _ball(attribute: Attribute, mean: tuple[float, ...], radius: float, tolerance: float) -> Expression:
    margin = tolerance * max(2 * radius, math.hypot(*mean))
    centre = tuple(_rounded(part, margin) for part in mean) if margin else mean
    reach = (radius + math.dist(mean, centre)) * (1 + 1e-12) + margin  # with room for rounding errors
    distance = Operation("distance", (attribute, Constant(centre)))
    return Comparison(("<=",), (distance, Constant(_rounded(reach, reach, ROUND_CEILING))))


def _rounded(value: float, scale: float, rounding: str | None = None) -> float:
    """`value` in few digits, yet with an error that is small beside `scale`."""
    extra = math.log10(abs(value)) - math.log10(scale) if 0 < scale < abs(value) else 0
    return float(Context(_DIGITS + int(extra), rounding).create_decimal(repr(value)))


def stored(attributes: Attributes) -> dict[str, Value]:
    """The statistics that a production keeps for sampling: means, spreads and shares."""
    kept: dict[str, Value] = {}
    for name in statistics.measured(attributes):
        if name in (PRESENCE, SPREAD):  # in a grammar, these would mean something else
            continue
        kept[name] = value = attributes[name]
        if isinstance(value, str | bool):
            shares = statistics.shares(attributes, name)
            kept |= {f"{name}={text}": _rounded(share, share) for text, share in shares.items() if share < 1}
        elif spread := statistics.spread(attributes, name):
            if isinstance(value, tuple):
                kept[name] = tuple(_rounded(part, spread) for part in value)
            else:
                kept[name] = _rounded(value, spread)
            kept[f"{name}.spread"] = _rounded(spread, spread)
    return kept
