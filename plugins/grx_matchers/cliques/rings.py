"""The cliques of a graph: each node with the ring of its neighbours."""

from typing import NamedTuple

import numpy as np

from grx.values import Ints
from grx_matchers.shapes import Mesh

LARGEST = 12  # a clique keeps this many of a hub's neighbours: the nearest, or those of the highest degree
_MOST_HOLDERS = 256  # and a hub stays in the cliques of this many


class Rings(NamedTuple):
    mesh: Mesh  # its adjacency lists are the rings, in their cyclic order
    holder_offsets: Ints
    holders: Ints  # from holder_offsets[u] up to holder_offsets[u + 1]: the cliques whose ring holds u
    census: Ints  # how many rings there are of each length
    order: Ints  # the nodes from the centre outwards, so that no step depends on their numbering


def rings_of(mesh: Mesh) -> Rings:
    """Rings run anticlockwise in the plane. Space has no such order, so there they run from near to far."""
    size, degrees = len(mesh.points), np.diff(mesh.offsets)
    centres, members = np.repeat(np.arange(size), degrees), mesh.neighbours
    offsets = mesh.points[members] - mesh.points[centres]
    lengths = (offsets**2).sum(axis=1).round(12) if mesh.dimensions else -degrees[members]
    ranks = np.arange(len(members)) - mesh.offsets[centres]
    kept = np.lexsort((lengths, centres))[ranks < LARGEST]
    if degrees.max(initial=0) > _MOST_HOLDERS:  # each edge stands twice, so `ranks` serves the members too
        kept = kept[np.isin(kept, np.lexsort((lengths, members))[ranks < _MOST_HOLDERS])]
    if mesh.dimensions == 2:  # neighbours that lie in one direction stay in the order of their distances
        turns = (np.arctan2(offsets[kept, 1], offsets[kept, 0]) / (2 * np.pi)).round(10) % 1
        kept = kept[np.lexsort((turns, centres[kept]))]
    centres, members = centres[kept], members[kept]
    sizes = np.bincount(centres, minlength=size)
    return Rings(
        mesh._replace(offsets=_offsets(sizes), neighbours=members),
        _offsets(np.bincount(members, minlength=size)),
        centres[np.argsort(members, kind="stable")],
        np.bincount(sizes, minlength=LARGEST + 1),
        np.lexsort((-degrees, (mesh.points**2).sum(axis=1).round(12))),
    )


def _offsets(counts: Ints) -> Ints:
    return np.concatenate([[0], np.cumsum(counts)])
