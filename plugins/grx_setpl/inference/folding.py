"""Folding repeats into recursion, by state merging as in the inference of automata.

Where a chain of fragments, from parent to child, is directly followed by a compatible chain, the nonterminals
that begin the two are merged. Compatible productions of a nonterminal are then merged, and so are their
children, recursively. Two fragments are compatible if they have the same edges and each pair of their labels
shares an outcome. Merging only adds productions and outcomes, so every example stays in the language.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from grx_setpl.inference.reduction import Element, Fragment
from grx_setpl.labels import log_probs
from grx_setpl.statistics import pooled_attributes, pooled_label

LONGEST_PERIOD = 8  # fragments: the longest period of a repeat

Choices: TypeAlias = dict[int, list[tuple[float, Fragment]]]  # each nonterminal's weighted fragments


@dataclass
class _Block:
    """Compatible fragments, which become one production."""

    members: list[int]
    shape: object
    outcomes: list[set[str]]

    def compatible(self, other: "_Block") -> bool:
        return self.shape == other.shape and not any(map(set.isdisjoint, self.outcomes, other.outcomes))


def fold(
    fragments: Sequence[Fragment], weights: Sequence[float], roots: Sequence[int], carriers: set[str]
) -> Choices:
    """The nonterminals, each under the number of its first fragment."""
    blocks = [_singleton(i, fragment, carriers) for i, fragment in enumerate(fragments)]
    agenda = [*_repeats(fragments, blocks, set(roots)), *((roots[0], root) for root in roots[1:])]
    leader = list(range(len(fragments)))
    groups = {i: {block.shape: [block]} for i, block in enumerate(blocks)}

    def find(i: int) -> int:
        while leader[i] != i:
            leader[i] = i = leader[leader[i]]
        return i

    while agenda:
        kept, lost = sorted(map(find, agenda.pop()))
        if kept == lost:
            continue
        leader[lost] = kept
        for block in [block for alike in groups.pop(lost).values() for block in alike]:
            alike = groups[kept].setdefault(block.shape, [])
            if match := next(filter(block.compatible, alike), None):
                first, second = fragments[match.members[0]], fragments[block.members[0]]
                agenda += zip(first.children, second.children, strict=True)
                few, match.members = sorted((match.members, block.members), key=len)
                match.members += few
                match.outcomes = list(map(set.union, match.outcomes, block.outcomes))
            else:
                alike.append(block)
    choices: Choices = defaultdict(list)
    for symbol, group in groups.items():
        for members in sorted(sorted(block.members) for alike in group.values() for block in alike):
            fragment = _pooled([fragments[i] for i in members], shares := [weights[i] for i in members])
            children = tuple(map(find, fragment.children))
            choices[symbol].append((sum(shares), fragment._replace(children=children)))
    return choices


def _elements(fragment: Fragment) -> list[Element]:
    return [fragment.root, *(edge[2] for edge in fragment.edges), *(image[2] for image in fragment.images)]


def _singleton(number: int, fragment: Fragment, carriers: set[str]) -> _Block:
    shape = tuple((a, b, edge.label in carriers) for a, b, edge in (*fragment.edges, *fragment.images))
    return _Block([number], shape, [set(log_probs(element.label)) for element in _elements(fragment)])


def _repeats(fragments: Sequence[Fragment], blocks: list[_Block], roots: set[int]) -> list[tuple[int, int]]:
    """The first fragments of the two chains, for the shortest repeat that ends at each fragment."""
    parent = {child: i for i, one in enumerate(fragments) if i not in roots for child in one.children}
    found = []
    for last in parent:
        ancestors = [last]
        while len(ancestors) < 2 * LONGEST_PERIOD and ancestors[-1] in parent:
            ancestors.append(parent[ancestors[-1]])
        for period in range(1, len(ancestors) // 2 + 1):
            if all(blocks[ancestors[i]].compatible(blocks[ancestors[i + period]]) for i in range(period)):
                found.append((ancestors[period - 1], ancestors[2 * period - 1]))
                break
    return found


def _pooled(fragments: list[Fragment], weights: list[float]) -> Fragment:
    root, *rest = (
        Element(
            pooled_label([f.label for f in column], weights),
            pooled_attributes([f.attributes for f in column], weights),
        )
        for column in zip(*map(_elements, fragments), strict=True)
    )
    first, elements = fragments[0], iter(rest)
    entering = zip(*(fragment.entering for fragment in fragments), strict=False)
    return Fragment(
        root,
        first.children,
        tuple((u, v, next(elements)) for u, v, _ in first.edges),
        tuple((carrier, node, next(elements)) for carrier, node, _ in first.images),
        tuple(pooled_attributes(column, weights) for column in entering),
    )
