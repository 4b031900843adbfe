"""Drawing a graph of the language: a derivation, then the outcomes of its labels, then its attributes."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from grx import Distribution, Graph, GrxError, limits
from grx.values import LINK, OWN_LABEL, PRESENCE, SPREAD, Attributes, Bools, Floats, Label, Value
from grx_setpl.derivation import DerivedGraph, derive
from grx_setpl.generation.attributes import ROUNDS, from_statistics, pick, satisfy
from grx_setpl.rewriting import Rewrite, Symbol
from grx_setpl.statistics import measured
from grx_setpl.tables import Tables

ATTEMPTS = 1000
EXTRA_NODES = 10_000  # by default, a sample may be this much larger than it must


def sample(tables: Tables, random: np.random.Generator, max_nodes: int | None, limit: int) -> Graph:
    """A derivation that outgrows `max_nodes`, or gives no IE graph, is drawn again."""
    least = tables.min_yield(tables.axiom)
    if least > (limits.NODES if max_nodes is None else max_nodes):
        raise GrxError(
            "no derivation ever ends" if least == math.inf else f"the smallest graph has {least:,} nodes"
        )
    default = min(max([least, *tables.deterministic_starts]) + EXTRA_NODES, limits.NODES)
    most = default if max_nodes is None else max_nodes
    problems: Counter[str] = Counter()
    while problems.total() < ATTEMPTS and limit > 0:
        derived = random_derivation(tables, random, most)
        found = _outcome(tables, derived, random) if derived else f"the derivation outgrew {most:,} nodes"
        if isinstance(found, Graph):
            return found
        problems[found] += 1
        limit -= len(derived.labels) + 10 * ROUNDS * len(derived.predicates) if derived else int(most)
    raise GrxError(
        f"no graph could be sampled in {problems.total():,} attempts: {problems.most_common(1)[0][0]}"
    )


def random_derivation(tables: Tables, random: np.random.Generator, most: float) -> DerivedGraph | None:
    """None if it outgrows `most` nodes."""
    size = tables.axiom.growth

    def choose(_: int, symbol: Symbol) -> Rewrite | None:
        nonlocal size
        rewrite = pick(symbol.rewrites, [rewrite.probability for rewrite in symbol.rewrites], random)
        size += rewrite.growth
        return rewrite if size <= most else None

    return derive(tables, choose)


def _outcome(tables: Tables, derived: DerivedGraph, random: np.random.Generator) -> Graph | str:
    """A graph, or why there is none."""
    if problem := derived.problem():
        return problem
    directions, stored = tables.grammar.directions, derived.attributes()
    labels = [_sample_label(label, random) for label in derived.labels + derived.edge_labels]
    for carrier in set(labels[len(derived.labels) :]) - directions.order.keys():
        return f"the carrier {carrier} is left in the finished graph"
    values = [{name: from_statistics(part, name, random) for name in measured(part)} for part in stored]
    if problem := satisfy(derived, values, random):
        return problem
    graph = derived.graph(directions, labels, values)
    return _perturbed(graph, random) if any(PRESENCE in part or SPREAD in part for part in stored) else graph


def _sample_label(label: Label, random: np.random.Generator) -> str:
    return str(pick(list(label), list(label.values()), random) if isinstance(label, Distribution) else label)


def _perturbed(graph: Graph, random: np.random.Generator) -> Graph:
    """Keep each node and edge with its `presence` as probability, and move each node by its `spread`."""

    def kept(column: Sequence[Attributes]) -> Bools:
        return random.random(len(column)) < np.array([part.get(PRESENCE, 1) for part in column], float)

    def plain(attributes: Attributes, *dropped: str) -> dict[str, Value]:
        return {name: value for name, value in attributes.items() if name not in (PRESENCE, SPREAD, *dropped)}

    stays = kept(graph.attributes)
    lines = kept(graph.edge_attributes) & stays[graph.edges].all(axis=1)
    nodes = np.flatnonzero(stays).tolist()
    rows = [row for row in np.flatnonzero(lines).tolist() if graph.edge_labels[row] != LINK]
    points, curves = graph.points, None
    if points is not None:
        spreads = [np.resize(part.get(SPREAD, 0.0), points.shape[1]) for part in graph.attributes]
        moves = random.normal(size=points.shape) * spreads
        points = (points + moves)[nodes]
        curves = [_moved(graph.curves[row], moves[graph.edges[row]]) for row in rows]
    return Graph(
        points,
        (np.cumsum(stays) - 1)[graph.edges[rows]],
        size=len(nodes),
        labels=[graph.labels[node] for node in nodes],
        attributes=[plain(graph.attributes[node]) for node in nodes],
        edge_labels=[
            graph.edge_labels[row] if points is None else _own_label(graph.edge_attributes[row])
            for row in rows
        ],
        edge_attributes=[plain(graph.edge_attributes[row], OWN_LABEL) for row in rows],
        curves=curves,
    )


def _own_label(attributes: Attributes) -> str | None:
    return str(attributes[OWN_LABEL]) if OWN_LABEL in attributes else None


def _moved(curve: Floats | None, end_moves: Floats) -> Floats | None:
    return None if curve is None else curve + np.linspace(end_moves[0], end_moves[1], len(curve) + 2)[1:-1]
