from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from grx import Graph, Match, Matcher, option
from grx.values.arrays import Floats, frozen
from grx_matchers.growth.cloud import Cloud, survey
from grx_matchers.growth.search import Effort, Outcome, search
from grx_matchers.growth.windows import search_windows
from grx_matchers.rivals import new_rivals
from grx_matchers.shapes import FREE, Freedom, Shape, agreement, conclude, require_same_space
from grx_matchers.traits import Columns, columns, shared_traits

_WHOLE = 150  # nodes, up to which graphs are taken whole
_WHOLE_AT_NEED = 400  # and up to which they are if windows match less than half
_SLOTS_A_NODE = 4  # a wider beam gains nothing on a small graph
_FLIP = np.array([-1.0, 1.0, 1.0])  # swaps left and right


@dataclass(frozen=True)
class Surveyed:
    shape: Shape
    cloud: Cloud | None  # None for the empty graph
    columns: Columns
    mirrored: "Surveyed | None" = None


class ProcrustesGrowth(Matcher):
    """Grow a match from seeds, by local Procrustes fits: 2D or 3D, with outliers and bending, at any size."""

    rotate: bool = option(True, "Whether one graph may be a turned copy of the other.")
    rescale: bool = option(True, "Whether the graphs may differ in scale.")
    mirror: bool = option(False, "Whether one graph may be a mirror image of the other.")
    traits: bool = option(True, "Whether node labels and attributes count as evidence.")
    starts: int = option(12, "The most places from which a match is grown.", least=1, most=10_000)
    width: int = option(64, "The most partial matches that a start keeps at a time.", least=1, most=1024)

    def prepare(self, graph: Graph) -> Surveyed:
        points = graph.require_points("procrustes-growth")
        surveyed = self.survey(Shape.of(graph))
        if not self.mirror:
            return surveyed
        image = Graph(points * _FLIP[: points.shape[1]], graph.edges)
        return replace(surveyed, mirrored=replace(self.survey(Shape.of(image)), columns=surveyed.columns))

    def survey(self, shape: Shape) -> Surveyed:
        cloud = survey(shape.mesh) if len(shape) else None
        return Surveyed(shape, cloud, columns(shape.graph) if self.traits else {})

    def distances(self, query: Surveyed, models: Sequence[Surveyed]) -> Floats:
        scores = []
        for model in models:
            source, best, freedom = self._best_side(query, model)
            scores.append(agreement(source.shape.mesh, model.shape.mesh, best.mapping, freedom, np.eye(3))[0])
        return np.array([1 - score for score in scores], np.float64)

    def match(self, a: Surveyed, b: Surveyed) -> Match:
        source, best, freedom = self._best_side(a, b)
        confidence = best.rivals.confidence(best.mapping)
        found = conclude(source.shape, b.shape, best.mapping, best.converged, confidence, freedom)
        if source is a or found.transform is None:
            return found
        rotation = frozen(_FLIP[: len(found.transform.rotation), None] * found.transform.rotation)
        return replace(found, transform=replace(found.transform, rotation=rotation))

    def _best_side(self, a: Surveyed, b: Surveyed) -> tuple[Surveyed, Outcome, Freedom]:
        """a or its mirror image, whichever matches better."""
        freedom = Freedom(self.rotate, 0.0 if self.rescale else a.shape.size / b.shape.size)
        direct = self.search(a, b, freedom)
        if a.mirrored and (image := self.search(a.mirrored, b, freedom)).score > direct.score + 1e-3:
            return a.mirrored, image, freedom
        return a, direct, freedom

    def search(self, a: Surveyed, b: Surveyed, freedom: Freedom = FREE) -> Outcome:
        require_same_space(a.shape, b.shape)
        n, m = len(a.shape), len(b.shape)
        if a.cloud is None or b.cloud is None:
            return Outcome(np.full(n, -1), new_rivals(n), 0.0, True)
        if n > m:
            back = self.search(b, a, Freedom(freedom.rotate, freedom.scale and 1 / freedom.scale))
            mapping, matched = np.full(n, -1), np.flatnonzero(back.mapping >= 0)
            mapping[back.mapping[matched]] = matched
            return back._replace(mapping=mapping, rivals=back.rivals.reversed(n))
        traits = shared_traits(a.columns, n, b.columns, m)
        effort = Effort(self.starts, min(self.width, _SLOTS_A_NODE * m))
        if m > _WHOLE:
            outcome = search_windows(a.cloud, b.cloud, traits, freedom, effort)
            if m > _WHOLE_AT_NEED or 2 * np.count_nonzero(outcome.mapping >= 0) > n:
                return outcome
        return search(a.cloud, b.cloud, traits, freedom, effort)
