"""From the examples of a class to a few random graphs: group them, then warp each group's medoid onto the rest."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from grx.values.arrays import Ints
from grx.values.variant import Variant
from grx_matchers.elastic.cloud import Cloud, sketch
from grx_matchers.elastic.pairing import Drawing, Pairing

_CANDIDATES = 64  # the examples that may become medoids, which keeps the time linear
_ALIKE = 0.1  # the distance between sketches below which an example is not worth a variant
_DIGITS = 3


def merge(examples: Sequence[Drawing], most: int, rotate: bool) -> list[Variant]:
    clouds = [example.facing(examples[0]) if rotate else example.cloud for example in examples]
    medoids, nearest = _medoids(clouds, most)
    groups = [[examples[i] for i in np.flatnonzero(nearest == medoid) if i != medoid] for medoid in medoids]
    return [
        replace(_mean(examples[medoid], others, rotate), weight=(len(others) + 1) / len(examples)).rounded(
            _DIGITS
        )
        for medoid, others in zip(medoids, groups, strict=True)
    ]


def _medoids(clouds: Sequence[Cloud], most: int) -> tuple[list[int], Ints]:
    """Add the example that brings the others nearest, while that is worth it. Also each example's medoid."""
    if len(clouds) == 1:
        return [0], np.zeros(1, np.int64)
    sketches = np.array([sketch(cloud.points) for cloud in clouds], np.float64)
    candidates = np.unique(np.linspace(0, len(clouds) - 1, max(_CANDIDATES, most)).astype(np.int64))
    norms = (sketches**2).sum(axis=1)
    distances = (norms[candidates, None] + norms - 2 * sketches[candidates] @ sketches.T) / (norms.max() or 1)
    chosen: list[int] = []
    least = np.full(len(clouds), 10.0)
    while len(chosen) < most:
        gains = np.maximum(least - distances, 0).sum(axis=1)
        if gains.max() < _ALIKE:
            break
        chosen.append(int(gains.argmax()))
        least = np.minimum(least, distances[chosen[-1]])
    return candidates[chosen].tolist(), candidates[chosen][distances[chosen].argmin(axis=0)]


def _mean(medoid: Drawing, others: Sequence[Drawing], rotate: bool) -> Variant:
    """The medoid's parts at their mean places, centred and of unit size, with their spread and presence."""
    variant, (_, centre, stretch) = medoid.variant, medoid.cloud
    if not len(variant):
        return variant
    wide, high = np.diag(stretch)
    squeeze = np.sqrt([high / wide, wide / high])  # gives back the aspect ratio that the cloud took out
    places = [(np.concatenate([variant.points, variant.course]) - centre) @ stretch]
    nodes, edges = [np.ones(len(variant), np.bool_)], [np.ones(len(variant.edges), np.bool_)]
    for other in others:
        pairing = Pairing(medoid, other, medoid.cloud) if not rotate else _turned(medoid, other)
        if not pairing.blank:
            places.append(pairing.carried)
        for column, found in zip((nodes, edges), pairing.found(), strict=True):
            column.append(found)
    mean, presence = np.mean(places, axis=0) * squeeze, np.mean(nodes, axis=0)
    return replace(
        variant,
        points=mean[: len(variant)],
        course=mean[len(variant) :],
        spread=np.sqrt(np.var(places, axis=0)[: len(variant)].mean(axis=1)),
        presence=presence,
        edge_presence=np.mean(edges, axis=0) / presence[variant.edges].min(axis=1),
    )


def _turned(medoid: Drawing, other: Drawing) -> Pairing:
    upright = Drawing(other.variant, other.most)
    vars(upright)["cloud"] = other.facing(medoid)
    return Pairing(medoid, upright, medoid.cloud)
