"""`elastic` for recognition: histograms make a shortlist, short warps thin it, and full warps decide."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, takewhile
from typing import Self

import numpy as np

from grx import Aligner, Comparison, Family, Graph, GrxWarning, Pool, Variant, option
from grx.values import Attributes, Floats, Ints, Label, Singles
from grx_geometry import kernel, least
from grx_matchers.elastic import strokes
from grx_matchers.elastic.cloud import ROWS
from grx_matchers.elastic.costs import SHORT_ROUNDS, WORST, both_ways, one_way
from grx_matchers.elastic.histograms import SHORTLIST, histogram, histogram_costs
from grx_matchers.elastic.merging import merge
from grx_matchers.elastic.pairing import Drawing, Pairing
from grx_matchers.elastic.registration import basis

# How many go on at each stage, and by how much they may cost more than the best.
_HISTOGRAM_MARGIN = 2.0
_FINALISTS, _SHORT_MARGIN = 8, 6.0
_EARLY = (
    0.15  # the share of the strokes' cost that counts beside the histograms, whose own costs differ little
)
_FAR_BEHIND = 8.0  # the least by which a class that was sorted out costs more than the best
_FEW_NODES = 100  # a larger drawing is slow to align node by node


class ElasticAligner(Aligner):
    """Bends the strokes of an input onto those of each variant. For handwriting, in the plane."""

    rotate: bool = option(False, "Whether a turned copy is of the same class.")

    @classmethod
    def suitability(cls, examples: Sequence[Graph]) -> float:
        """Best for strokes and for large drawings, but a last resort where nodes have labels to go by."""
        flat = [graph for graph in examples if graph.points is not None and graph.points.shape[1] == 2]
        curved = sum("ink" in g.graph_attributes or any(c is not None for c in g.curves) for g in flat)
        large = max(map(len, flat), default=0) > _FEW_NODES
        return 2.0 if 2 * curved > len(flat) or (large and not _are_labelled(flat)) else 0.5 * large

    def adapted(self, classes: Sequence[Sequence[Graph]], pool: Pool) -> Self:
        if _are_labelled(graph for examples in classes for graph in examples):
            message = "elastic compares only shapes, and ignores the labels; matcher=nodewise uses them"
            warnings.warn(f"{message}, within its limit of nodes", GrxWarning, stacklevel=2)
        return self

    def merge(self, examples: Sequence[Graph], most: int) -> Family:
        drawings = [Drawing.of(Variant.of(graph)) for graph in examples]
        return Family(merge(drawings, most, self.rotate), strokes.figures(examples))

    def prepare(self, families: Sequence[Family]) -> "Index":
        return Index(families, self.rotate)

    def scores(self, graph: Graph, prepared: "Index", wanted: int) -> Floats:
        return prepared.scores(graph, wanted)

    def align(self, graph: Graph, prepared: "Index", variant: int) -> Comparison:
        query, model = Drawing.of(Variant.of(graph)), Drawing.of(prepared.variants[variant])
        comparison = Pairing.of(query, model, self.rotate).comparison()
        return replace(comparison, remarks=strokes.remarks(graph, prepared.strokes[variant]))


def _are_labelled(graphs: Iterable[Graph]) -> bool:
    """Whether labels or words tell the nodes or the edges apart. Those of ink only describe its shape."""
    nodes: set[object] = set()
    edges: set[object] = set()
    for graph in graphs:
        if "ink" not in graph.graph_attributes:
            nodes.update(map(_kind, graph.labels, graph.attributes))
            edges.update(map(_kind, graph.edge_labels, graph.edge_attributes) if not graph.directions else ())
    return len(nodes) > 1 or len(edges) > 1


def _kind(label: Label | None, attributes: Attributes) -> object:
    return label or tuple(v for v in attributes.values() if isinstance(v, str) and v[:1].isalpha())


class Index:
    """The clouds of all variants. A trial is a turn of the input against one: turn * variants + variant."""

    def __init__(self, families: Sequence[Family], rotate: bool) -> None:
        self.rotate = rotate
        self.variants = [variant for family in families for variant in family.variants]
        self.owners = np.repeat(np.arange(len(families)), [len(family.variants) for family in families])
        self.strokes = np.array([strokes.of_class(family.figures) for family in families])[self.owners]
        clouds = [Drawing.of(variant).cloud.points for variant in self.variants]
        self.histograms = np.array(list(map(histogram, clouds)))
        self.bank = np.concatenate([cloud.ravel() for cloud in clouds])
        self.starts = np.cumsum([0, *(cloud.size for cloud in clouds)])

    def scores(self, graph: Graph, wanted: int) -> Floats:
        query = Drawing.of(Variant.of(graph))
        if query.blank:
            return np.where(np.diff(self.starts) > 0, -WORST, 0.0)
        clouds = [turn.cloud.points for turn in (query.turns() if self.rotate else [query])]
        stroke_costs = strokes.costs(graph, self.strokes)
        rough = np.concatenate(
            [histogram_costs(histogram(one), self.histograms) + _EARLY * stroke_costs for one in clouds]
        )
        tried = finalists = least(rough, SHORTLIST * (1 + self.rotate), _HISTOGRAM_MARGIN)
        if len(tried) > 1:
            short = (
                self._costs(clouds, tried, SHORT_ROUNDS)
                + rough[tried]
                + stroke_costs[tried % len(stroke_costs)]
            )
            tried, finalists = tried[short.argsort()], tried[least(short, _FINALISTS, _SHORT_MARGIN)]
        costs = np.full(len(self.variants), np.inf)
        np.minimum.at(costs, finalists % len(costs), self._costs(clouds, finalists, 0))
        costs += stroke_costs
        if wanted > 1:
            # These only fill the list: the best class is the same however many are wanted.
            others = self._others(costs, chain(tried, _in_order(rough)), wanted)
            places, floor = others % len(costs), costs.min() + _FAR_BEHIND
            costs[places] = np.maximum(self._costs(clouds, others, 0) + stroke_costs[places], floor)
        return -costs

    def _costs(self, clouds: Sequence[Singles], trials: Ints, rounds: int) -> Floats:
        (turns, variants), costs = np.divmod(trials, len(self.variants)), np.empty(len(trials))
        for turn in set(turns.tolist()):
            costs[turns == turn] = _costs(
                clouds[turn], self.bank, self.starts, variants[turns == turn], rounds
            )
        return costs

    def _others(self, costs: Floats, trials: Iterable[int], wanted: int) -> Ints:
        """The first trial of each further class, until `wanted` classes have one."""
        classes, others = set(self.owners[np.isfinite(costs)]), []
        for trial in takewhile(lambda _: len(classes) < wanted, trials):
            if (owner := self.owners[trial % len(costs)]) not in classes:
                classes.add(owner)
                others.append(trial)
        return np.array(others, np.int64)


def _in_order(values: Floats) -> Iterable[int]:
    """The places of the values, the least first. Seldom are more than a few asked for."""
    yield from least(values, SHORTLIST, np.inf)
    yield from values.argsort(kind="stable")


@kernel
def _costs(query: Singles, bank: Singles, starts: Ints, variants: Ints, rounds: int) -> Floats:
    """The costs of a short warp of the query or, with no `rounds`, the whole costs."""
    bends, costs = basis(query, np.empty((2, 0), np.float32)), np.empty(len(variants))
    for k, variant in enumerate(variants):
        flat = bank[starts[variant] : starts[variant + 1]]
        cloud = flat.reshape(ROWS, len(flat) // ROWS)
        if not len(flat):
            costs[k] = WORST
        else:
            costs[k] = one_way(query, bends, cloud, rounds) if rounds else both_ways(query, bends, cloud)[0]
    return costs
