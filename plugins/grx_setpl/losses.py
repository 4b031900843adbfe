"""How much of a grammar's language is lost because derivations do not number their nodes breadth first."""

from collections.abc import Iterator

import numpy as np

from grx import Graph, Problem
from grx_setpl.derivation import DerivedGraph
from grx_setpl.generation.sampling import random_derivation
from grx_setpl.labels import label_text
from grx_setpl.tables import Tables

_DRAWS = 1000  # derivations, which give a share to within 3 points
_WORK = 30_000  # nodes in all of them
_LARGER = 200  # than the smallest graph, that a derivation is followed
_SHOWN = 12  # edges of a lost derivation


def lost_derivations(tables: Tables) -> Iterator[Problem]:
    """The share is estimated from derivations drawn with a fixed seed. The smallest lost one is shown."""
    if _keeps_order(tables) or (most := tables.min_yield(tables.axiom) + _LARGER) > _WORK:
        return
    random, work, ended = np.random.default_rng(0), 0.0, 0
    lost: list[tuple[DerivedGraph, Problem]] = []
    for _ in range(_DRAWS if tables.lookaheads else 1):
        derived = random_derivation(tables, random, most)
        if derived and (problem := derived.misnumbered()):
            lost.append((derived, problem))
        ended, work = ended + bool(derived), work + (len(derived.labels) if derived else most)
        if work > _WORK:
            break
    if lost:
        derived, problem = min(lost, key=lambda pair: len(pair[0].labels))
        share = "all" if len(lost) == ended else f"about {min(max(len(lost) / ended, 0.01), 0.99):.0%} of the"
        message = (
            f"exact parsing and sampling lose {share} derivations, as their numbering is not breadth first"
        )
        advice = (
            f"mode=tolerant parses them all. One that is lost is {_text(derived)}, where {problem.message}"
        )
        yield Problem("lost-derivations", message, ("start",), advice, "warning")


def _keeps_order(tables: Tables) -> bool:
    """Whether each node's first parent is sure to be the node that made it, so that nothing is lost."""
    start = tables.grammar.start
    if isinstance(start, Graph) and len(start) > 1:
        held = [(holder, edge) for holder, other, edge, _ in tables.axiom.edges if other == 1]
        kept = {
            holder
            for holder, edge in held
            if all(r.images[edge] for r in tables.axiom.symbols[holder].rewrites)
        }
        if len(kept - {1}) < len(start) - 1:
            return False
    return all(first is not None and len(first) == r.growth for r, first in tables.first_sets.items())


def _text(derived: DerivedGraph) -> str:
    def name(node: int) -> str:
        return f"{node + 1}:{label_text(derived.labels[node])}"

    pairs = zip(derived.edges[:_SHOWN], derived.edge_labels, strict=False)
    edges = [f"{name(low)} -{label_text(label)}-> {name(high)}" for (low, high), label in pairs]
    return "{" + "; ".join(edges + ["..."] * (len(derived.edges) > _SHOWN)) + "}"
