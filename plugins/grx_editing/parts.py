"""What nodes and edges carry, as numbers that a kernel can compare without knowing the other graph.

A part's label, its text attributes and the names of its numbers make one *word*, which is stored as a 64-bit
digest. Its numbers are listed beside the digests of their names.
"""

import math
from collections.abc import Container, Mapping, Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from grx import Distribution, Graph
from grx.values import Floats, Ints, Label, Value
from grx_geometry import inlined

_LARGEST = 1e150  # past this a square overflows, so the number counts as a word
_NO_KEYS, _NO_VALUES = np.empty(0, np.int64), np.empty(0)

Numbers = list[tuple[int, float]]


class Parts(NamedTuple):
    """The nodes, then the edges, and in an IE graph the edges again as seen from their other ends."""

    size: int
    directed: bool
    edges: Ints
    words: Ints
    starts: Ints  # part p has the numbers from starts[p] to before starts[p + 1]; empty if no part has any
    keys: Ints  # ascending within a part; the components of a vector share one
    values: Floats


def parts_of(graph: Graph, traits: bool, ignored: Container[str], inverses: bool) -> Parts:
    """Without `traits`, all parts are alike. The `ignored` attributes are left out."""
    labels, attributes = graph.labels + graph.edge_labels, graph.attributes + graph.edge_attributes
    if inverses and graph.directions is not None:
        labels += tuple(graph.directions.inverse(label) for label in graph.edge_labels if label is not None)
        attributes += graph.edge_attributes
    head = len(graph), graph.directed, np.array(graph.edges, np.int64, order="C")
    if not traits or not any(attributes):
        codes = np.fromiter(
            map(_plain_word, labels if traits else [None] * len(labels)), np.int64, len(labels)
        )
        return Parts(*head, codes, _NO_KEYS, _NO_KEYS, _NO_VALUES)
    words, numbers = zip(
        *(_split(*part, ignored) for part in zip(labels, attributes, strict=True)), strict=True
    )
    return Parts(
        *head,
        np.array(words, np.int64),
        np.array([0, *accumulate(map(len, numbers))], np.int64),
        np.array([key for own in numbers for key, _ in own], np.int64),
        np.array([value for own in numbers for _, value in own], np.float64),
    )


def _split(
    label: Label | None, attributes: Mapping[str, Value], ignored: Container[str]
) -> tuple[int, Numbers]:
    texts: list[tuple[str, str | int]] = []
    numbers: Numbers = []
    for name in sorted(name for name in attributes if name not in ignored):
        value = attributes[name]
        vector: Sequence[float] = (
            value if isinstance(value, tuple) else () if isinstance(value, str) else [value]
        )
        if isinstance(value, str | bool) or not all(abs(number) < _LARGEST for number in vector):
            texts.append((name, repr(value)))
        else:
            texts.append((name, len(vector)))
            key = _digest((name, len(vector)))
            numbers += [(key, number) for number in vector]
    numbers.sort(key=lambda pair: pair[0])
    return _digest((_plain_word(label), *texts)) if texts else _plain_word(label), numbers


@lru_cache(2**14)
def _plain_word(label: Label | None) -> int:
    return _digest(tuple(sorted(label.items())) if isinstance(label, Distribution) else label)


@lru_cache(2**14)
def _digest(value: object) -> int:
    """The same in every process, which `hash` is not."""
    return int.from_bytes(blake2b(ascii(value).encode(), digest_size=8).digest(), signed=True)


@inlined
def difference(a: Parts, x: int, b: Parts, y: int, change: float) -> float:
    """The cost of turning part x into part y: `change` if the words differ, plus each number's distance."""
    cost = 0.0 if a.words[x] == b.words[y] else change
    if len(a.keys) and len(b.keys):
        s, t, squares = a.starts[x], b.starts[y], 0.0
        while s < a.starts[x + 1] and t < b.starts[y + 1]:
            key, other = a.keys[s], b.keys[t]
            if key == other:
                squares += (a.values[s] - b.values[t]) ** 2
                if s + 1 == a.starts[x + 1] or a.keys[s + 1] != key:
                    cost, squares = cost + math.sqrt(squares), 0.0
            s, t = s + (key <= other), t + (other <= key)
    return cost
