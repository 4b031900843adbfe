"""Finding the members of grammars on a page, through the engine plugins."""

import math
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from grx import registry
from grx.errors import GrxError
from grx.files import Reader
from grx.inking import with_ink
from grx.interfaces.engine import DEFAULT_ENGINE
from grx.options import FLAG
from grx.values.grammar import Grammar
from grx.values.graph import Graph
from grx.values.hits import Hit, Hits, extent
from grx.values.ink import Ink
from grx.values.parse import Parse


def find(
    grammars: Grammar | Iterable[Grammar],
    page: Any,
    engine: str = DEFAULT_ENGINE,
    *,
    rotate: bool = False,
    mirror: bool = False,
    **options: object,
) -> Hits:
    """Every member of one or more `grammars` on a `page`: a graph, a path, an image or a list of strokes.

    `engine`, `rotate`, `mirror` and `options` are as in `parse`. Where members share most of their strokes,
    the one with the most evidence is the hit.

    >>> corner = grx.Grammar(grx.Graph(None, [(0, 1), (0, 2)], edge_labels="ne"), directions="n e s w")
    >>> len(grx.find(corner, [[(x, 50), (x, 0), (x + 40, 0)] for x in (0, 100)]))
    2
    """
    return find_in_file(grammars, page, Reader(), engine, rotate, mirror, options)


def find_in_file(
    grammars: Grammar | Iterable[Grammar],
    page: Any,
    reader: Reader,
    engine: str,
    rotate: bool,
    mirror: bool,
    options: Mapping[str, object],
) -> Hits:
    """What `find` gives, where `reader` makes the graph."""
    listed = list(grammars) if isinstance(grammars, Iterable) else [grammars]
    if not all(isinstance(grammar, Grammar) for grammar in listed):
        raise GrxError(
            "expected a grx.Grammar or a list of them; the classes of a learnt model cannot be found"
        )
    entry = registry.find("engine", engine)
    pose = FLAG.convert("rotate", rotate), FLAG.convert("mirror", mirror)
    chosen, (graph, ink) = entry.loaded(**options), with_ink(page, reader)
    with entry.blamed():
        found = [(one.name or "member", parse) for one in listed for parse in chosen.find(one, graph, *pose)]
    top = _top(ink, isinstance(page, str | os.PathLike))
    hits = [_hit(rivals, top) for rivals in _overlapping(found)]
    return Hits(tuple(sorted(hits, key=lambda hit: hit.box)), graph, ink)


def _top(ink: Ink | None, in_file: bool) -> float | None:
    """The y from which the page's own coordinates count downwards, if they do."""
    if ink and ink.image is not None:
        return len(ink.image) - 1
    return 0 if ink and in_file else None


def _overlapping(found: list[tuple[str, Parse]]) -> list[list[tuple[str, Parse]]]:
    """Each member goes with a better one that has most of its nodes, or else begins a list."""
    groups: list[list[tuple[str, Parse]]] = []
    owners: dict[str, int] = {}
    for label, parse in sorted(found, key=lambda pair: -(pair[1].evidence or 0)):
        nodes = parse.graph.ids if parse.graph else ()
        if 2 * len(shared := [owners[node] for node in nodes if node in owners]) > len(nodes):
            groups[int(np.bincount(shared).argmax())].append((label, parse))
        else:
            owners |= dict.fromkeys(nodes, len(groups))
            groups.append([(label, parse)])
    return groups


def _hit(rivals: list[tuple[str, Parse]], top: float | None) -> Hit:
    label, parse = rivals[0]
    graph, evidence = parse.graph or Graph(), parse.evidence or 0.0
    odds = {name: math.exp((other.evidence or 0.0) - evidence) for name, other in reversed(rivals)}
    classes = {name: own / sum(odds.values()) for name, own in reversed(odds.items()) if own}
    (left, low), (right, high) = extent(graph)
    box = (left, low, right, high) if top is None else (left, top - high, right, top - low)
    return Hit(label, 1 / (1 + math.exp(-evidence)), box, classes, graph, parse)
