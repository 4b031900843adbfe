"""The member of the language that a placement derives, laid on the input."""

import cmath
import math
from collections import Counter
from functools import cached_property

import numpy as np

from grx import Graph, Step
from grx.values import BLANK, LINK, Bools, Floats, Label
from grx_setpl.derivation import derived_by
from grx_setpl.labels import best_outcome, headings, log_probs
from grx_setpl.parsing.tolerant.lattice import Lattice
from grx_setpl.parsing.tolerant.search import Placement
from grx_setpl.tables import Tables


class Member:
    """`expected` is the derived random graph. `labels` and `edge_labels` are its outcomes that fit best."""

    def __init__(self, tables: Tables, lattice: Lattice, placement: Placement) -> None:
        expected = derived_by(tables, dict(enumerate(placement.rewrites)))
        self.tables, self.lattice, self.placement, self.expected = tables, lattice, placement, expected
        self.directions, self.places, self.edges = tables.grammar.directions, placement.places, expected.edges
        self.degrees = Counter(node for edge in self.edges for node in edge)
        self.ends = [(self.places[low], self.places[high]) for low, high in self.edges]
        self.inked = [not (lattice.drawn and label == LINK) for label in expected.edge_labels]
        self.routes = [
            lattice.route(*ends) if inked and (ends[0] != ends[1] or low == high) else None
            for ends, inked, (low, high) in zip(self.ends, self.inked, self.edges, strict=True)
        ]
        self.items = list(map(lattice.items, self.routes))
        self.labels = list(map(_outcome, expected.labels, (lattice.labels[place] for place in self.places)))
        self._compass = headings(self.directions)
        self.edge_labels = list(map(self._edge_outcome, range(len(self.edges))))

    def heading(self, row: int) -> complex:
        """That of an edge's route in the grammar's frame, or 0. Its length is its concentration."""
        heading = 0j if (route := self.routes[row]) is None else complex(self.lattice.routes.heading[route])
        return (-heading.conjugate() if self.placement.mirrored else heading) / self.placement.turn

    def deviation(self, row: int) -> float:
        """The angle between an edge's route and its label."""
        heading, label = self.heading(row), self.edge_labels[row]
        return abs(cmath.phase(heading / self._compass[label])) if heading and label in self._compass else 0.0

    def found_label(self, row: int) -> Label | None:
        route = self.routes[row]
        return None if route is None else self.lattice.edge_labels[self.lattice.routes.label[route]]

    def _edge_outcome(self, row: int) -> str:
        label, heading = self.expected.edge_labels[row], self.heading(row)
        weights = {name: weight for name, weight in log_probs(label).items() if name in self._compass}
        if not (heading and weights):
            return _outcome(label, self.found_label(row))
        return max(weights, key=lambda name: weights[name] + (heading / self._compass[name]).real)

    @cached_property
    def explained(self) -> Bools:
        """For each item of the lattice, whether the member accounts for it."""
        explained = np.zeros(len(self.lattice.values), bool)
        explained[[*self.places, *(item for items in self.items for item in items)]] = True
        return explained

    @cached_property
    def log_probability(self) -> float:
        """Of the derivation and the outcomes of its labels."""
        labels = zip(
            self.expected.labels + self.expected.edge_labels, self.labels + self.edge_labels, strict=True
        )
        weights = [rewrite.weight for rewrite in self.placement.rewrites]
        return math.fsum(weights + [log_probs(label)[outcome] for label, outcome in labels])

    def steps(self) -> tuple[Step, ...]:
        steps, size = [], self.tables.axiom.growth
        for node, rewrite in enumerate(self.placement.rewrites, 1):
            if rewrite.production:
                steps.append(
                    Step(node, rewrite.left, rewrite.index, range(size + 1, size + 1 + rewrite.growth))
                )
            size += rewrite.growth
        return tuple(steps)

    def graph(self) -> Graph:
        """An IE graph if it is numbered breadth first. Without geometry, it has the input's ids."""
        lattice, given, ids = self.lattice, self.lattice.graph, None
        points: Floats | None
        if lattice.drawn:
            points = np.stack([lattice.points.real, lattice.points.imag], axis=1)[self.places]
        else:
            points = None if given.points is None else given.points[self.places]
            ids, taken = [], set()
            for place in self.places:
                name = given.ids[place]
                while name in taken:
                    name += "'"
                taken.add(name)
                ids.append(name)
        return Graph(
            points,
            self.edges,
            ids=ids,
            labels=[None if label == BLANK else label for label in self.labels],
            attributes=list(map(lattice.attributes, self.places)),
            edge_labels=self.edge_labels,
            edge_attributes=[lattice.attributes(*ends) for ends in self.ends],
            directions=None if self.expected.problem() else self.directions,
            name=given.name,
        )


def _outcome(expected: Label, found: Label | None) -> str:
    """The outcome that was found, if it is one, and else the likeliest."""
    weights = log_probs(expected)
    best = best_outcome(weights, BLANK if found is None else found)
    return best[1] if best else BLANK if BLANK in weights else max(weights, key=weights.__getitem__)
