"""How the input differs from a member, in words. Nodes go by their numbers in the member, from 1."""

import cmath
import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import networkx as nx

from grx import Correction
from grx.errors import counted
from grx.values.predicates import text
from grx_setpl.labels import label_text
from grx_setpl.parsing.input_graph import edge_text
from grx_setpl.parsing.tolerant import costs
from grx_setpl.parsing.tolerant.constraints import Predicate
from grx_setpl.parsing.tolerant.member import Member
from grx_setpl.parsing.tolerant.scoring import KEY_POINTS, edge_fit, node_fit

_SLACK = math.radians(22.5)  # no hand is surer of a direction, however many a grammar has
_STRAIGHT_ON = math.radians(30)  # a spur within this angle of an edge's course is an overshoot
_SPUR = 0.5  # in typical edges, the longest
_BENT = 2.0  # the cost of bending above which an edge is reported


class Error(NamedTuple):
    """A correction with its `size`: 1 for as much as a typical edge that is missing or extra."""

    correction: Correction
    size: float


def errors(member: Member) -> list[Error]:
    return list(chain(_of_nodes(member), _of_edges(member), _unexplained(member), _of_predicates(member)))


def _error(member: Member, kind: str, words: str, size: float, nodes: list[int], *places: int) -> Error:
    """At the mean of `places`, or else of the nodes'."""
    lattice, point = member.lattice, None
    places = places or tuple(member.places[node] for node in nodes)
    if lattice.drawn and places:
        middle = complex(lattice.points[list(places)].mean())
        point, words = (middle.real, middle.imag), f"{words}, near ({middle.real:.4g}, {middle.imag:.4g})"
    return Error(Correction(kind, words, tuple(node + 1 for node in nodes), point), size)


def _name(member: Member, node: int) -> str:
    called = member.lattice.graph.ids[member.places[node]] if not member.lattice.drawn else str(node + 1)
    return f"node {node + 1}" + (f" (called {called})" if called != str(node + 1) else "")


def _of_nodes(member: Member) -> Iterator[Error]:
    lattice, sharing = member.lattice, defaultdict(list)
    for node, place in enumerate(member.places):
        sharing[place].append(node)
    for place, nodes in sharing.items():
        found = lattice.labels[place]
        fits = {node: node_fit(lattice, member.expected.labels[node], found) is not None for node in nodes}
        owner = max(nodes, key=lambda node: (fits[node], member.degrees[node]))
        if not fits[owner]:
            seen = "no label" if found is None else f"the label {label_text(found)}"
            words = f"{_name(member, owner)} has {seen}, not {label_text(member.expected.labels[owner])}"
            yield _error(member, "label", words, 0.2 if member.labels[owner] in KEY_POINTS else 1, [owner])
        for node in (node for node in nodes if node != owner):
            if member.degrees[node] == 1 and lattice.drawn:
                yield _error(member, "missing", f"the stroke to node {node + 1} is missing", 0.5, [node])
            elif lattice.drawn:
                yield _error(
                    member, "merged", f"nodes {owner + 1} and {node + 1} are drawn as one", 1, [owner, node]
                )
            else:
                words = f"node {node + 1} is missing, or is merged with {_name(member, owner)}"
                yield _error(member, "missing", words, 1, [node])


def _of_edges(member: Member) -> Iterator[Error]:
    lattice, size, passed = member.lattice, len(member.lattice.points), set[int]()
    sector = math.pi / max(len(member.directions.names), 1)
    slack = max(sector, _SLACK if lattice.drawn else 0) + 1e-9
    for row, (route, items) in enumerate(zip(member.routes, member.items, strict=True)):
        nodes, (source, target) = list(member.edges[row]), member.ends[row]
        edge = f"the edge {edge_text(*member.edges[row], member.expected.edge_labels[row])}"
        if not member.inked[row] or (source == target and nodes[0] != nodes[1]):
            continue
        if route is None or lattice.gaps[route] == 1:
            yield _error(member, "missing", f"{edge} is missing", 1.5 if lattice.drawn else 1, nodes)
            continue
        if gap := float(lattice.gaps[route]):
            yield _error(member, "gap", f"{edge} has a gap of {max(gap, 0.01):.0%} of its length", gap, nodes)
        found, deviation = member.found_label(row), member.deviation(row)
        if found is not None and edge_fit(member.directions, member.expected.edge_labels[row], found) is None:
            yield _error(member, "label", f"{edge} has the label {label_text(found)}", 1, nodes)
        elif deviation > slack:
            words = f"{edge} is {math.degrees(deviation):.0f}° off its direction"
            yield _error(member, "direction", words, min((deviation - slack) / _SLACK, 1), nodes)
        segments = [item for item in items if item >= size]
        if twice := sum(lattice.sizes[item] for item in passed.intersection(segments)):
            words = f"{edge} runs along another, as if a node were split in two"
            yield _error(member, "split", words, float(twice / lattice.sizes[segments].sum()), nodes)
        passed.update(segments)
        inner = [item for item in items if item < len(lattice.graph)]
        if not lattice.drawn and inner:
            yield _error(
                member, "extra", f"{edge} has an extra node, {lattice.graph.ids[inner[0]]}", 1, nodes
            )
        elif lattice.bends[route] > _BENT:
            yield _error(member, "bend", f"{edge} is bent", 0.5, nodes)
        elif corners := [place for place in inner if lattice.arms[place] == 2]:
            yield _error(member, "bend", f"{edge} has a kink", 0, nodes, corners[0])


def _unexplained(member: Member) -> Iterator[Error]:
    """Each connected piece of what the member does not account for."""
    lattice, size, explained = member.lattice, len(member.lattice.points), member.explained
    left: nx.Graph[int] = nx.Graph()
    left.add_nodes_from((~explained).nonzero()[0].tolist())
    for item in [item for item in left if item >= size]:
        left.add_edges_from(
            (item, end) for end in lattice.segments[item - size].tolist() if not explained[end]
        )
    nodes = {place: node for node, place in enumerate(member.places)}
    courses = defaultdict(list)  # the directions in which edges arrive at each place
    for source, target in member.ends:
        courses[target].append(lattice.points[target] - lattice.points[source])
        courses[source].append(lattice.points[source] - lattice.points[target])
    for piece in map(sorted, nx.connected_components(left)):
        places, segments = [i for i in piece if i < size], [i - size for i in piece if i >= size]
        joints = sorted({end for end in lattice.segments[segments].ravel().tolist() if explained[end]})
        at = [nodes[joint] for joint in joints if joint in nodes]
        if not lattice.drawn:
            yield _error(
                member, "extra" if joints else "stray", _elements(member, places, joints), len(piece), at
            )
            continue
        amount, length = 2 * lattice.values[piece].sum() / costs.INK, lattice.sizes[piece].sum()
        if not joints:
            yield _error(member, "stray", "a stray mark", amount, [], *places)
            continue
        kind, words = "extra", "an extra stroke" if len(segments) == 1 else "extra strokes"
        if len(joints) == 1 and places:
            reach = max((lattice.points[place] - lattice.points[joints[0]] for place in places), key=abs)
            simple = all(lattice.arms[place] <= 2 for place in places)
            if simple and any(
                way and abs(cmath.phase(reach / way)) < _STRAIGHT_ON for way in courses[joints[0]]
            ):
                kind, words, amount = "overshoot", "a stroke overshoots", amount * costs.OVERSHOOT
            elif length < _SPUR:
                kind, words = "spur", "a spur"
        words += f" at node {at[0] + 1}" if len(at) == len(joints) == 1 else ""
        yield _error(member, kind, words, amount, at, *joints, *places)


def _elements(member: Member, places: list[int], joints: list[int]) -> str:
    ids = member.lattice.graph.ids
    if not places:
        return f"the edge between {ids[joints[0]]} and {ids[joints[-1]]} is extra"
    listed = ", ".join([*(ids[place] for place in places[:6]), *["..."] * (len(places) > 6)])
    return f"{counted(len(places), 'extra node')}: {listed}"


def _of_predicates(member: Member) -> Iterator[Error]:
    for constraint, nodes in member.placement.constraints:
        places = [member.places[node] for node in nodes]
        if isinstance(constraint, Predicate) and (fault := constraint.fault(member.lattice, places)):
            where = f" at {_name(member, nodes[0])}" if nodes else ""
            words = f"expected {text(constraint.expression)}{where}, but {fault}"
            yield _error(member, "predicate", words, math.inf, nodes)
