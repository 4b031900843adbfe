"""A deeper lookahead for the first node.

An inferred grammar has a start production for each structure, and those that differ only deep down conflict
at every k. As they leave no further choice, each is derived once, and the input's edges are looked up among
them.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable

from grx import limits
from grx_setpl.derivation import replay
from grx_setpl.lookahead import members
from grx_setpl.subject import Subject
from grx_setpl.tables import Tables


def possible(tables: Tables, subject: Subject) -> int:
    """The productions of the first node, but for those that derive another structure than the input's."""
    known, edges = _sorted_structures(tables, subject.size), _structure(subject.edges)
    same = known[bisect_left(known, (edges, -1)) : bisect_left(known, (edges, math.inf))]
    return sum(1 << production for _, production in same) | ~tables.all_forced


def nearest(tables: Tables, subject: Subject) -> int:
    """A few productions whose structures have about the input's size, and its longest beginning."""
    edges, mask = _structure(subject.edges), 0
    for size in subject.size - 1, subject.size, subject.size + 1:
        known = _sorted_structures(tables, size)
        place = bisect_left(known, (edges, -1))
        mask |= sum(1 << production for _, production in known[max(place - 1, 0) : place + 1])
    return mask


def _structure(edges: Iterable[tuple[int, int]]) -> list[int]:
    """The edges in the order in which a parser meets them."""
    return sorted(high * limits.NODES + low for low, high in edges)


def _sorted_structures(tables: Tables, size: int) -> list[tuple[list[int], int]]:
    if size not in tables.structures:
        rewrites = tables.axiom.children[0].rewrites
        tables.structures[size] = sorted(
            (_structure(replay(tables, (None, 0, rewrites[i], 1)).edges), i)
            for i in members(tables.forced.get(size, 0))
        )
    return tables.structures[size]
