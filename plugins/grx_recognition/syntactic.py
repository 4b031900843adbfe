"""Classes that are grammars, written by hand or recursive: each parses the input, correcting its errors."""

import graphlib
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import ClassVar, TypeAlias

import numpy as np

import grx
from grx import Findings, Grammar, Graph, GrxError, Nonterminal, Parse, Part, option
from grx.values.picture import Pair, Panel
from grx_recognition import engines
from grx_recognition.exact import Exact

Ranking: TypeAlias = list[tuple[int, float, Callable[[], Findings]]]

_SURE = 50.0  # log-odds past which nothing is gained, so that exponentials stay finite


class Syntactic(Exact):
    """Parses the input with the grammar of each class, correcting the errors of images and pen strokes."""

    extractor: ClassVar[str] = "keypoints"

    tolerance: float | None = option(
        None, "How far attributes may stray, as a share of their size; none for no limit.", least=0, most=1e6
    )
    rotate: bool = option(False, "Whether a turned copy is of the same class.")
    mirror: bool = option(False, "Whether a reflected copy is of the same class.")

    def rank(self, graph: Graph, prepared: Sequence[Grammar], count: int) -> Ranking:
        """Graphs that were not made from ink are parsed exactly, unless they may be turned or reflected."""
        posed = self.rotate or self.mirror
        if not posed and ("ink" not in graph.graph_attributes or graph.directions):
            return super().rank(graph, prepared, count)
        if not posed:
            with suppress(GrxError):
                if (exact := super().rank(graph, prepared, count))[0][1]:
                    return exact
        return ranked(graph, dict(enumerate(prepared)), [], self.engine, self.rotate, self.mirror)[:count]


def is_recursive(grammar: Grammar) -> bool:
    order: graphlib.TopologicalSorter[Nonterminal] = graphlib.TopologicalSorter()
    for production in grammar.productions:
        order.add(
            production.left, *(label for label in production.right.labels if isinstance(label, Nonterminal))
        )
    try:
        order.prepare()
    except graphlib.CycleError:
        return True
    return False


def ranked(
    graph: Graph,
    grammars: dict[int, Grammar],
    others: Ranking,
    engine: str | None,
    rotate: bool,
    mirror: bool,
) -> Ranking:
    """The classes of `grammars` by their evidence, among `others`, whose best counts by its fit."""
    found: Ranking = []
    for index, grammar in grammars.items():
        parse = grx.parse(
            grammar, graph, mode="tolerant", rotate=rotate, mirror=mirror, **engines.offered(engine)
        )
        found.append((index, _evidence(parse), partial(_findings, graph, parse)))
    if others:
        fit = min(max(others[0][2]().fit, 1e-6), 1 - 1e-6)
        odds = math.log(fit / (1 - fit))
        found += [(index, odds + math.log(max(score, 1e-300)), explain) for index, score, explain in others]
    found.sort(key=lambda entry: -entry[1])
    total = float(np.logaddexp.reduce([odds for _, odds, _ in found]))
    return [(index, math.exp(odds - total), explain) for index, odds, explain in found]


def _evidence(parse: Parse) -> float:
    return max(parse.evidence or 0.0, -1e6)


def _findings(graph: Graph, parse: Parse) -> Findings:
    """What is extra goes by the nearest node of the input, and what is missing by a node of the member."""

    def nearest(point: Sequence[float] | None) -> int:
        if point is None or graph.points is None:
            return 0
        return int(np.hypot.reduce(graph.points[:, :2] - point[:2], axis=1).argmin())

    def panels(caption: str) -> list[Panel | Pair]:
        shown = (panel for panel in parse.picture().panels if isinstance(panel, Panel))
        return [replace(panel, caption=f"{graph.name or 'input'} as {caption}") for panel in shown]

    derived, corrections = parse.derived or Graph(), parse.corrections
    if derived.points is None:
        matched = np.flatnonzero(np.isin(graph.ids, derived.ids)).tolist()
    else:
        matched = sorted(set(map(nearest, derived.points.tolist())))
    return Findings(
        1 / (1 + math.exp(min(-_evidence(parse), _SURE))),
        parse.accepted,
        str(replace(parse, advice="")),
        tuple(Part("node", node, f"node {graph.ids[node]}") for node in matched),
        tuple(
            Part("node", one.nodes[-1] - 1, one.words)
            for one in corrections
            if one.kind in ("gap", "missing")
        ),
        tuple(Part("node", nearest(one.point), one.words) for one in corrections if one.is_surplus),
        panels,
    )
