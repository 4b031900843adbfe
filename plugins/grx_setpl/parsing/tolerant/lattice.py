"""The input as the search sees it: places where a node may be, and routes that an edge may take between them.

Places and the segments between them are *items*, numbered in that order. A route lists the items that it
runs through. Each item can be explained once, which gains its value; a second use has a price.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from grx import Graph
from grx.values import Complexes, Floats, Ints, Label, Value
from grx_setpl.parsing.tolerant import costs

DEGREES = 8  # nodes of more edges than this are ranked alike


class Routes(NamedTuple):
    """At most one from a place to another, sorted by source and then by target."""

    first: Ints  # (places + 1,) the first route from each place
    target: Ints
    label: Ints  # an index into `Lattice.edge_labels`
    cost: Floats
    forfeit: Floats  # an estimate of what is lost by passing junctions, which only ranks
    heading: Complexes  # the direction, whose length is its concentration
    first_item: Ints  # (routes + 1,)
    item: Ints
    reuse: Floats  # for each entry of `item`, the price if it is explained already


@dataclass(frozen=True)
class Lattice:
    """The first places are the nodes of `graph`. If it is not `drawn`, its edges are the segments."""

    graph: Graph
    drawn: bool
    points: Complexes  # (places,) in the input's own coordinates
    labels: list[Label | None]  # of the places
    edge_labels: list[Label | None]  # that routes have; None fits any label
    routes: Routes
    segments: Ints  # (segments, 2) their places
    rows: Ints  # (segments,) the edge of `graph` that each lies on
    values: Floats  # (items,)
    sizes: Floats  # (items,) in typical edges
    gaps: Floats  # (routes,) the share of each that nothing backs
    bends: Floats  # (routes,) the part of its cost that is for not being straight
    arms: Ints  # (places,) the segments that meet at each
    place_costs: Floats  # (places,)
    tip_costs: Floats  # (places,) of a node of one edge that shares the place with its neighbour
    mismatch: Floats  # (places, DEGREES + 1) how ill each suits a node of so many edges

    def route(self, source: int, target: int) -> int | None:
        first, end = self.routes.first[source : source + 2]
        route = int(first + np.searchsorted(self.routes.target[first:end], target))
        return route if route < end and self.routes.target[route] == target else None

    def items(self, route: int | None) -> list[int]:
        first = self.routes.first_item
        return [] if route is None else self.routes.item[first[route] : first[route + 1]].tolist()

    def attributes(self, place: int, other: int | None = None) -> dict[str, Value]:
        """Those of a place, or of the longest segment towards an `other`, with the `length` if drawn."""
        if other is None:
            return dict(self.graph.attributes[place]) if place < len(self.graph) else {}
        found: dict[str, Value] = {}
        if self.drawn:
            found["length"] = float(abs(self.points[place] - self.points[other]))
        if segments := [item for item in self.items(self.route(place, other)) if item >= len(self.points)]:
            longest = max(segments, key=self.sizes.__getitem__) - len(self.points)
            found |= self.graph.edge_attributes[self.rows[longest]]
        return found


def surplus(size: int, places: Ints, weights: Floats) -> Floats:
    """For each place and degree, the `weights` of the arms at `places` beyond so many of the heaviest."""
    order = np.lexsort((-weights, places))
    places, weights = places[order], weights[order]
    ranks = np.arange(len(places)) - np.searchsorted(places, places)
    table = np.zeros((size, DEGREES + 1))
    np.add.at(table, (places, np.minimum(ranks, DEGREES)), weights)
    return np.cumsum(table[:, ::-1], axis=1)[:, ::-1]


def mismatch(size: int, places: Ints, weights: Floats) -> Floats:
    """The arms that a node of each degree would leave over at each place, or would lack there."""
    lacking = np.maximum(np.arange(DEGREES + 1) - np.bincount(places, minlength=size)[:, None], 0)
    left_over = np.minimum(surplus(size, places, weights), costs.MOST_ARMS)
    table: Floats = costs.SURPLUS_ARM * left_over + costs.LACKING_ARM * lacking
    return table
