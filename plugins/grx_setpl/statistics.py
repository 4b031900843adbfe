"""Label frequencies and attribute statistics.

Statistics are attributes themselves. Beside the mean `height` stand `height.spread`, `height.min` and
`height.max`; a vector has `.spread` and `.radius`; beside the commonest text `kind` stand the shares
`kind=end`. A value that never varied stands alone, so examples and random graphs are pooled by the same code.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from grx import Distribution
from grx.values import NO_ATTRIBUTES, Attributes, FrozenMap, Label, Value

Statistics: TypeAlias = Mapping[str, Any]

_SUFFIXES = ("spread", "min", "max", "radius")
_HUGE = 1e150  # past this, squares overflow


def pooled_label(labels: Sequence[Label], weights: Sequence[float]) -> Label:
    if labels.count(labels[0]) == len(labels):
        return labels[0]
    outcomes = (label if isinstance(label, Distribution) else {str(label): 1.0} for label in labels)
    return Distribution(_mixture(outcomes, weights))


def _mixture(parts: Iterable[Mapping[Any, float]], weights: Sequence[float]) -> dict[Any, float]:
    """The outcomes from the likeliest, with the same probabilities for any order of the parts."""
    terms = defaultdict(list)
    for part, weight in zip(parts, weights, strict=True):
        for outcome, chance in part.items():
            terms[outcome].append(weight * chance)
    masses = {outcome: math.fsum(parts) for outcome, parts in terms.items()}
    total = math.fsum(masses.values())
    ranked = sorted(masses, key=lambda outcome: (-masses[outcome], outcome))
    return {o: float(f"{masses[o] / total:.15g}") for o in ranked}  # 0.21, not 0.21000000000000002


def measured(attributes: Statistics) -> list[str]:
    """The names that are not statistics of another."""
    return [
        name
        for name in attributes
        if ("." not in name and "=" not in name) or _owner(name, attributes) is None
    ]


def _owner(name: str, attributes: Statistics) -> str | None:
    stem, _, suffix = name.rpartition(".")
    if suffix in _SUFFIXES and kind(attributes.get(stem)) not in (None, str, bool):
        return stem
    stems = (name[:i] for i, sign in enumerate(name) if sign == "=")
    return next((stem for stem in stems if kind(attributes.get(stem)) in (str, bool)), None)


def kind(value: object) -> object:
    """What must agree for values to be pooled: str, bool, float or a vector's length. None never pools."""
    if isinstance(value, str | bool):
        return bool if isinstance(value, bool) else str
    if isinstance(value, tuple):
        return len(value) if value and all(abs(part) < _HUGE for part in value) else None
    return float if isinstance(value, int | float) and abs(value) < _HUGE else None


def spread(attributes: Statistics, name: str) -> float:
    """The standard deviation of a number, or of each coordinate of a vector."""
    return abs(_number(attributes, f"{name}.spread", 0.0))


def bounds(attributes: Statistics, name: str) -> tuple[float, float]:
    mean = attributes[name]
    low, high = _number(attributes, f"{name}.min", mean), _number(attributes, f"{name}.max", mean)
    return min(low, mean), max(high, mean)


def radius(attributes: Statistics, name: str) -> float:
    """How far from their mean the vectors lie, at most."""
    return abs(_number(attributes, f"{name}.radius", 0.0))


def shares(attributes: Statistics, name: str) -> dict[Any, float]:
    """The frequency of each text, or of true and false."""
    commonest, prefix = attributes[name], f"{name}="
    texts = (key.removeprefix(prefix) for key in attributes if key.startswith(prefix))
    found = {
        t == "True" if isinstance(commonest, bool) else t: _number(attributes, prefix + t, 0) for t in texts
    }
    if found.get(commonest, 0) <= 0:
        return {commonest: 1.0}
    return {value: share for value, share in found.items() if share > 0}


def _number(attributes: Statistics, key: str, default: float) -> float:
    return attributes[key] if kind(attributes.get(key)) is float else default


def pooled_attributes(parts: Sequence[Attributes], weights: Sequence[float]) -> Attributes:
    """The statistics of each attribute that every part has, as the same kind of value."""
    pooled: dict[str, Value] = {}
    for name in sorted(measured(parts[0])):
        kinds = {kind(part.get(name)) for part in parts}
        if len(kinds) == 1 and None not in kinds:
            pool = _texts if kinds <= {str, bool} else _numbers if float in kinds else _vectors
            pooled |= pool(name, parts, weights)
    return FrozenMap(pooled) if pooled else NO_ATTRIBUTES


def _texts(name: str, parts: Sequence[Statistics], weights: Sequence[float]) -> dict[str, Value]:
    found = _mixture((shares(part, name) for part in parts), weights)
    listed = {f"{name}={value}": share for value, share in found.items() if len(found) > 1}
    return {name: next(iter(found)), **listed}


def _numbers(name: str, parts: Sequence[Statistics], weights: Sequence[float]) -> dict[str, Value]:
    lows, highs = zip(*(bounds(part, name) for part in parts), strict=True)
    low, high = min(lows), max(highs)
    centre = min(max(mean([part[name] for part in parts], weights), low), high)
    variance = mean([(part[name] - centre) ** 2 + spread(part, name) ** 2 for part in parts], weights)
    if low == high and not variance:
        return {name: low}
    return {name: centre, f"{name}.spread": variance**0.5, f"{name}.min": low, f"{name}.max": high}


def _vectors(name: str, parts: Sequence[Statistics], weights: Sequence[float]) -> dict[str, Value]:
    centre = tuple(mean(column, weights) for column in zip(*(part[name] for part in parts), strict=True))
    offsets = [(math.dist(part[name], centre), part) for part in parts]
    variance = mean([d**2 / len(centre) + spread(part, name) ** 2 for d, part in offsets], weights)
    furthest = max(d + radius(part, name) for d, part in offsets)
    if not furthest and not variance:
        return {name: centre}
    return {name: centre, f"{name}.spread": variance**0.5, f"{name}.radius": furthest}


def mean(values: Sequence[float], weights: Sequence[float]) -> float:
    if values.count(values[0]) == len(values):
        return values[0]
    total = math.fsum(weights)
    return math.fsum(value * (weight / total) for value, weight in zip(values, weights, strict=True))
