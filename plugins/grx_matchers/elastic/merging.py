"""From examples to a few random graphs: group them, then warp each group's medoid onto the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from grx import Variant
from grx.values import Floats, Ints
from grx_matchers.elastic.histograms import histogram
from grx_matchers.elastic.pairing import Drawing, Pairing

_CANDIDATES = 64  # the examples that may become medoids, which keeps the time linear
_ALIKE = 0.05  # a medoid must bring the histograms nearer by this much in all, as a share of their square
_NEIGHBOURS, _CLOSE = 4, 0.4  # how many of its nearest join a medoid's mean, and from how far
_DIGITS = 3


def merge(examples: Sequence[Drawing], most: int, rotate: bool) -> list[Variant]:
    first, *rest = examples
    examples = [first, *(example.turned_to(first) if rotate else example for example in rest)]
    variants = []
    for medoid, count, others in _groups(examples, most):
        mean = _mean(examples[medoid], [examples[i] for i in others]).rounded(_DIGITS)
        variants.append(replace(mean, weight=count / len(examples)))
    return variants


def _groups(examples: Sequence[Drawing], most: int) -> Iterator[tuple[int, int, Ints]]:
    """Each medoid, the number of examples that it stands for, and the others that it is averaged with.

    Those are its own and its close neighbours, so that a small group does not keep one hand's slips.
    """
    if len(examples) == 1:
        yield 0, 1, np.zeros(0, np.int64)
        return
    histograms = np.array([histogram(example.cloud.points) for example in examples], np.float64)
    candidates = np.unique(np.linspace(0, len(examples) - 1, max(_CANDIDATES, most)).astype(np.int64))
    norms = (histograms**2).sum(axis=1)
    distances = (norms[candidates, None] + norms - 2 * histograms[candidates] @ histograms.T) / (
        norms.max() or 1
    )
    chosen = _medoids(distances, most)
    owners = chosen[distances[chosen].argmin(axis=0)]
    for row in np.unique(owners):
        close = distances[row].argsort(kind="stable")[: _NEIGHBOURS + 1]
        medoid, members = int(candidates[row]), np.flatnonzero(owners == row)
        group = np.union1d(members, close[distances[row, close] < _CLOSE])
        yield medoid, len(members), group[group != medoid]


def _medoids(distances: Floats, most: int) -> Ints:
    """Rows of `distances`. The one that brings the examples nearest is added, while that is worth it."""
    chosen = [distances.sum(axis=1).argmin()]
    while len(chosen) < most:
        gains = np.maximum(distances[chosen].min(axis=0) - distances, 0).sum(axis=1)
        if gains.max() < _ALIKE:
            break
        chosen.append(gains.argmax())
    return np.array(chosen)


def _mean(medoid: Drawing, others: Sequence[Drawing]) -> Variant:
    """The medoid's parts at their mean places, centred and of unit size, with their spread and presence."""
    variant, (_, centre, stretch) = medoid.variant, medoid.cloud
    if medoid.blank:
        return variant
    places = [(np.concatenate([variant.points, variant.course]) - centre) @ stretch]
    nodes, edges = np.ones(len(variant)), np.ones(len(variant.edges))
    for other in others:
        pairing = Pairing(medoid, other)
        places += [] if other.blank else [pairing.carried.T.astype(np.float64)]
        found = pairing.found()
        nodes, edges = nodes + found[0], edges + found[1]
    (a, b), (c, d) = stretch / np.abs(stretch).max()
    mean = np.mean(places, axis=0) @ [[d, -b], [-c, a]] / np.sqrt(a * d - b * c)  # with its own proportions
    return replace(
        variant,
        points=mean[: len(variant)],
        course=mean[len(variant) :],
        spread=np.sqrt(np.var(places, axis=0)[: len(variant)].mean(axis=1)),
        presence=nodes / (len(others) + 1),
        edge_presence=edges / nodes[variant.edges].min(axis=1),
    )
