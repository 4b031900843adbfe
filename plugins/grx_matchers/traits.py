"""Node labels and attributes as evidence, where both graphs have them.

Each trait is a few columns of numbers. Two nodes that agree on it gain the log of how rare such agreement is,
and two that differ lose a bounded amount, so that no trait can overrule the geometry by itself.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from grx import Graph
from grx.values import Floats, Ints, standardised
from grx_geometry import inlined

_DISAGREEMENT = -2.5  # log-odds
_TOLERANCE = 0.3  # the expected difference between partners, as a share of a number's spread
_APART = 10.0  # the distance between the codes of two texts

Columns: TypeAlias = dict[tuple[str | None, int], dict[int, Hashable]]  # (name, width) -> node -> value


class Traits(NamedTuple):
    a: Floats  # (n, columns); NaN where a node lacks the trait
    b: Floats
    rarity: Floats  # (m, traits): the gain when a node agrees with this one of b
    ends: Ints  # where each trait's columns end


def columns(graph: Graph) -> Columns:
    """The labels (under the name None) and attributes of a graph. Text has the width 0."""
    found: Columns = defaultdict(dict)
    if any(graph.labels):
        found[None, 0] = {node: label for node, label in enumerate(graph.labels) if label is not None}
    for node, attributes in enumerate(graph.attributes if any(graph.attributes) else ()):
        for name, value in attributes.items():
            width = len(value) if isinstance(value, tuple) else int(not isinstance(value, str | bool))
            if not isinstance(value, int) or abs(value) < 1e300:
                found[name, width][node] = value
    return dict(found)


def shared_traits(a: Columns, size_a: int, b: Columns, size_b: int) -> Traits:
    traits = list(_encoded(a, size_a, b, size_b))
    if not traits:
        return _NO_TRAITS
    tables, rarities = zip(*traits, strict=True)
    table = np.hstack(tables)
    ends = np.cumsum([part.shape[1] for part in tables], dtype=np.int64)
    return Traits(table[:size_a], table[size_a:], np.column_stack(rarities)[size_a:], ends)


def _encoded(a: Columns, size_a: int, b: Columns, size_b: int) -> Iterator[tuple[Floats, Floats]]:
    """For each shared trait that varies, its columns and its rarity, over the nodes of a and then of b."""
    for key in sorted(a.keys() & b.keys(), key=str):
        values = a[key] | {size_a + node: value for node, value in b[key].items()}
        table, rarity = np.full((size_a + size_b, key[1] or 1), np.nan), np.zeros(size_a + size_b)
        if key[1]:
            numbers = np.array(list(values.values()), np.float64).reshape(len(values), -1)
            finite = np.isfinite(numbers).all(axis=1)
            unit, _, spread = standardised(numbers[finite])
            table[np.array(list(values))[finite]], rarity[:] = unit / _TOLERANCE, -math.log(_TOLERANCE)
            if spread:
                yield table, rarity
        elif len(counts := Counter(values.values())) > 1 and set(a[key].values()) & set(b[key].values()):
            codes = {value: code * _APART for code, value in enumerate(counts)}
            table[list(values), 0] = [codes[value] for value in values.values()]
            rarity[list(values)] = np.log([len(values) / counts[value] for value in values.values()])
            yield table, rarity


@inlined
def trait_evidence(traits: Traits, u: int, v: int) -> float:
    """The log-odds that the traits add to u being v. Traits tend to repeat one another, so k count as √k."""
    total, start = 0.0, 0
    for trait, end in enumerate(traits.ends):
        gap = 0.0
        for column in range(start, end):
            gap += (traits.a[u, column] - traits.b[v, column]) ** 2
        if not math.isnan(gap):
            total += max(traits.rarity[v, trait] - gap / 2, _DISAGREEMENT)
        start = end
    return total / math.sqrt(len(traits.ends)) if start else 0.0


_NO_TRAITS = Traits(np.empty((0, 0)), np.empty((0, 0)), np.empty((0, 0)), np.empty(0, np.int64))
