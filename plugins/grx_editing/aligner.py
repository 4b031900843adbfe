"""`edit-distance` for recognition: the nearest examples vote (Riesen and Bunke, IAM Graph Database, 2008)."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from grx import Aligner, Comparison, EditDistance, Family, Findings, Graph, Part, Variant
from grx.values import Floats
from grx.values.picture import Pair, Panel
from grx_editing.distance import Coded, Costs
from grx_editing.examples import as_graph, as_variant

# Chosen, not tuned: an example that is one edit further away has a twentieth of the vote.
_SHARPNESS = 3.0  # log-likelihood a unit of cost
_REACH = 2.0  # how much further than the nearest an example may be, and still vote
_NAMED = 4  # the operations that a reason names


@dataclass(frozen=True)
class Examples:
    """Those of all classes in a row."""

    variants: list[Variant]
    graphs: list[Coded]
    owners: list[int]


class EditAligner(Costs, Aligner):
    """Keeps every example, and finds the nearest by edit distance. For graphs without coordinates."""

    @classmethod
    def suitability(cls, examples: Sequence[Graph]) -> float:
        return 2.0 * any(graph.points is None and len(graph) for graph in examples)

    def view(self, graph: Graph) -> Graph:
        return graph if graph.directions is None else graph.replace(directions=None)

    def merge(self, examples: Sequence[Graph], most: int) -> Family:
        return Family([replace(as_variant(graph), weight=1 / len(examples)) for graph in examples])

    def prepare(self, families: Sequence[Family]) -> Examples:
        variants = super().prepare(families)
        owners = [owner for owner, family in enumerate(families) for _ in family.variants]
        return Examples(variants, [self.coded(as_graph(variant)) for variant in variants], owners)

    def scores(self, graph: Graph, prepared: Examples, wanted: int) -> Floats:
        """Past the reach, only the nearest example of each of the `wanted` nearest classes counts."""
        query, costs = self.coded(graph), np.full(len(prepared.graphs), math.inf)
        nearest: dict[int, tuple[float, int]] = {}
        voting = listed = math.inf
        for one, floor in self.floors(query, prepared.graphs).items():
            own = nearest.get(owner := prepared.owners[one], (math.inf, 0))
            if floor <= (limit := max(voting, min(own[0], listed))):
                costs[one] = cost = self.cost(query, prepared.graphs[one], limit)
                if (cost, one) < own:
                    nearest[owner] = cost, one
                    leaders = heapq.nsmallest(wanted, nearest.values())
                    voting, listed = (
                        leaders[0][0] + _REACH,
                        leaders[-1][0] if len(leaders) == wanted else listed,
                    )
        counted = costs <= voting
        counted[[one for _, one in heapq.nsmallest(wanted, nearest.values())]] = True
        weights = np.log([variant.weight for variant in prepared.variants])  # so that all votes are equal
        return np.where(counted, -_SHARPNESS * costs - weights, -math.inf)

    def align(self, graph: Graph, prepared: Examples, variant: int) -> Comparison:
        example = prepared.graphs[variant]
        found = self.edit(self.coded(graph), example).between(graph, example.graph)
        fit = max(2 * found.score - 1, 0.0)  # 0 once half of both graphs is edited
        order = np.append(np.argsort(prepared.variants[variant].points[:, 0], kind="stable"), -1)
        comparison = Comparison.of_mapping(fit, order[found.mapping], graph, prepared.variants[variant])
        return replace(comparison, findings=_findings(graph, found, fit))


def _findings(graph: Graph, found: EditDistance, fit: float) -> Findings:
    """The edits that turn the input into the example."""
    steps = found.operations
    extra = [
        Part(s.kind, s.a, s.words.removeprefix("delete ")) for s in steps if s.a is not None and s.b is None
    ]
    missing = [
        Part(s.kind, s.b, s.words.removeprefix("insert ")) for s in steps if s.b is not None and s.a is None
    ]
    ids, arrow, gone = (
        graph.ids,
        "->" if graph.directed else "--",
        {(part.kind, part.index) for part in extra},
    )
    parts = [Part("node", node, f"node {name}") for node, name in enumerate(ids)]
    parts += [
        Part("edge", row, f"edge {ids[u]} {arrow} {ids[v]}")
        for row, (u, v) in enumerate(graph.edges.tolist())
    ]
    matched = tuple(part for part in parts if (part.kind, part.index) not in gone)
    named = ", ".join(map(str, steps[:_NAMED])) + f" and {len(steps) - _NAMED} more" * (len(steps) > _NAMED)
    reason = f"{found.verdict} to the nearest example" + f": {named}" * bool(steps)

    def draw(caption: str) -> list[Panel | Pair]:
        panels = found.picture(f"{graph.name or 'input'} as {caption}").panels
        return [panel for panel in panels if isinstance(panel, Pair)]

    return Findings(fit, True, reason, matched, tuple(missing), tuple(extra), draw)
