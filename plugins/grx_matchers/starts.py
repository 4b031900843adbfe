"""The first matching for the matchers that only improve one."""

from functools import cached_property

from grx import Graph
from grx.values import Ints
from grx_matchers.graduated_assignment import GraduatedAssignment, Weighted
from grx_matchers.growth.matcher import Prepared, ProcrustesGrowth
from grx_matchers.posteriors import Posteriors
from grx_matchers.shapes import Shape

_GROWTH, _ASSIGNMENT = ProcrustesGrowth(), GraduatedAssignment()


class Startable:
    """A shape, with what a first matching needs of it worked out when one is first asked for."""

    def __init__(self, graph: Graph) -> None:
        self.shape = Shape.of(graph)

    @cached_property
    def for_growth(self) -> Prepared:
        return _GROWTH.prepared(self.shape)

    @cached_property
    def for_assignment(self) -> Weighted:
        return _ASSIGNMENT.weighted(self.shape)


def first_matching(a: Startable, b: Startable) -> tuple[Ints, Posteriors, bool]:
    """By `procrustes-growth`, or by `graduated-assignment` without coordinates; and whether it converged."""
    if a.shape.mesh.dimensions and b.shape.mesh.dimensions:
        outcome = _GROWTH.search(a.for_growth, b.for_growth)
        return outcome.mapping, outcome.posteriors, outcome.converged
    mapping, probabilities = _ASSIGNMENT.assign(a.for_assignment, b.for_assignment)
    return mapping, Posteriors.of(probabilities), True
