"""Keeping the best k of a stream, in two arrays that are ordered by cost. Of equals, the earlier leads."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from grx.values import Floats, Ints
from grx_geometry.jit import inlined, kernel


@inlined
def make_room(items: NDArray[Any], costs: Floats, count: int, cost: float) -> int:
    """Enter `cost` among the first `count` of `costs`, and return its rank, at which to write its item.

    Worse `items` move down, and the last is dropped if the arrays are full. They may hold records.

    >>> make_room(items := np.array([7, 8, 0]), np.array([1.0, 3.0, 0.0]), 2, 2.0), items[2]
    (1, 8)
    """
    rank = min(count, len(costs) - 1)
    while rank and costs[rank - 1] > cost:
        items[rank], costs[rank] = items[rank - 1], costs[rank - 1]
        rank -= 1
    costs[rank] = cost
    return rank


@inlined
def rank_in(items: Ints, costs: Floats, item: int, cost: float) -> None:
    """Put `item` and its `cost` in their place in the full arrays `items` and `costs`, and drop the last.

    >>> rank_in(items := np.array([7, 8]), np.array([1.0, np.inf]), 9, 0.5); items
    array([9, 7])
    """
    items[make_room(items, costs, len(costs), cost)] = item


@kernel
def least(values: Floats, count: int, margin: float) -> Ints:
    """The places of the `count` least `values`, in order, but for those over `margin` above the very least.

    >>> least(np.array([5.0, 1.0, 9.0, 2.0]), 3, 2.0)
    array([1, 3])
    """
    places, costs, held = np.empty(count, np.int64), np.empty(count), 0
    for place in range(len(values) if count else 0):
        if held < count or values[place] < costs[-1]:
            places[make_room(places, costs, held, values[place])] = place
            held = min(held + 1, count)
    while held and costs[held - 1] > costs[0] + margin:
        held -= 1
    return places[:held]
