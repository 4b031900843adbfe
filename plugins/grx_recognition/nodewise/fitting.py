"""Fitting random graphs to the examples of a class, by hard expectation-maximisation.

Each estimate is shrunk towards the mean of its kind, so that a handful of examples gives usable figures.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from grx import Variant
from grx.values import Bools, Floats, Ints, standardised
from grx_recognition.nodewise.beam import Pose, parse_all
from grx_recognition.nodewise.tables import NODES, Codes, Noise

_SEEDS = 8  # the examples that are tried as the first variant
_SEED_NODES = 600  # and the nodes of them all, as each costs a reading of every example
_ROUNDS = 4
_RARE = 0.55  # a part that a smaller share of the examples has is left to the strays
_WORTH = 2.5  # the gain in log-likelihood, for each of its parts, that a further variant must bring
_MANY = 25  # with more examples than this, it must bring more in proportion
_SPREAD, _PRESENCE = 0.2, 0.9  # what is assumed before any example, the first as a share of the size
_SPACING = 1.2  # n nodes in d dimensions lie this times n^(-1/d) apart; a wider spread would mix them up
_OWN_SPREAD = 50.0  # the examples at which a part's own figure weighs as much as the mean of its kind
_OWN_PRESENCE = 5.0  # the same, for how often it is there
_REACH = 2.5  # strays within so many spreads of one another may become a node
_NEW_NODES = 4  # the most such nodes a round
_CENTRES = 32  # the strays that are tried as the place of each
_PRIOR = 4.0  # the weight of what is assumed, in observations


@dataclass(frozen=True)
class Fit:
    """Variants, and how the examples are read against them."""

    variants: list[Variant]
    noise: Noise
    costs: Floats  # of each example, under its variant
    owners: Ints
    mapping: Ints  # for each node of each example
    places: Floats


class Fitter:
    def __init__(self, examples: Sequence[Variant], placed: bool, rotate: bool) -> None:
        self.examples, self.codes = examples, Codes.of(examples)
        self.pose = Pose(self.codes.dimensions, placed, not placed, rotate)
        self.drawings, _ = self.codes.drawings(examples)
        self.sizes = np.diff(self.drawings.starts)
        self.example_of = np.repeat(np.arange(len(examples)), self.sizes)
        u, local = np.nonzero(self.drawings.links >= 0)
        v = local + self.drawings.starts[self.example_of[u]]
        self.ends, self.edge_kinds = (u[u < v], v[u < v]), self.drawings.links[u, local][u < v]

    def fit(self, most: int) -> Fit:
        """Start from the most typical example, then add the worst explained while that pays."""
        count = int(np.clip(_SEED_NODES // max(self.sizes.mean(), 1), 1, _SEEDS))
        tried = np.unique(np.linspace(0, len(self.examples) - 1, count).astype(np.int64))
        seeds = [self._seed(example) for example in tried]
        costs = parse_all(self.drawings, self.codes.bank(seeds, [Noise()] * len(seeds)), self.pose)[0]
        best = self._converged([seeds[costs.sum(axis=0).argmin()]], Noise())
        worth = _WORTH * max(1, len(self.examples) / _MANY)
        while len(best.variants) < min(most, len(self.examples)):
            usual = np.median(best.costs / np.maximum(self.sizes, 1)) * self.sizes
            wider = self._converged(
                [*best.variants, self._seed(int((best.costs - usual).argmax()))], best.noise
            )
            gain = best.costs.sum() - wider.costs.sum()
            if len(wider.variants) <= len(best.variants) or gain <= worth * _parts(wider.variants[-1]):
                break
            best = wider
        return best

    def _seed(self, example: int) -> Variant:
        mine = self.example_of == example
        places = self.drawings.points.copy()
        if not self.pose.in_place:
            places[mine] = standardised(places[mine])[0]
        return self._estimate(np.arange(len(self.examples)) == example, np.cumsum(mine) - 1, places)[0]

    def _converged(self, variants: list[Variant], noise: Noise) -> Fit:
        fit = self._read(variants, noise)
        for left in reversed(range(_ROUNDS)):
            groups = [fit.owners == owner for owner in np.unique(fit.owners)]
            mappings = [self._grown(group, fit) if left else fit.mapping for group in groups]
            found = [self._estimate(*pair, fit.places) for pair in zip(groups, mappings, strict=True)]
            strays, stray_edges, pairs = np.sum([counts for _, counts in found], axis=0)
            noise = Noise(
                _shrunk(strays, len(self.examples), Noise.strays, _PRIOR),
                _shrunk(stray_edges, pairs, Noise.stray_edges, 2 * _PRIOR),
            )
            fit = self._read([variant for variant, _ in found], noise)
        return fit

    def _read(self, variants: list[Variant], noise: Noise) -> Fit:
        bank = self.codes.bank(variants, [noise] * len(variants))
        costs, mappings, places = parse_all(self.drawings, bank, self.pose)
        costs -= np.log([variant.weight for variant in variants])
        owners = costs.argmin(axis=1)
        nodes = owners[self.example_of], np.arange(len(self.example_of))
        return Fit(variants, noise, costs.min(axis=1), owners, mappings[nodes], places[nodes])

    def _grown(self, group: Bools, fit: Fit) -> Ints:
        """The mapping with new nodes for the strays of one example, which those of the others may join."""
        strays = np.flatnonzero(group[self.example_of] & (fit.mapping < 0))
        mapping, variant = fit.mapping.copy(), fit.variants[fit.owners[group.argmax()]]
        reach = (_REACH * variant.spread.max(initial=0)) ** 2
        for node in range(len(variant), min(len(variant) + _NEW_NODES, NODES)):
            if len(strays) < max(_RARE * group.sum(), 1):
                break
            tried = fit.places[strays[:: len(strays) // _CENTRES + 1]]
            near = ((tried[:, None] - fit.places[strays]) ** 2).sum(axis=2) <= reach
            joining = strays[near[near.sum(axis=1).argmax()]]
            mapping[joining[np.unique(self.example_of[joining], return_index=True)[1]]] = node
            strays = strays[mapping[strays] < 0]
        return mapping

    def _estimate(self, group: Bools, mapping: Ints, places: Floats) -> tuple[Variant, tuple[int, int, int]]:
        """The variant of a group of examples, and their counts of strays, stray edges and chances for one."""
        count, mine = int(group.sum()), group[self.example_of]
        nodes = np.flatnonzero(mine & (mapping >= 0))
        seen = np.bincount(mapping[nodes])
        kept = seen >= _RARE * count
        mapping = np.append(np.where(kept, kept.cumsum() - 1, -1), -1)[np.where(mine, mapping, -1)]
        nodes, seen, m = np.flatnonzero(mapping >= 0), seen[kept], int(kept.sum())
        points, spread = self._positions(mapping[nodes], places[nodes, : self.codes.dimensions], seen)
        there = np.zeros((len(group), m))
        there[self.example_of[nodes], mapping[nodes]] = 1
        edges, edge_presence, edge_kinds, stray_edges, pairs = self._edges(
            mapping, np.triu(there.T @ there, 1)
        )
        kinds = _tally(mapping[nodes], self.drawings.kinds[nodes], m, len(self.codes.nodes.names) + 1)
        usual = _shrunk(seen.sum(), count * m, _PRESENCE, 2 * _PRIOR)
        variant = Variant(
            points,
            spread,
            _shrunk(seen, count, usual, _OWN_PRESENCE),
            tuple(map(self.codes.nodes.label, kinds.tolist())),
            edges,
            edge_presence,
            tuple(self.codes.edges.label([0] * kind + [1]) for kind in edge_kinds.tolist()),
            points[:0],
            np.zeros(len(edges) + 1, np.int64),
        )
        return replace(variant, weight=count / len(group)), (int(mine.sum()) - len(nodes), stray_edges, pairs)

    def _positions(self, mapping: Ints, places: Floats, seen: Ints) -> tuple[Floats, Floats]:
        points = np.zeros((len(seen), places.shape[1]))
        np.add.at(points, mapping, places / seen[mapping, None])
        size = standardised(points)[2] or 1.0
        misses = (((places - points[mapping]) / size) ** 2).sum(axis=1) / places.shape[1]
        squares = np.bincount(mapping, misses, len(seen))
        assumed = min(_SPREAD, _SPACING * max(len(seen), 1) ** (-1 / places.shape[1]))
        usual = _shrunk(squares.sum(), (seen - 1).sum(), assumed**2, _PRIOR)
        return points, size * np.sqrt(_shrunk(squares, seen - 1, usual, _OWN_SPREAD) * (1 + 1 / seen))

    def _edges(self, mapping: Ints, together: Floats) -> tuple[Ints, Floats, Ints, int, int]:
        """The usual edges with their presence and kind, the number of others, and of the chances for one."""
        u, v = np.sort([mapping[self.ends[0]], mapping[self.ends[1]]], axis=0)
        pairs, rows = np.unique((u * len(together) + v)[u >= 0], return_inverse=True)
        kinds = _tally(rows, self.edge_kinds[u >= 0], len(pairs), len(self.codes.edges.names) + 1)
        seen, chances = kinds.sum(axis=1), together.ravel()[pairs]
        kept = 2 * seen >= chances
        usual = _shrunk(seen[kept].sum(), chances[kept].sum(), _PRESENCE, 2 * _PRIOR)
        edges = np.column_stack(np.divmod(pairs[kept], max(len(together), 1)))
        presence = _shrunk(seen[kept], chances[kept], usual, _OWN_PRESENCE)
        return (
            edges,
            presence,
            kinds[kept].argmax(axis=1),
            seen[~kept].sum(),
            together.sum() - chances[kept].sum(),
        )


def _parts(variant: Variant) -> int:
    """Its nodes or, in a mesh, its spare edges, which a variant could otherwise learn by heart for free."""
    return max(len(variant), len(variant.edges) - len(variant)) + 1


def _shrunk(total: Any, count: Any, towards: float, weight: float) -> Any:
    """A shrunk estimate: the mean of `count` observations, and of `weight` more that equal `towards`."""
    return (total + weight * towards) / (count + weight)


def _tally(rows: Ints, columns: Ints, height: int, width: int) -> Ints:
    return np.bincount(rows * width + columns, minlength=height * width).reshape(height, width)
