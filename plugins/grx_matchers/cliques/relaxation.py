"""The MAP rule of eq. 3, applied to each node in turn."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grx.values import Floats, Ints
from grx_geometry import inlined, inner, kernel
from grx_matchers.cliques.dictionary import SCRATCH, Odds, clique_sum, entries, unrelated_sum
from grx_matchers.cliques.rings import Rings
from grx_matchers.posteriors import Posteriors

_TIE = 1 + 1e-9  # a node moves only for more than rounding


class Memo(NamedTuple):
    """The terms of the data clique that was last summed."""

    terms: Floats  # by model clique
    stamps: Ints  # which summing each of them is from; the last entry counts the summings
    unrelated: Floats  # by ring length: the term of a model clique that holds no partner
    scratch: NDArray[Any]  # one record of SCRATCH


@inner
def new_memo(b: Rings) -> Memo:
    size = len(b.order)
    return Memo(np.zeros(size), np.zeros(size + 1, np.int64), np.zeros(len(b.census)), np.zeros(1, SCRATCH))


@inner
def clique_probability(a: Rings, j: int, b: Rings, mapping: Ints, odds: Odds, memo: Memo) -> float:
    """P(Γj) of eq. 7 or eq. 11. Only the model cliques that hold one of its partners are visited."""
    start, end, nulls = a.mesh.offsets[j], a.mesh.offsets[j + 1], 0
    for edge in range(start, end):
        nulls += mapping[a.mesh.neighbours[edge]] < 0
    total, centre = 0.0, odds.null if mapping[j] < 0 else odds.wrong
    for length, count in enumerate(b.census):
        memo.unrelated[length] = centre * unrelated_sum(end - start, nulls, length, odds) if count else 0.0
        total += count * memo.unrelated[length]
    memo.stamps[-1] += 1
    for edge in range(start - 1, end):
        node = j if edge < start else a.mesh.neighbours[edge]
        for rank in range(_holder_count(b, mapping[node], node == j)):
            i = mapping[node] if node == j else b.holders[b.holder_offsets[mapping[node]] + rank]
            if memo.stamps[i] != memo.stamps[-1]:
                total -= _remembered(b, i, memo)
                memo.terms[i] = clique_sum(a.mesh, j, b.mesh, i, mapping, odds, memo.scratch[0])
                memo.stamps[i] = memo.stamps[-1]
                total += memo.terms[i]
    return total / _dictionary_size(a, j, b, odds)


@kernel
def sweep(a: Rings, nodes: Ints, b: Rings, mapping: Ints, odds: Odds, posteriors: Posteriors) -> int:
    """Give each of `nodes` its best label, and count the changes.

    `posteriors` is the unary factor of eq. 3. If it is empty, every label is as likely as any other.
    """
    memo, m, free = new_memo(b), len(b.order), not len(posteriors.partners)
    joint, changes = 0.0, 0
    for j in range(0 if free else len(mapping)):
        joint += clique_probability(a, j, b, mapping, odds, memo)  # eq. 8, but for its constant
    labels = np.full((m if free else posteriors.partners.shape[1]) + 1, -1)
    unary, gains = np.zeros(len(labels)), np.zeros(len(labels))
    for u in nodes:
        count, lacking = 1, 1.0  # label 0 is the null
        for rank in range(len(labels) - 1):
            label, weight = (
                (b.order[rank], 1.0) if free else (posteriors.partners[u, rank], posteriors.weights[u, rank])
            )
            if label >= 0:
                labels[count], unary[count], count, lacking = label, weight, count + 1, lacking - weight
        unary[0] = 1.0 if free else max(lacking, 0.0)
        current = mapping[u]
        _local_priors(a, u, b, mapping, labels[:count], odds, memo, gains)
        held = 0
        for rank in range(count):
            held = rank if labels[rank] == current else held
        best, elsewhere = held, 0.0 if free else max(joint - gains[held], 0.0)
        for rank in range(count):  # eq. 3
            if unary[rank] * (elsewhere + gains[rank]) > unary[best] * (elsewhere + gains[best]) * _TIE:
                best = rank
        mapping[u], joint = labels[best], elsewhere + gains[best]
        changes += mapping[u] != current
    return changes


@inner
def _local_priors(
    a: Rings, u: int, b: Rings, mapping: Ints, labels: Ints, odds: Odds, memo: Memo, sums: Floats
) -> None:
    """For each label of u, null first, sum P(Γj) over the cliques that hold u. Spoils mapping[u]."""
    for rank in range(len(labels)):
        sums[rank] = 0.0
    for edge in range(a.holder_offsets[u] - 1, a.holder_offsets[u + 1]):
        j = u if edge < a.holder_offsets[u] else a.holders[edge]
        mapping[u] = -1
        sums[0] += clique_probability(a, j, b, mapping, odds, memo)
        mapping[u] = len(b.order)  # a label that is wrong in every model clique
        mismatched, size = clique_probability(a, j, b, mapping, odds, memo), _dictionary_size(a, j, b, odds)
        for rank in range(1, len(labels)):
            mapping[u], gain = labels[rank], 0.0
            for holder in range(_holder_count(b, labels[rank], j == u)):
                i = labels[rank] if j == u else b.holders[b.holder_offsets[labels[rank]] + holder]
                term = clique_sum(a.mesh, j, b.mesh, i, mapping, odds, memo.scratch[0])
                gain += term - _remembered(b, i, memo)
            sums[rank] += mismatched + gain / size


@inlined
def _holder_count(b: Rings, label: int, central: bool) -> int:
    """How many model cliques have the label at their centre, or else in their ring."""
    known = (label >= 0) & (label < len(b.order))
    rings: int = b.holder_offsets[label * known + 1] - b.holder_offsets[label * known]
    return known * (1 if central else rings)


@inlined
def _remembered(b: Rings, i: int, memo: Memo) -> float:
    own, unrelated = memo.terms[i], memo.unrelated[b.mesh.offsets[i + 1] - b.mesh.offsets[i]]
    term: float = own if memo.stamps[i] == memo.stamps[-1] else unrelated
    return term


@inlined
def _dictionary_size(a: Rings, j: int, b: Rings, odds: Odds) -> float:
    """|Θj|"""
    size = 0.0
    for length in range(len(b.census)):
        size += b.census[length] * entries(a.mesh.offsets[j + 1] - a.mesh.offsets[j], length, odds.ordered)
    return size
