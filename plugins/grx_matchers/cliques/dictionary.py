"""Eq. 7 and eq. 11 for one data clique against one model clique, without listing the dictionary.

An entry of the dictionary pairs the centres, and lays the shorter ring into the longer in cyclic order; the
places left over are dummies. Were no pair consistent, all entries would have the same factors from eq. 6,
but for the nulls. So the sum runs over chains of consistent pairs instead, and the ways to fill each gap
between two links of a chain are counted. Without coordinates there is no order: any injection is an entry.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from grx.values import Ints
from grx_geometry import fit_similarity, inlined, inner, paired_moments
from grx_matchers.cliques.rings import LARGEST
from grx_matchers.shapes import Mesh

_CHOOSE = np.array([[math.comb(n, k) for k in range(LARGEST + 1)] for n in range(LARGEST + 1)], np.float64)
_FACTORIAL = np.array([math.factorial(n) for n in range(LARGEST + 1)], np.float64)


class Odds(NamedTuple):
    """The factors of eq. 6 and eq. 9."""

    null: float  # Pφ
    wrong: float  # Pe (1 - Pφ)
    right: float  # (1 - Pe)(1 - Pφ)
    sigma: float  # Σ = σ² I in eq. 10, or 0 to leave positions out
    ordered: bool


_SIZE = LARGEST + 2
SCRATCH = np.dtype(
    (
        np.record,  # unlike a tuple of arrays, it needs no counting of references when it is passed on
        [
            ("links", np.int64, (_SIZE, 2)),  # the places in both rings of each consistent pair
            (
                "nulls",
                np.int64,
                2 * _SIZE,
            ),  # how many of the data ring's first places are null, going round twice
            (
                "fills",
                np.float64,
                (_SIZE, _SIZE),
            ),  # (link, links ahead): the weight of all ways to fill the gap
            ("clear", np.float64, (_SIZE, _SIZE)),  # and of those that hold no consistent pair
            ("weights", np.float64, _SIZE),
            ("chain", np.int64, _SIZE),
            ("members", np.int64, _SIZE),
        ],
    )
)
Scratch: TypeAlias = Any  # a record of SCRATCH


@inlined
def entries(p: int, q: int, ordered: bool) -> float:
    """The size of the dictionary for rings of p and q neighbours."""
    short = min(p, q)
    return _CHOOSE[max(p, q), short] * (max(short, 1) if ordered else _FACTORIAL[short])  # type: ignore[no-any-return]


@inner
def unrelated_sum(p: int, nulls: int, q: int, odds: Odds) -> float:
    """The sum over the dictionary of the rings' factors, when no pair is consistent."""
    ways = entries(p, q, odds.ordered) / _CHOOSE[max(p, q), min(p, q)]
    return ways * _fill(p, nulls, q, p <= q, odds) * odds.null ** abs(p - q)  # type: ignore[no-any-return]


@inlined
def clique_sum(a: Mesh, j: int, b: Mesh, i: int, mapping: Ints, odds: Odds, scratch: Scratch) -> float:
    """The terms of eq. 7 or eq. 11 that the model clique of i gives to the data clique of j."""
    p, q, count = a.offsets[j + 1] - a.offsets[j], b.offsets[i + 1] - b.offsets[i], 0
    for place in range(p):
        partner = mapping[a.neighbours[a.offsets[j] + place]]
        scratch.nulls[place + 1] = scratch.nulls[place] + (partner < 0)
        for other in range(q):
            if b.neighbours[b.offsets[i] + other] == partner:
                scratch.links[count, 0], scratch.links[count, 1], count = place, other, count + 1
    centred = mapping[j] == i
    centre = odds.null if mapping[j] < 0 else odds.right if centred else odds.wrong
    unrelated = unrelated_sum(p, scratch.nulls[p], q, odds)
    if not count:
        return centre * unrelated
    dummies: float = odds.null ** abs(p - q)
    if not odds.ordered:
        return centre * (unrelated + dummies * _unordered_gain(p, q, count, odds, scratch))
    _fill_gaps(p, q, count, odds, scratch)
    if not odds.sigma or count + centred < 3:  # any two points align exactly
        return centre * (unrelated + dummies * _ordered_gain(q, count, odds, scratch))
    _clear_gaps(q, count, odds, scratch)
    scratch.members[0] = j
    weighed, plain = _chain_sums(a, j, b, centred, q, count, mapping, odds, scratch)
    rest = unrelated - dummies * plain  # the entries with no consistent neighbour
    return centre * ((rest if rest > 1e-12 * unrelated else 0.0) + dummies * weighed)


@inner
def _fill(data: int, nulls: int, model: int, data_shorter: bool, odds: Odds) -> float:
    """The weight of all ways to pair the shorter ring's nodes in a gap: in order, and all wrongly."""
    if data_shorter:
        return _CHOOSE[model, data] * odds.null**nulls * odds.wrong ** (data - nulls)  # type: ignore[no-any-return]
    total = 0.0
    for used in range(min(nulls, model) + 1):
        ways = _CHOOSE[nulls, used] * _CHOOSE[data - nulls, model - used]
        total += ways * odds.null**used * odds.wrong ** (model - used)
    return total


@inlined
def _between(scratch: Scratch, first: int, second: int, side: int, length: int) -> int:
    """The number of places on a ring between two links, going forwards."""
    gap: int = scratch.links[second, side] - scratch.links[first, side] - 1
    return gap + length if gap < 0 else gap


@inlined
def _ahead(link: int, steps: int, count: int) -> int:
    return link + steps - count if link + steps >= count else link + steps


@inner
def _fill_gaps(p: int, q: int, count: int, odds: Odds, scratch: Scratch) -> None:
    for place in range(p):
        scratch.nulls[p + place + 1] = scratch.nulls[p] + scratch.nulls[place + 1]
    for link in range(count):
        start = scratch.links[link, 0] + 1
        for steps in range(1, count + 1):
            other = _ahead(link, steps, count)
            data, model = _between(scratch, link, other, 0, p), _between(scratch, link, other, 1, q)
            nulls = scratch.nulls[start + data] - scratch.nulls[start]
            scratch.fills[link, steps] = _fill(data, nulls, model, p <= q, odds)


@inlined
def _in_order(scratch: Scratch, first: int, middle: int, last: int, q: int) -> bool:
    """Whether the model ring has `middle` strictly between the other two links."""
    return _between(scratch, first, middle, 1, q) < _between(scratch, first, last, 1, q)


@inner
def _ordered_gain(q: int, count: int, odds: Odds, scratch: Scratch) -> float:
    """Eq. 7: each consistent pair of an entry adds right - wrong, so sum over all chains, link by link."""
    total, ending = 0.0, scratch.weights
    for first in range(count):
        for last in range(first, count):
            weight = 1.0 if last == first else 0.0
            for before in range(first, last):
                if before == first or _in_order(scratch, first, before, last, q):
                    weight += ending[before] * scratch.fills[before, last - before]
            doubled = last > first and scratch.links[last, 1] == scratch.links[first, 1]
            ending[last] = 0.0 if doubled else weight * (odds.right - odds.wrong)
            total += ending[last] * scratch.fills[last, count + first - last]
    return total


@inner
def _unordered_gain(p: int, q: int, count: int, odds: Odds, scratch: Scratch) -> float:
    """Eq. 7 over all injections: only the number of consistent pairs matters, with distinct model nodes."""
    sets = scratch.weights
    for size in range(count + 1):
        sets[size] = size == 0
    for place in range(q):
        claims = 0
        for link in range(count):
            claims += scratch.links[link, 1] == place
        for size in range(count, 0, -1):
            sets[size] += claims * sets[size - 1]
    total = 0.0
    for size in range(1, min(count, q) + 1):
        rest = _FACTORIAL[min(p, q) - size] * _fill(p - size, scratch.nulls[p], q - size, p <= q, odds)
        total += sets[size] * (odds.right - odds.wrong) ** size * rest
    return total


@inner
def _clear_gaps(q: int, count: int, odds: Odds, scratch: Scratch) -> None:
    """Take from each gap's fillings those that hold a consistent pair, by the first such pair."""
    for link in range(count):
        for steps in range(1, count + 1):
            weight = scratch.fills[link, steps]
            for inside in range(1, steps):
                middle = _ahead(link, inside, count)
                if _in_order(scratch, link, middle, _ahead(link, steps, count), q):
                    weight -= scratch.clear[link, inside] * odds.wrong * scratch.fills[middle, steps - inside]
            scratch.clear[link, steps] = weight if weight > 1e-12 * scratch.fills[link, steps] else 0.0


@inlined
def _chain_sums(
    a: Mesh, j: int, b: Mesh, centred: bool, q: int, count: int, mapping: Ints, odds: Odds, scratch: Scratch
) -> tuple[float, float]:
    """Eq. 11 over the entries with a consistent neighbour, and what they would weigh were none consistent.

    Entries whose consistent pairs are the same chain share one alignment. Chains are walked depth first.
    """
    chain, weights, members = scratch.chain, scratch.weights, scratch.members
    weighed = plain = 0.0
    depth, chain[0] = 0, -1
    while depth >= 0:
        chain[depth] += 1
        first, link = chain[0], chain[depth]
        if link == count:
            depth -= 1
            continue
        weights[depth] = 1.0
        if depth:
            before = chain[depth - 1]
            doubled = scratch.links[link, 1] == scratch.links[first, 1]
            weights[depth] = weights[depth - 1] * scratch.clear[before, link - before]
            if (
                doubled
                or not weights[depth]
                or (depth > 1 and not _in_order(scratch, first, before, link, q))
            ):
                continue
        depth += 1
        chain[depth], members[depth] = link, a.neighbours[a.offsets[j] + scratch.links[link, 0]]
        weight = weights[depth - 1] * scratch.clear[link, count + first - link]
        plain += weight * odds.wrong**depth
        if weight and depth + centred >= 3:
            moments = paired_moments(a.points, members[1 - centred : depth + 1], b.points, mapping)
            fit = fit_similarity(moments, a.dimensions, True, 0.0)
            weight *= math.exp(-0.5 * (fit.distance / odds.sigma) ** 2)  # eq. 10
        weighed += weight * odds.right**depth
    return weighed, plain
