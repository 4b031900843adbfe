from collections.abc import Sequence

import numpy as np

import grx
from grx_zoning.ink import sampled


class Chamfer(grx.Aligner):
    """Lay the input on a variant by centre and size, and see which strokes have ink near them."""

    reach: float = grx.option(0.2, "How far away ink may be, in radii of the drawing.", above=0)

    def prepare(self, families: Sequence[grx.Family]) -> list:
        return [(variant, sampled(variant)) for family in families for variant in family.variants]

    def align(self, graph: grx.Graph, prepared: list, variant: int) -> grx.Comparison:
        model, (theirs, their_edges) = prepared[variant]
        ours, our_edges = sampled(drawn := grx.Variant.of(graph))
        gaps = np.abs(ours[:, None] - theirs) / self.reach
        forth, back = gaps.min(axis=1, initial=9), gaps.min(axis=0, initial=9)
        fit = np.exp(-(np.concatenate([forth, back]) ** 2)).sum() / max(len(forth) + len(back), 1)
        return grx.Comparison(fit, None, *found(drawn, our_edges, forth), *found(model, their_edges, back))


def found(drawn: grx.Variant, edges: np.ndarray, gaps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which nodes and edges have a partner: the edges that are within reach on average, and their ends."""
    near = np.bincount(edges, gaps - 1, len(drawn.edges)) < 0
    return np.isin(np.arange(len(drawn)), drawn.edges[near]), near
