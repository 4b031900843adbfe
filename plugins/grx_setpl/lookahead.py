"""Choosing among a nonterminal's productions by the k-TL graph: a node and its first k new successors.

A set of productions is an integer with a bit for each, so a choice among thousands costs a few word
operations.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TypeAlias

from grx import Distribution
from grx.values import Label

# As in LL(k) parsing. For each new successor of a production's root: its edge's possible labels, and its own.
FirstSet: TypeAlias = list[tuple[set[str], set[str]]]
Successors: TypeAlias = tuple[tuple[Label, Label], ...]  # the actual labels at a node of the input
Index: TypeAlias = dict[str | None, int]  # the productions that allow each label; None: no more successors


def members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def _allowing(index: Index, labels: Iterable[str | None]) -> int:
    mask = 0
    for label in labels:
        mask |= index.get(label, 0)
    return mask


def _matching(index: Index, label: Label) -> int:
    return _allowing(index, label) if isinstance(label, Distribution) else index.get(str(label), 0)


class Lookahead:
    """Built from each production's root labels and FIRST set. A FIRST set of None allows any successors."""

    def __init__(self, productions: Sequence[tuple[set[str], FirstSet | None]]) -> None:
        self.productions = productions
        self.all = (1 << len(productions)) - 1
        self.open = sum(1 << i for i, (_, first_set) in enumerate(productions) if first_set is None)
        self.roots: Index = {}
        widest = max(len(first_set or ()) for _, first_set in productions)
        self.successors: list[tuple[Index, Index]] = [({}, {}) for _ in range(widest + 1)]
        for i, (roots, first_set) in enumerate(productions):
            entries: list[tuple[Index, Iterable[str | None]]] = [(self.roots, roots)]
            if first_set is not None:
                for indexes, labels in zip(self.successors, [*first_set, ([None], [])], strict=False):
                    entries += zip(indexes, labels, strict=True)
            for index, outcomes in entries:
                for outcome in outcomes:
                    index[outcome] = index.get(outcome, 0) | 1 << i

    def choose(self, root: Label, successors: Successors, among: int) -> tuple[int, bool]:
        """Those of `among` that fit a node of the input, and True; or those that came nearest, and False.

        It looks no further than it must, and past k where k does not decide.
        """
        if not (viable := among & _matching(self.roots, root)):
            return among & self.all, False
        rest = iter(successors)
        for edges, nodes in self.successors:
            if not viable & (viable - 1):
                break
            if successor := next(rest, None):
                fitting = _matching(edges, successor[0]) & _matching(nodes, successor[1])
            else:
                fitting = edges.get(None, 0)
            if not (narrowed := viable & (fitting | self.open)):
                return viable, False
            viable = narrowed
            if not successor:
                break
        return viable, True

    def conflicts(self, production: int) -> list[int]:
        """The productions that fit some input together with this one, for k = 0, 1, ... until stable."""
        roots, first_set = self.productions[production]
        masks = [_allowing(self.roots, roots) & ~(1 << production)]
        if first_set is not None:
            for (edges, nodes), (edge_labels, labels) in zip(self.successors, first_set, strict=False):
                fitting = _allowing(edges, edge_labels) & _allowing(nodes, labels)
                masks.append(masks[-1] & (fitting | self.open))
            masks.append(masks[-1] & (self.successors[len(first_set)][0][None] | self.open))
        return masks

    @cached_property
    def least_k(self) -> int:
        """The least k that decides as many choices as any k does."""
        return max(masks.index(masks[-1]) for masks in map(self.conflicts, range(len(self.productions))))

    @cached_property
    def decides(self) -> bool:
        """Whether some k decides every choice."""
        return not any(self.conflicts(production)[-1] for production in range(len(self.productions)))
