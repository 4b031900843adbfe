"""Why a graph is rejected, in words: the node, what was expected there, and what was found."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from grx.errors import counted
from grx.values import BLANK
from grx.values.predicates import (
    Attribute,
    Constant,
    Expression,
    Undefined,
    conjuncts,
    holds,
    text,
    walk,
)
from grx_setpl.lookahead import Outlook
from grx_setpl.rewriting import Rewrite, Waiting
from grx_setpl.subject import Subject, agreement, edge_text, label_text

_LISTED = 6  # alternatives, before "..."

# How far the checks at a node got. Of several failures there, the reason tells of those that got furthest.
_SIZE, _LABEL, _EDGES, _SUCCESSORS, _PREDICATE = range(5)


class Mismatch(NamedTuple):
    stage: int
    expected: str
    found: str


def summary(subject: Subject, node: int, mismatches: list[Mismatch]) -> str:
    first = max(mismatches, key=lambda mismatch: mismatch.stage)
    alike = (m.expected for m in mismatches if (m.stage, m.found) == (first.stage, first.found))
    return f"at {subject.name(node)}: expected {_listed(alike, ' or ')}, but {first.found}"


def too_small(subject: Subject, _: int) -> Mismatch:
    return Mismatch(
        _SUCCESSORS, f"a node {subject.size + 1}", f"the graph has {counted(subject.size, 'node')}"
    )


def too_large(subject: Subject, node: int) -> Mismatch:
    return Mismatch(_SIZE, f"a graph of {counted(node, 'node')}", f"found {subject.size}")


def unfit(subject: Subject, node: int, size: int, rewrite: Rewrite, outlook: Outlook | None) -> Mismatch:
    if outlook is None or agreement(rewrite.chances, subject.labels[node]) is None:
        return _wrong_label(subject, node, rewrite)
    return _wrong_successors(subject, node, size, outlook)


def _wrong_label(subject: Subject, node: int, rewrite: Rewrite) -> Mismatch:
    expected = _labelled(rewrite.chances) if rewrite.labels else "no node"
    found = subject.labels[node]
    return Mismatch(_LABEL, expected, "found no label" if found == BLANK else f"found {label_text(found)}")


def wrong_edge(subject: Subject, node: int, other: int, final: Waiting) -> Mismatch:
    expected = " and ".join(edge_text(other, node, twin.label) for end, twin in final if end == other)
    row = subject.entering[node].get(other)
    return Mismatch(
        _EDGES, f"the edge {expected}", "it is missing" if row is None else f"found {subject.edge(row)}"
    )


def extra_edge(subject: Subject, _: int, row: int) -> Mismatch:
    low, high = subject.edges[row]
    return Mismatch(_EDGES, f"no edge from {low + 1} to {high + 1}", f"found {subject.edge(row)}")


def _wrong_successors(subject: Subject, node: int, size: int, outlook: Outlook) -> Mismatch:
    ways = _listed(("|".join(sorted(labels)) for labels, _ in outlook), ", ", distinct=False)
    expected = f"{counted(len(outlook), 'new successor')} (by {ways})" if outlook else "no new successor"
    children = range(max(subject.firsts[node], size), subject.firsts[node + 1])
    edges = _listed((subject.edge(subject.entering[child][node]) for child in children), ", ")
    return Mismatch(_SUCCESSORS, expected, f"found {edges or 'none'}")


def false_predicate(subject: Subject, _: int, predicate: Expression, nodes: Sequence[int]) -> Mismatch:
    lookup = subject.lookup(nodes)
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


def _labelled(outcomes: Iterable[str]) -> str:
    return _listed(("no label" if label == BLANK else f"the label {label}" for label in outcomes), " or ")


def _listed(parts: Iterable[str], separator: str, *, distinct: bool = True) -> str:
    shown = list(dict.fromkeys(parts) if distinct else parts)
    return separator.join(shown if len(shown) <= _LISTED else [*shown[: _LISTED - 1], "..."])
