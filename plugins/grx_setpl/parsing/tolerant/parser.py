"""Tolerant parsing from end to end: the lattice, the search, the corrections and the verdict."""

import cmath
import math
from contextlib import suppress
from dataclasses import dataclass, replace

import grx
from grx import Grammar, Graph, GrxError, Parse, limits
from grx.errors import counted
from grx.values import LINK
from grx_setpl.parsing.parser import Parser
from grx_setpl.parsing.tolerant import costs, evidence
from grx_setpl.parsing.tolerant.automaton import Automaton
from grx_setpl.parsing.tolerant.corrections import Error, errors
from grx_setpl.parsing.tolerant.drawings import drawing_lattice
from grx_setpl.parsing.tolerant.lattice import Lattice
from grx_setpl.parsing.tolerant.member import Member
from grx_setpl.parsing.tolerant.networks import network_lattice
from grx_setpl.parsing.tolerant.scoring import scoring
from grx_setpl.parsing.tolerant.search import Search
from grx_setpl.tables import Tables

ELEMENTS = 20_000  # the limit on the input's nodes and edges together

_MARGIN = 14.0  # in rank, behind which a hypothesis is dropped; tuned with the prices in `costs`
_NARROW = 3.5  # a margin that is less than the price of any error in a graph without geometry


@dataclass(frozen=True)
class TolerantParser:
    grammar: Grammar
    rotate: bool
    mirror: bool
    beam: int
    limit: int

    def parse(self, graph: Graph) -> Parse:
        limits.require_within(len(graph) + len(graph.edges), ELEMENTS, "nodes and edges to parse tolerantly")
        exact = self._exact(graph)
        member, complete = self.likeliest(graph) if len(graph) else (None, True)
        found = errors(member) if member else []
        odds = self.evidence(member, found) if member else -math.inf
        if exact:
            steps = exact.derivation
            return Parse(
                True, exact.log_probability, steps, graph=graph, evidence=max(odds, 0), derived=exact.graph
            )
        if member is None:
            reason = "as no derivation ended" if len(graph) else "as the input is empty"
            return Parse(False, -math.inf, reason=reason, graph=graph, evidence=odds, complete=complete)
        return self.result(graph, member, found, odds, complete)

    def result(self, graph: Graph, member: Member, found: list[Error], odds: float, complete: bool) -> Parse:
        accepted = odds > 0 or not found
        parse = Parse(
            accepted,
            member.log_probability if accepted else -math.inf,
            member.steps(),
            graph=graph,
            evidence=max(odds, 0) if accepted else odds,
            corrections=tuple(error.correction for error in found),
            derived=member.graph(),
            rotation=math.degrees(cmath.phase(member.placement.turn))
            * (-1 if member.placement.mirrored else 1),
            mirrored=member.placement.mirrored,
            complete=complete,
        )
        return parse if accepted else replace(parse, reason=_reason(found))

    def likeliest(self, graph: Graph) -> tuple[Member | None, bool]:
        """The member with the best score, and whether the search left nothing out."""
        automaton, lattice = self.grammar.derived(Automaton), self._lattice(graph)
        search = Search(automaton, lattice, scoring(automaton, lattice, self.rotate), self.mirror)
        for margin in [_MARGIN] if lattice.drawn else [_NARROW, _MARGIN]:
            placement = search.run(self.beam, margin)
            member = Member(automaton.tables, lattice, placement) if placement else None
            if margin == _MARGIN or (member and not errors(member)):
                break
        return member, search.complete

    def evidence(self, member: Member, found: list[Error]) -> float:
        wrong = sum(error.size for error in found)
        return min(
            evidence.against_clutter(member, self.rotate), evidence.against_other_shapes(member, wrong)
        )

    def _exact(self, graph: Graph) -> Parse | None:
        """The exact parser's verdict, if the graph can be numbered. What that accepts needs no correction."""
        with suppress(GrxError):
            numbered = grx.ie_graph(graph, self.grammar.directions)
            return Parser(self.grammar.derived(Tables), numbered, min(self.limit, 20_000)).run()
        return None

    def _lattice(self, graph: Graph) -> Lattice:
        """Positions count, unless the grammar has no directions or the edges have its relations."""
        directions = self.grammar.directions
        relations = directions.inverses.keys() - {*directions.names, LINK, "here"}
        if graph.points is None or not directions.names:
            return network_lattice(graph, directions)
        if not relations.isdisjoint(graph.edge_labels):
            return network_lattice(grx.ie_graph(graph, directions), directions)
        # With few directions, an edge at the rim of its sector must not cost more than one at 30° otherwise.
        widest = (1 - math.cos(math.pi / 6)) / (1 - math.cos(math.pi / len(directions.names)))
        return drawing_lattice(graph, costs.CONCENTRATION * min(math.sqrt(widest), 1))


def _reason(found: list[Error]) -> str:
    worst = max(found, key=lambda error: error.size).correction
    if worst.kind == "predicate":
        return f"by a predicate: {worst}"
    return f"as the nearest member needs {counted(len(found), 'correction')}; the largest: {worst}"
