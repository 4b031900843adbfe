"""Finding the members of a language on a page: parse each group of strokes, take the member out, and repeat.

A member is a hit if it accounts for its whole group, as in parsing. It is also one if it stands far out from
clutter and little else lies within its box, so that it may touch other ink.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from grx import Graph, Parse, limits
from grx.values import LINK, Bools, Ints
from grx_setpl.parsing.tolerant import costs, evidence
from grx_setpl.parsing.tolerant.corrections import errors
from grx_setpl.parsing.tolerant.member import Member
from grx_setpl.parsing.tolerant.parser import ELEMENTS, TolerantParser

# Tuned with the prices in `costs`.
_REACH = 0.4  # as a share of its own length, how far a loose stroke may fall short of its group
_STANDS_OUT = 11.0  # the log-odds against clutter that parts of other doodles did not reach
_FAILURES = 2  # members of one group that may be rejected before the rest of it is given up
_SAMPLES = 9  # points along each edge


def members(parser: TolerantParser, page: Graph) -> Iterator[Parse]:
    page.require_points("finding members on a page")
    page = _part(
        page, np.array([row for row, label in enumerate(page.edge_labels) if label != LINK], np.int64)
    )
    waiting = [(group, True, _FAILURES) for group in _groups(page)]
    while waiting:
        group, whole, failures = waiting.pop()
        limits.require_within(
            len(group) + len(group.edges), ELEMENTS, "nodes and edges in one group of strokes"
        )
        member, _ = parser.likeliest(group)
        if member is None or not (taken := _edges_taken(member)).any():
            continue
        if (odds := _evidence(parser, member, whole)) > 0:
            own = [error for error in errors(member) if error.correction.kind not in ("extra", "stray")]
            yield parser.result(_part(group, np.flatnonzero(taken)), member, own, odds, complete=False)
        if failures := failures - (odds <= 0):
            waiting += [(rest, False, failures) for rest in _groups(_part(group, np.flatnonzero(~taken)))]


def _evidence(parser: TolerantParser, member: Member, whole: bool) -> float:
    """What is left of a group once a member is taken out is not `whole`, and must stand out."""
    lattice, found = member.lattice, errors(member)
    upright = (
        -lattice.points.conj() if member.placement.mirrored else lattice.points
    ) / member.placement.turn
    own, middles = upright[member.places], upright[lattice.segments].mean(axis=1)
    inside = ~member.explained[len(upright) :]
    for axis in np.real, np.imag:
        inside &= (axis(own).min() < axis(middles)) & (axis(middles) < axis(own).max())
    wrong = sum(error.size for error in found if not error.correction.is_surplus)
    wrong += lattice.values[len(upright) :][inside].sum() / (costs.INK / 2)
    clutter = evidence.against_clutter(member, parser.rotate) - _STANDS_OUT
    odds = min(clutter, evidence.against_other_shapes(member, wrong))
    return max(odds, parser.evidence(member, found)) if whole else odds


def _edges_taken(member: Member) -> Bools:
    """The edges of the group that the member explains a part of, and those that dangle from its nodes."""
    lattice, graph = member.lattice, member.lattice.graph
    taken = np.zeros(len(graph.edges), bool)
    taken[lattice.rows[member.explained[len(lattice.points) :]]] = True
    lengths = np.bincount(lattice.rows, lattice.sizes[len(lattice.points) :], len(taken))
    dangling = (lattice.arms[graph.edges] == 1).any(axis=1) & member.explained[graph.edges].any(axis=1)
    taken[dangling & (lengths < 1)] = True
    return taken


def _groups(graph: Graph) -> list[Graph]:
    """The connected pieces, joined where a loose end comes close to another piece."""
    if not len(graph.edges):
        return []
    lines = [graph.polyline(row)[:, :2] @ [1, 1j] for row in range(len(graph.edges))]
    along = [np.interp(np.linspace(0, len(line) - 1, _SAMPLES), range(len(line)), line) for line in lines]
    samples, points = np.concatenate(along), graph.require_points("grouping strokes")[:, :2]
    rows, sides = np.nonzero(np.bincount(graph.edges.ravel())[graph.edges] == 1)
    loose, other = graph.edges[rows, sides], graph.edges[rows, 1 - sides]
    reach = _REACH * np.hypot(*(points[loose] - points[other]).T)
    near = KDTree(np.stack([samples.real, samples.imag], axis=1)).query_ball_point(points[loose], reach)
    met = [
        (end, graph.edges[s // _SAMPLES, 0]) for end, found in zip(loose, near, strict=True) for s in found
    ]
    pairs = np.concatenate([graph.edges, np.array(met, np.int64).reshape(-1, 2)])
    joined = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(graph), len(graph)))
    groups = connected_components(joined, directed=False)[1][graph.edges[:, 0]]
    order = np.argsort(groups, kind="stable")
    return [_part(graph, own) for own in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)]


def _part(graph: Graph, rows: Ints) -> Graph:
    """The drawing of some edges, with the nodes that they have."""
    nodes, edges = np.unique(graph.edges[rows], return_inverse=True)
    return Graph(
        graph.require_points("a part of a drawing")[nodes],
        edges.reshape(-1, 2),
        ids=[graph.ids[node] for node in nodes],
        labels=[graph.labels[node] for node in nodes],
        attributes=[graph.attributes[node] for node in nodes],
        edge_attributes=[graph.edge_attributes[row] for row in rows],
        curves=[graph.curves[row] for row in rows],
        graph_attributes=graph.graph_attributes,
    )
