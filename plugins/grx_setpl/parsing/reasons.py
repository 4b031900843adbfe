"""Why a graph is rejected, in words: the node, what was expected there, and what was found."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from grx.errors import counted
from grx.values import BLANK
from grx.values.predicates import Attribute, Constant, Expression, Undefined, conjuncts, holds, text, walk
from grx_setpl.labels import label_text, log_likelihood
from grx_setpl.lookahead import FirstSet
from grx_setpl.parsing.input_graph import InputGraph, edge_text
from grx_setpl.rewriting import Adjacency, Rewrite

_LISTED = 6  # alternatives, before "..."

# How far the checks at a node got. Of several failures there, the message reports those that got furthest.
_SIZE, _LABEL, _EDGES, _SUCCESSORS, _PREDICATE = range(5)


class Mismatch(NamedTuple):
    stage: int
    expected: str
    found: str


def summary(graph: InputGraph, node: int, mismatches: list[Mismatch]) -> str:
    first = max(mismatches, key=lambda mismatch: mismatch.stage)
    alike = (m.expected for m in mismatches if (m.stage, m.found) == (first.stage, first.found))
    return f"at {graph.name(node)}: expected {_listed(alike, ' or ')}, but {first.found}"


def too_small(graph: InputGraph, _: int) -> Mismatch:
    return Mismatch(_SUCCESSORS, f"a node {graph.size + 1}", f"the graph has {counted(graph.size, 'node')}")


def too_large(graph: InputGraph, node: int) -> Mismatch:
    return Mismatch(_SIZE, f"a graph of {counted(node, 'node')}", f"found {graph.size}")


def unfit(graph: InputGraph, node: int, size: int, rewrite: Rewrite, first_set: FirstSet | None) -> Mismatch:
    if first_set is None or log_likelihood(rewrite.log_probs, graph.labels[node]) is None:
        return _wrong_label(graph, node, rewrite)
    return _wrong_successors(graph, node, size, first_set)


def _wrong_label(graph: InputGraph, node: int, rewrite: Rewrite) -> Mismatch:
    labels = ("no label" if label == BLANK else f"the label {label}" for label in rewrite.log_probs)
    expected = _listed(labels, " or ") if rewrite.labels else "no node"
    found = graph.labels[node]
    return Mismatch(_LABEL, expected, "found no label" if found == BLANK else f"found {label_text(found)}")


def wrong_edge(graph: InputGraph, node: int, other: int, final: Adjacency) -> Mismatch:
    expected = " and ".join(edge_text(other, node, edge.label) for end, edge in final if end == other)
    row = graph.entering[node].get(other)
    found = "it is missing" if row is None else f"found {graph.edge(row)}"
    return Mismatch(_EDGES, f"the edge {expected}", found)


def extra_edge(graph: InputGraph, _: int, row: int) -> Mismatch:
    low, high = graph.edges[row]
    return Mismatch(_EDGES, f"no edge from {low + 1} to {high + 1}", f"found {graph.edge(row)}")


def _wrong_successors(graph: InputGraph, node: int, size: int, first_set: FirstSet) -> Mismatch:
    ways = _listed(("|".join(sorted(labels)) for labels, _ in first_set), ", ", distinct=False)
    expected = f"{counted(len(first_set), 'new successor')} (by {ways})" if first_set else "no new successor"
    children = range(max(graph.firsts[node], size), graph.firsts[node + 1])
    edges = _listed((graph.edge(graph.entering[child][node]) for child in children), ", ")
    return Mismatch(_SUCCESSORS, expected, f"found {edges or 'none'}")


def false_predicate(graph: InputGraph, _: int, predicate: Expression, nodes: Sequence[int]) -> Mismatch:
    lookup = graph.lookup(nodes)
    for part in conjuncts(predicate):
        try:
            if not holds(part, lookup):
                break
        except Undefined as undefined:
            return Mismatch(_PREDICATE, text(part), str(undefined))
    values = []
    for attribute, _depth in walk(part):
        with suppress(Undefined):
            if isinstance(attribute, Attribute):
                values.append(f"{text(attribute)} = {text(Constant(lookup(attribute)))}")
    return Mismatch(_PREDICATE, text(part), f"found {_listed(values, ', ')}" if values else "that is false")


def _listed(parts: Iterable[str], separator: str, *, distinct: bool = True) -> str:
    shown = list(dict.fromkeys(parts) if distinct else parts)
    return separator.join(shown if len(shown) <= _LISTED else [*shown[: _LISTED - 1], "..."])
