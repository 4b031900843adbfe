from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from grx import Graph, Match, option
from grx.values import Floats, frozen
from grx_matchers.growth.neighbourhoods import Neighbourhoods, neighbourhoods
from grx_matchers.growth.search import Effort, Outcome, search
from grx_matchers.growth.windows import search_windows
from grx_matchers.labels import LabelMatcher
from grx_matchers.posteriors import new_posteriors
from grx_matchers.shapes import FREE, Freedom, Shape, agreement, conclude, require_same_space
from grx_matchers.traits import Columns, columns, shared_traits

_WHOLE = 150  # nodes, up to which graphs are taken whole
_WHOLE_IF_NEEDED = 400  # and up to which they are if windows match less than half
_SLOTS_A_NODE = 4  # a wider beam gains nothing on a small graph
_FLIP = np.array([-1.0, 1.0, 1.0])  # swaps left and right


@dataclass(frozen=True)
class Prepared:
    shape: Shape
    surroundings: Neighbourhoods | None  # None for the empty graph
    columns: Columns
    mirrored: "Prepared | None" = None


class ProcrustesGrowth(LabelMatcher):
    """Grow a match from seeds, by local Procrustes fits: 2D or 3D, with outliers and bending, at any size."""

    rotate: bool = option(True, "Whether one graph may be a turned copy of the other.")
    rescale: bool = option(True, "Whether the graphs may differ in scale.")
    mirror: bool = option(False, "Whether one graph may be a mirror image of the other.")
    starts: int = option(12, "The most places from which a match is grown.", least=1, most=10_000)
    width: int = option(64, "The most partial matches that a start keeps at a time.", least=1, most=1024)

    def prepare(self, graph: Graph) -> Prepared:
        points = graph.require_points("procrustes-growth")
        prepared = self.prepared(Shape.of(self.heeded(graph)))
        if not self.mirror:
            return prepared
        image = replace(
            Shape.of(Graph(points * _FLIP[: points.shape[1]], graph.edges)), graph=prepared.shape.graph
        )
        return replace(prepared, mirrored=self.prepared(image))

    def prepared(self, shape: Shape) -> Prepared:
        surroundings = neighbourhoods(shape.mesh) if len(shape) else None
        return Prepared(shape, surroundings, columns(shape.graph))

    def distances(self, query: Prepared, models: Sequence[Prepared]) -> Floats:
        scores = []
        for model in models:
            source, best, freedom = self._best_side(query, model)
            score = agreement(source.shape.mesh, model.shape.mesh, best.mapping, freedom)[0]
            scores.append(score * query.shape.labels.agreement(model.shape.labels, best.mapping))
        return np.array([1 - score for score in scores], np.float64)

    def match(self, a: Prepared, b: Prepared) -> Match:
        source, best, freedom = self._best_side(a, b)
        confidence = best.posteriors.confidence(best.mapping)
        found = conclude(source.shape, b.shape, best.mapping, best.converged, confidence, freedom)
        if source is a or found.transform is None:
            return found
        rotation = frozen(_FLIP[: len(found.transform.rotation), None] * found.transform.rotation)
        return replace(found, transform=replace(found.transform, rotation=rotation))

    def _best_side(self, a: Prepared, b: Prepared) -> tuple[Prepared, Outcome, Freedom]:
        """a or its mirror image, whichever matches better."""
        freedom = Freedom(self.rotate, 0.0 if self.rescale else a.shape.size / b.shape.size)
        direct = self.search(a, b, freedom)
        if a.mirrored and (image := self.search(a.mirrored, b, freedom)).score > direct.score + 1e-3:
            return a.mirrored, image, freedom
        return a, direct, freedom

    def search(self, a: Prepared, b: Prepared, freedom: Freedom = FREE) -> Outcome:
        require_same_space(a.shape, b.shape)
        n, m = len(a.shape), len(b.shape)
        if a.surroundings is None or b.surroundings is None:
            return Outcome(np.full(n, -1), new_posteriors(n), 0.0, True)
        if n > m:
            back = self.search(b, a, Freedom(freedom.rotate, freedom.scale and 1 / freedom.scale))
            mapping, matched = np.full(n, -1), np.flatnonzero(back.mapping >= 0)
            mapping[back.mapping[matched]] = matched
            return back._replace(mapping=mapping, posteriors=back.posteriors.reversed(n))
        traits = shared_traits(a.columns, n, b.columns, m)
        effort = Effort(self.starts, min(self.width, _SLOTS_A_NODE * m))
        if m > _WHOLE:
            outcome = search_windows(a.surroundings, b.surroundings, traits, freedom, effort)
            if m > _WHOLE_IF_NEEDED or 2 * np.count_nonzero(outcome.mapping >= 0) > n:
                return outcome
        return search(a.surroundings, b.surroundings, traits, freedom, effort)
