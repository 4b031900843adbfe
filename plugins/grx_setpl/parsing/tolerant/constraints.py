"""What a production asks of several nodes at once: its predicate, and the proportions of its positions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from grx import Graph
from grx.values import Value
from grx.values.predicates import Attribute, Expression, InEdge, Undefined, holds, walk
from grx_setpl.parsing.tolerant import costs
from grx_setpl.parsing.tolerant.lattice import Lattice


@dataclass(frozen=True)
class Predicate:
    """`owners` has the nodes of each attribute, as positions among the constraint's: one, two or none."""

    expression: Expression
    owners: tuple[tuple[Attribute, tuple[int, ...]], ...]

    def cost(self, lattice: Lattice, places: Sequence[int]) -> float:
        return costs.FALSE_PREDICATE if self.fault(lattice, places) else 0.0

    def fault(self, lattice: Lattice, places: Sequence[int]) -> str:
        """Why the predicate fails, if it does."""

        def value(attribute: Attribute) -> Value:
            owner = [places[i] for i in dict(self.owners)[attribute]]
            found = lattice.attributes(*owner) if owner else {}
            if attribute.name not in found:
                raise Undefined(f"there is no attribute {attribute.name!r}")
            return found[attribute.name]

        try:
            return "" if holds(self.expression, value) else "that is false"
        except Undefined as undefined:
            return str(undefined)


@dataclass(frozen=True)
class Proportions:
    """The edges of a right side, each with the logarithm of its length there. Only their ratios count."""

    edges: tuple[tuple[int, int, float], ...]

    def cost(self, lattice: Lattice, places: Sequence[int]) -> float:
        """Student's t with 3 degrees of freedom, so that one edge out of proportion is not fatal."""
        if not lattice.drawn:
            return 0.0
        lengths = [
            (abs(lattice.points[places[u]] - lattice.points[places[v]]), own) for u, v, own in self.edges
        ]
        scales = [math.log(length) - own for length, own in lengths if length]
        mean = sum(scales) / max(len(scales), 1)
        return sum(2 * math.log1p(((scale - mean) / costs.PROPORTION) ** 2 / 3) for scale in scales)


Constraint: TypeAlias = Predicate | Proportions


def constraints(
    where: Expression | None, side: Graph | None, nodes: Sequence[int], sources: Sequence[int]
) -> tuple[tuple[Constraint, tuple[int, ...]], ...]:
    """Those of a right `side` at `nodes`, each with its own nodes. `sources` lead into the root."""
    found: list[tuple[Constraint, tuple[int, ...]]] = []
    if where:
        owners = {
            part: _owner(part, nodes, sources) for part, _ in walk(where) if isinstance(part, Attribute)
        }
        own = sorted({node for owner in owners.values() for node in owner})
        positions = tuple((part, tuple(map(own.index, owner))) for part, owner in owners.items())
        found.append((Predicate(where, positions), tuple(own)))
    if side is not None and side.points is not None:
        lengths = np.hypot.reduce(side.points[side.edges[:, 0]] - side.points[side.edges[:, 1]], axis=1)
        edges = [(u, v, math.log(d)) for (u, v), d in zip(side.edges.tolist(), lengths, strict=True) if d]
        found += [(Proportions(tuple(edges)), tuple(nodes))] if len(edges) > 1 else []
    return tuple(found)


def _owner(attribute: Attribute, nodes: Sequence[int], sources: Sequence[int]) -> tuple[int, ...]:
    if isinstance(of := attribute.of, InEdge):
        return (sources[of.rank - 1], nodes[0]) if of.rank <= len(sources) else ()
    return (nodes[of - 1],) if isinstance(of, int) else tuple(nodes[end - 1] for end in of)
