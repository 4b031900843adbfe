"""The first matching for the matchers that only improve one."""

from functools import cached_property

from grx import Graph
from grx.values.arrays import Ints
from grx_matchers.graduated_assignment import GraduatedAssignment, Wired
from grx_matchers.growth.matcher import ProcrustesGrowth, Surveyed
from grx_matchers.rivals import Rivals
from grx_matchers.shapes import Shape

_GROWTH, _ASSIGNMENT = ProcrustesGrowth(), GraduatedAssignment()


class Startable:
    """A shape, with what a first matching needs of it worked out when one is first asked for."""

    def __init__(self, graph: Graph) -> None:
        self.shape = Shape.of(graph)

    @cached_property
    def surveyed(self) -> Surveyed:
        return _GROWTH.survey(self.shape)

    @cached_property
    def wired(self) -> Wired:
        return _ASSIGNMENT.wire(self.shape)


def first_matching(a: Startable, b: Startable) -> tuple[Ints, Rivals, bool]:
    """By `procrustes-growth`, or by `graduated-assignment` without coordinates; and whether it converged."""
    if a.shape.mesh.dimensions and b.shape.mesh.dimensions:
        outcome = _GROWTH.search(a.surveyed, b.surveyed)
        return outcome.mapping, outcome.rivals, outcome.converged
    mapping, probabilities = _ASSIGNMENT.assign(a.wired, b.wired)
    return mapping, Rivals.of(probabilities), True
