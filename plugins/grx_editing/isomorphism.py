"""An isomorphism by individualisation and refinement (McKay, "Practical graph isomorphism", 1981).

In a regular graph all nodes look alike, and so they do to the relaxation. Giving one pair a colour of its own
and refining tells the others apart.
"""

from collections.abc import Iterator

import numpy as np

from grx.values import Ints
from grx_editing.colours import first_colours, refine
from grx_editing.parts import Parts
from grx_geometry import kernel


def attempts(a: Parts, b: Parts) -> Iterator[Ints | None]:
    """None for each pair that is tried, and a mapping whenever the colours allow only one."""
    empty = np.empty(0, np.int64)
    stack = [iter([(_stable(a, empty), _stable(b, empty))])]
    while stack:
        if (colours := next(stack[-1], None)) is None:
            stack.pop()
            continue
        ours, theirs = colours[0][: a.size], colours[1][: b.size]
        first, second, mapping = ours.argsort(kind="stable"), theirs.argsort(kind="stable"), None
        if np.array_equal(ordered := ours[first], theirs[second]):
            if len(tied := np.flatnonzero(ordered[1:] == ordered[:-1])):
                stack.append(_children(a, b, *colours, first[tied[0]]))
            else:
                mapping = second[first.argsort()]
        yield mapping


def _children(a: Parts, b: Parts, ours: Ints, theirs: Ints, node: int) -> Iterator[tuple[Ints, Ints]]:
    marked = _stable(a, ours + (np.arange(len(ours)) == node))
    for partner in np.flatnonzero(theirs[: b.size] == ours[node]):
        yield marked, _stable(b, theirs + (np.arange(len(theirs)) == partner))


def _stable(parts: Parts, colours: Ints) -> Ints:
    """Refined until no class splits. With no `colours`, from the first ones."""
    before, classes = -1, 0
    while classes > before:
        colours = _refined(parts, colours)
        before, classes = classes, len(np.unique(colours[: parts.size]))
    return colours


@kernel
def _refined(parts: Parts, colours: Ints) -> Ints:
    colours = colours.copy() if len(colours) else first_colours(parts)
    refine(parts, colours)
    return colours
