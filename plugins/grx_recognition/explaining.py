"""A comparison in words and as a picture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from grx import Comparison, Findings, Graph, Part, Variant
from grx.values import Bools
from grx.values.picture import Layer, Pair, Panel, Tone

_USUAL = 0.5  # a part that is there less often is not missed
_NAMED = 3  # the parts of one sort that a reason names
_REGIONS = "bottom left", "bottom", "bottom right", "left", "middle", "right", "top left", "top", "top right"


def findings(graph: Graph, variant: Variant, comparison: Comparison, threshold: float) -> Findings:
    fit, nodes, edges = float(comparison.fit), comparison.nodes, comparison.edges
    curved = comparison.mapping is None
    ours = Namer(Variant.of(graph), curved, graph.ids)
    matched, extra = tuple(ours.parts(nodes, edges)), tuple(ours.parts(~nodes, ~edges))
    missing = tuple(Namer(variant, curved).parts(*_missed(variant, comparison)))
    clauses = [
        f"{len(matched)} of {len(matched) + len(extra)} parts matched" if len(nodes) else "the input is blank"
    ]
    clauses += [
        f"{what} {listed(parts)}" for what, parts in (("missing", missing), ("extra", extra)) if parts
    ]
    if fit < threshold and not (missing or extra):
        clauses.append("too much out of shape")
    reason, draw = "; ".join([*clauses, *comparison.remarks]), partial(_panels, graph, variant, comparison)
    return Findings(fit, fit >= threshold, reason, matched, missing, extra, draw)


def _missed(variant: Variant, comparison: Comparison) -> tuple[Bools, Bools]:
    """The nodes and edges that the variant usually has and the input lacks."""
    usual = variant.edge_presence * variant.presence[variant.edges].min(axis=1) >= _USUAL
    return ~comparison.variant_nodes & (variant.presence >= _USUAL), ~comparison.variant_edges & usual


def _panels(graph: Graph, variant: Variant, found: Comparison, caption: str) -> list[Panel | Pair]:
    ours = _layer(graph, found.nodes, found.edges, "extra", ~found.nodes, ~found.edges)
    theirs = _layer(
        variant.graph(), found.variant_nodes, found.variant_edges, "missing", *_missed(variant, found)
    )
    name = graph.name or "input"
    if found.mapping is None:
        return [Panel([ours], name), Panel([theirs], caption)]
    return [Pair(ours, theirs, found.mapping, f"{name} as {caption}")]


@dataclass(frozen=True)
class Namer:
    """Names the parts of a drawing by where they lie. Those of handwriting are its strokes and dots."""

    drawn: Variant
    curved: bool
    ids: Sequence[str] = ()

    def parts(self, nodes: Bools, edges: Bools) -> Iterator[Part]:
        ends = self.drawn.edges.tolist()
        joined = {node for pair in ends for node in pair} if self.curved else ()
        for node in np.flatnonzero(nodes).tolist():
            if node not in joined:
                noun = "dot" if self.curved else f"node {self.ids[node]}" if self.ids else "node"
                yield Part("node", node, noun + self._course(node, node))
        for row in np.flatnonzero(edges).tolist():
            u, v = ends[row]
            noun = "stroke" if self.curved else f"edge {self.ids[u]} -- {self.ids[v]}" if self.ids else "edge"
            yield Part("edge", row, noun + self._course(u, v))

    def _course(self, u: int, v: int) -> str:
        first, second = sorted((self._regions[u], self._regions[v]), key=lambda cell: (-(cell // 3), cell))
        return (
            f" at the {_REGIONS[first]}"
            if first == second
            else f" from {_REGIONS[first]} to {_REGIONS[second]}"
        )

    @cached_property
    def _regions(self) -> list[int]:
        """Each node's cell in a 3 × 3 grid over the drawing. A narrow drawing is all in the middle."""
        everything = np.concatenate([self.drawn.points, self.drawn.course])[:, :2] / 2
        low, high = everything.min(axis=0), everything.max(axis=0)
        extent = np.maximum(high - low, (high - low).max() / 3 or 1)
        cells = np.clip((self.drawn.points[:, :2] / 2 - (low + high) / 2) / extent * 3 + 1.5, 0, 2)
        regions: list[int] = (cells.astype(np.int64) @ [1, 3]).tolist()
        return regions


def listed(parts: Sequence[Part]) -> str:
    more = f" and {len(parts) - _NAMED} more" if len(parts) > _NAMED else ""
    return ", ".join(map(str, parts[:_NAMED])) + more


def _layer(graph: Graph, nodes: Bools, edges: Bools, tone: Tone, odd_nodes: Bools, odd_edges: Bools) -> Layer:
    def tones(found: Bools, odd: Bools) -> dict[int, Tone]:
        return {k: "matched" if found[k] else tone for k in np.flatnonzero(found | odd).tolist()}

    return Layer(graph, "faint", tones(nodes, odd_nodes), tones(edges, odd_edges), {}, {})
