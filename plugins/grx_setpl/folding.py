"""Folding repeats into recursion.

Where a run of pieces, from parent to child, is followed at once by a run that looks the same, the two begin
with one nonterminal. Productions of a nonterminal that look the same become one, and so do their children, in
turn. Two pieces look the same when they have one shape and each of their labels has an outcome in common.
Nonterminals only gain productions and labels only gain outcomes, so every example stays in the language.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from grx_setpl.reduction import Figure, Piece
from grx_setpl.rewriting import log_chances
from grx_setpl.statistics import pooled_attributes, pooled_label

LONGEST_RUN = 8

Choices: TypeAlias = dict[int, list[tuple[float, Piece]]]  # each nonterminal's pieces, with their weights


@dataclass
class _Look:
    """Pieces that look the same."""

    members: list[int]
    shape: object
    outcomes: list[set[str]]

    def like(self, other: "_Look") -> bool:
        return self.shape == other.shape and not any(map(set.isdisjoint, self.outcomes, other.outcomes))


def fold(
    pieces: Sequence[Piece], weights: Sequence[float], roots: Sequence[int], carriers: set[str]
) -> Choices:
    """The nonterminals, each under the number of its first piece."""
    looks = [_look(i, piece, carriers) for i, piece in enumerate(pieces)]
    agenda = [*_repeats(pieces, looks, set(roots)), *((roots[0], root) for root in roots[1:])]
    leader = list(range(len(pieces)))
    groups = {i: {look.shape: [look]} for i, look in enumerate(looks)}

    def find(i: int) -> int:
        while leader[i] != i:
            leader[i] = i = leader[leader[i]]
        return i

    while agenda:
        kept, lost = sorted(map(find, agenda.pop()))
        if kept == lost:
            continue
        leader[lost] = kept
        for look in [look for alike in groups.pop(lost).values() for look in alike]:
            alike = groups[kept].setdefault(look.shape, [])
            if twin := next(filter(look.like, alike), None):
                agenda += zip(pieces[twin.members[0]].children, pieces[look.members[0]].children, strict=True)
                few, twin.members = sorted((twin.members, look.members), key=len)
                twin.members += few
                twin.outcomes = list(map(set.union, twin.outcomes, look.outcomes))
            else:
                alike.append(look)
    choices: Choices = defaultdict(list)
    for symbol, group in groups.items():
        for members in sorted(sorted(look.members) for alike in group.values() for look in alike):
            piece = _pooled([pieces[i] for i in members], shares := [weights[i] for i in members])
            choices[symbol].append((sum(shares), piece._replace(children=tuple(map(find, piece.children)))))
    return choices


def _figures(piece: Piece) -> list[Figure]:
    return [piece.root, *(edge[2] for edge in piece.edges), *(image[2] for image in piece.images)]


def _look(number: int, piece: Piece, carriers: set[str]) -> _Look:
    shape = tuple((a, b, edge.label in carriers) for a, b, edge in (*piece.edges, *piece.images))
    return _Look([number], shape, [set(log_chances(figure.label)) for figure in _figures(piece)])


def _repeats(pieces: Sequence[Piece], looks: list[_Look], roots: set[int]) -> list[tuple[int, int]]:
    """The first pieces of the two runs, for the shortest repeat that ends at each piece."""
    parent = {child: i for i, piece in enumerate(pieces) if i not in roots for child in piece.children}
    found = []
    for last in parent:
        line = [last]
        while len(line) < 2 * LONGEST_RUN and line[-1] in parent:
            line.append(parent[line[-1]])
        for run in range(1, len(line) // 2 + 1):
            if all(looks[line[i]].like(looks[line[i + run]]) for i in range(run)):
                found.append((line[run - 1], line[2 * run - 1]))
                break
    return found


def _pooled(pieces: list[Piece], weights: list[float]) -> Piece:
    root, *rest = (
        Figure(
            pooled_label([f.label for f in column], weights),
            pooled_attributes([f.attributes for f in column], weights),
        )
        for column in zip(*map(_figures, pieces), strict=True)
    )
    first, figures = pieces[0], iter(rest)
    entering = zip(*(piece.entering for piece in pieces), strict=False)
    return Piece(
        root,
        first.children,
        tuple((u, v, next(figures)) for u, v, _ in first.edges),
        tuple((carrier, node, next(figures)) for carrier, node, _ in first.images),
        tuple(pooled_attributes(column, weights) for column in entering),
    )
