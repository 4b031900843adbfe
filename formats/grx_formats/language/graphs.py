"""From the statements between braces to a `Graph`."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any
from unicodedata import normalize

import numpy as np

from grx import Directions, Graph, limits
from grx.values import (
    Label,
    Location,
    ascending,
    conflicting_edges,
    edge_label_problem,
    frozen,
    ie_problems,
    sibling_warnings,
)
from grx_formats.language.labels import Scope, attributes_of, curve_of, label_of, report_repeats
from grx_formats.language.report import Report
from grx_formats.language.syntax import Block, Broken, Declaration, Edge, Node, Numbers, Setting, name_of

_MOST_CANDIDATES = 2000  # among which to look for the name that was meant


def is_number(name: str) -> bool:
    return name.isdecimal() and name.isascii() and len(name) < 10


def looks_like_ie(
    *, size: int, arrows: int, lines: int, placed: bool, numbered: bool, labelled: bool
) -> bool:
    """Whether a graph that does not say so itself is an IE graph."""
    if placed:
        return bool(arrows and numbered and not lines)
    return bool(arrows) or (size == 1 and labelled and not lines)


def graph_of(block: Block, scope: Scope, report: Report, *, warn: bool) -> Graph:
    body = Body(block, report)
    scope = scope.within([*body.lines[Declaration], *body.lines[Broken]], report)
    names = {"name": name_of(block.name), "category": name_of(block.category)}
    if scope.names is None or body.directed or not body.is_ie():
        return body.graph(None, **names)
    body.put_in_order()
    directions = scope.directions
    graph = body.graph(directions, **names)
    parts = len(graph), graph.edges, graph.edge_labels, directions
    problems = [] if scope.damaged else list(ie_problems(*parts))
    if scope.damaged or problems:
        for problem in problems:
            if problem.code == "unknown-direction":
                advice = f"{problem.help}; declare others by `directions` or `relations`"
                report.add_problem(replace(problem, help=advice), body.locate)
            elif not (body.damaged and problem.code == "numbering"):
                report.add_problem(problem, body.locate)
        return graph
    for problem in sibling_warnings(*parts) if warn and not body.damaged else ():
        report.add_problem(problem, body.locate)
    edges, labels, curves = ascending(graph.edges, graph.edge_labels, graph.curves, directions)
    numbered: dict[str, Any] = {
        "edges": edges,
        "edge_labels": labels,
        "curves": curves,
        "directions": directions,
    }
    return Graph.unchecked(**vars(graph) | numbered)


class Body:
    """The nodes, edges and other statements of a block. What is wrong is reported and left out."""

    def __init__(self, block: Block, report: Report) -> None:
        self.block, self.report, self.directed = block, report, block.head[0] == "digraph"
        self.lines: dict[type, list[Any]] = defaultdict(list)
        for line in block.lines:
            for statement in line if type(line) is list else (line,):
                self.lines[type(statement)].append(statement)
        self.edges: list[Edge] = self.lines[Edge]
        self.nodes: list[Node] = self.lines[Node] or self._implied_nodes()
        self.damaged = any(text for (text,) in self.lines[Broken])  # by an error, so parts may be missing
        if len(self.nodes) > limits.NODES:
            message = f"{len(self.nodes):,} nodes are past the limit of {limits.NODES:,}"
            report.give_up("limit", block.head[1], message, "split the graph")
        self.number = {name_of(node.name): i for i, node in enumerate(self.nodes)}
        if len(self.number) < len(self.nodes):
            names = [node.name for node in self.nodes]
            report_repeats(names, "repeated-node", "node {} is declared twice", report)
            self.damaged = True
            self._renumber([self.nodes[i] for i in self.number.values()])

    def is_ie(self) -> bool:
        lines = sum(edge.label is None for edge in self.edges)
        if any(line.keyword == "directions" for line in self.lines[Declaration]) and not lines:
            return True
        return looks_like_ie(
            size=len(self.nodes),
            arrows=len(self.edges) - lines,
            lines=lines,
            placed=any(node.place for node in self.nodes),
            numbered=all(is_number(node.name[0]) for node in self.nodes),
            labelled=all(node.label for node in self.nodes),
        )

    def put_in_order(self) -> None:
        """Sort numbered nodes, and check that each stands at its number."""
        if all(node.name[0] == str(place) for place, node in enumerate(self.nodes, 1)):
            return
        if all(is_number(node.name[0]) for node in self.nodes):
            self._renumber(sorted(self.nodes, key=lambda node: int(node.name[0])))
        for place, ((name, at), *_) in enumerate(self.nodes, 1):
            if is_number(name) and int(name) != place and not self.damaged:
                message = f"node {name} breaks the numbering: number {place} must come next"
                self.report.add("numbering", at, message, "number the nodes 1, 2, 3, ... with no gaps")
                self.damaged = True

    def graph(self, directions: Directions | None, name: str = "", category: str = "") -> Graph:
        """The graph, not yet checked as an IE graph. `directions` give the inverses of its labels."""
        report, nodes, points = self.report, self.nodes, self._points()
        dimensions = next((len(node.place[0]) for node in nodes if node.place), 0)
        ends = self._ends()
        labels = [label_of(edge.label, report) for edge in self.edges]
        attributes = [attributes_of(edge.attributes, report) for edge in self.edges]
        curves = [curve_of(edge.curve, dimensions, report) for edge in self.edges]
        if len(ends) > 1 and len(set(self._pairs(ends))) < len(ends):
            columns: list[list[Any]] = [self.edges, ends, labels, attributes, curves]
            self.edges, ends, labels, attributes, curves = self._without_repeats(columns, directions)
        return Graph.unchecked(  # the constructor's checks were made above, with source positions
            len(nodes),
            np.array(ends, np.int64).reshape(-1, 2),
            points=frozen(np.array(points)) if points else None,
            ids=tuple(self.number),
            labels=tuple([label_of(node.label, report) for node in nodes]),
            attributes=tuple([attributes_of(node.attributes, report) for node in nodes]),
            edge_labels=tuple(labels),
            edge_attributes=tuple(attributes),
            curves=tuple([frozen(np.array(curve)) if curve and points else None for curve in curves]),
            directed=self.directed,
            graph_attributes=attributes_of(self.lines[Setting], report),
            name=name,
            category=category,
        )

    def locate(self, part: Location) -> int:
        """The offset of ("nodes", i) or ("edges", i)."""
        if part[0] == "nodes":
            return self.nodes[int(part[1])].name[1]
        edge = self.edges[int(part[1])]
        return (edge.label or edge.source)[1]

    def _implied_nodes(self) -> list[Node]:
        """A graph that declares no nodes has those that its edges name."""
        words = {name_of(end): end for edge in self.edges for end in (edge.source, edge.target)}
        return [Node(word, None, None, None) for word in words.values()]

    def _renumber(self, nodes: list[Node]) -> None:
        self.nodes, self.number = nodes, {name_of(node.name): i for i, node in enumerate(nodes)}

    def _points(self) -> list[Numbers] | None:
        first = next((node for node in self.nodes if node.place), None)
        if first is None or first.place is None:
            return None
        errors, dimensions = self.report.errors, len(first.place[0])
        for (name, at), _, place, _ in self.nodes:
            if place is None:
                help = "place every node, as in `a at (0, 0)`, or none"
                self.report.add("position", at, f"node {name} has no position", help, [first.place[1]])
            elif len(place[0]) not in (2, 3):
                message = f"a position has 2 or 3 coordinates, not {len(place[0])}"
                help = "write decimals with a point, as in (0.5, 1.5)"
                self.report.add("position", place[1], message, help)
            elif len(place[0]) != dimensions and dimensions in (2, 3):
                message = (
                    f"node {name} has {len(place[0])} coordinates, but node {first.name[0]} has {dimensions}"
                )
                self.report.add("position", place[1], message, "give all nodes as many", [first.place[1]])
            elif not all(map(math.isfinite, place[0])):
                self.report.add("position", place[1], "coordinates must be finite", "give each as a number")
        return [node.place[0] for node in self.nodes if node.place] if errors == self.report.errors else None

    def _ends(self) -> list[tuple[int, int]]:
        number = self.number
        try:
            return [(number[name_of(edge.source)], number[name_of(edge.target)]) for edge in self.edges]
        except KeyError:
            self.damaged = True
            self.edges = list(self._edges_between_known_nodes())
            return self._ends()

    def _pairs(self, ends: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """The same for two listings of one edge."""
        return ends if self.directed else [(u, v) if u < v else (v, u) for u, v in ends]

    def _edges_between_known_nodes(self) -> Iterator[Edge]:
        for edge in self.edges:
            unknown = [end for end in (edge.source, edge.target) if name_of(end) not in self.number]
            for word in unknown:
                if word[0] not in self._suppressed:
                    self._suppressed.add(word[0])
                    help = self._advice_on(name_of(word))
                    self.report.add("unknown-node", word[1], f"unknown node {word[0]}", help)
            if not unknown:
                yield edge

    def _advice_on(self, unknown: str) -> str:
        if any(normalize(form, unknown) in self.number for form in ("NFC", "NFD")):
            return "its accents are encoded in another way where it is declared; copy the name from there"
        candidates = self.number if len(self.number) < _MOST_CANDIDATES and len(unknown) < 99 else ()
        near = get_close_matches(unknown, candidates, n=1, cutoff=0.7)
        return f"did you mean `{near[0]}`?" if near else "declare it on a line of its own"

    @cached_property
    def _suppressed(self) -> set[str]:
        """Unknown names not to report: those already reported, and those in a broken statement."""
        return {word for (text,) in self.lines[Broken] for word in re.findall(r'"[^"]*"|[^\s:(\["-]+', text)}

    def _without_repeats(self, columns: list[list[Any]], directions: Directions | None) -> list[list[Any]]:
        def inverse(label: Label) -> object:
            if directions is None:
                return label
            return None if edge_label_problem(label, directions.order) else directions.inverse(label)

        edges, ends, labels, attributes, curves = columns
        for first, row in conflicting_edges(ends, labels, attributes, curves, inverse, self.directed):
            source, _, target, _, _ = edges[row]
            message = f"{source[0]} and {target[0]} are joined twice, by edges that differ"
            help = "two nodes have one edge at most: merge the two, or put a node in the middle of one"
            self.report.add("repeated-edge", source[1], message, help, [edges[first].source[1]])
        rows = sorted({pair: row for row, pair in reversed(list(enumerate(self._pairs(ends))))}.values())
        return [[column[row] for row in rows] for column in columns]
