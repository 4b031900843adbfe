"""A first look at two graphs, in linear time: how many labels and neighbourhoods they have in common."""

import numpy as np

from grx.values import Ints
from grx_editing.colours import first_colours, refine
from grx_editing.parts import Parts
from grx_editing.problem import Prices
from grx_geometry import inlined, inner, kernel

_BUCKETS = 512
_ROUNDS = 2


@kernel
def counted(a: Parts, b: Parts, prices: Prices) -> tuple[float, float]:
    """A ceiling on the gain, and how many nodes have a neighbourhood that the other graph lacks."""
    nodes, (p, q) = min(a.size, b.size), (len(a.edges), len(b.edges))
    top = _gain(_common(a.words[: a.size], b.words[: b.size]), nodes, prices.node, prices.node_change)
    if a.directed == b.directed and len(a.words) == a.size + p:
        top += _gain(
            _common(a.words[a.size :], b.words[b.size :]), min(p, q), prices.edge, prices.edge_change
        )
    else:  # an edge may have two partners, or two words
        top += prices.edge * min(p * (1 + (b.directed > a.directed)), q * (1 + (a.directed > b.directed)))
    ours, theirs, odd = first_colours(a), first_colours(b), 0
    for _ in range(_ROUNDS):
        refine(a, ours)
        refine(b, theirs)
        odd += max(a.size, b.size) - _common(ours[: a.size], theirs[: b.size])
    return top, odd / _ROUNDS


@inlined
def _gain(equal: int, pairs: int, gain: float, change: float) -> float:
    return equal * gain + (pairs - equal) * max(gain - change, 0.0)


@inner
def _common(ours: Ints, theirs: Ints) -> int:
    """Digests are counted in buckets. Two that share one pass for equal, which only raises the ceiling."""
    counts, equal = np.full(_BUCKETS, 0), 0
    for digest in ours:
        counts[digest & (_BUCKETS - 1)] += 1
    for digest in theirs:
        counts[digest & (_BUCKETS - 1)] -= 1
        equal += counts[digest & (_BUCKETS - 1)] >= 0
    return equal
