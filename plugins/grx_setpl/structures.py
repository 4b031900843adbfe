"""A deeper lookahead for the first node.

An inferred grammar has a start production for each structure, and those that differ only deep down conflict
at every k. As they leave no further choice, each is derived once, and the input's edges are looked up among
them.
"""

from bisect import bisect_left
from collections.abc import Iterable

from grx import limits
from grx_setpl.derivation import replay
from grx_setpl.lookahead import members
from grx_setpl.tables import Tables


def structure(edges: Iterable[tuple[int, int]]) -> list[int]:
    """The edges in the order in which a parser meets them."""
    return sorted(high * limits.NODES + low for low, high in edges)


def narrowed(tables: Tables, viable: int, size: int, edges: list[int]) -> tuple[int, bool]:
    """As `Lookahead.choose`, for the start productions in `viable`, given the input's `structure`."""
    known = _sorted_structures(tables, size)
    place, same = bisect_left(known, (edges, -1)), 0
    while place < len(known) and known[place][0] == edges:
        same |= 1 << known[place][1]
        place += 1
    if fitting := viable & (same | ~tables.all_forced):
        return fitting, True
    for near in size - 1, size, size + 1:  # neighbours in sorted order share the longest beginning
        known = _sorted_structures(tables, near)
        place = bisect_left(known, (edges, -1))
        same |= sum(1 << production for _, production in known[max(place - 1, 0) : place + 1])
    return same & viable or viable, False


def _sorted_structures(tables: Tables, size: int) -> list[tuple[list[int], int]]:
    if size not in tables.structures:
        rewrites = tables.axiom.children[0].rewrites
        tables.structures[size] = sorted(
            (structure(replay(tables, (None, 0, rewrites[i], 1)).edges), i)
            for i in members(tables.forced.get(size, 0))
        )
    return tables.structures[size]
