"""The nearly straight paths through a drawing, by Dijkstra's algorithm from each place."""

import heapq

import numpy as np

from grx.values import Complexes, Floats, Ints
from grx_geometry import inner, kernel

_LINKS = 16  # the most segments and bridges on one path, which keeps the paths of a long line few
_GAPS = 3
_DETOUR = 1.35  # the most that a path is longer than its chord: a half circle has 1.57, a right angle 1.41


@kernel
def straight_paths(
    points: Complexes, first: Ints, links: Ints, lengths: Floats, middles: Complexes, rows: Ints, slack: float
) -> tuple[Ints, Ints, Floats, Ints, Ints]:
    """Each path's source, target and greatest distance from its chord; and its links, with where they start.

    `links` are (source, target) pairs, those from a place starting at `first`. `rows` has the input's edge of
    each, or -1 for a bridge. A path along a single edge is kept however it bends.
    """
    sources, targets, strays, starts, taken = [0][:0], [0][:0], [0.0][:0], [0], [0][:0]
    seen, via = np.full(len(points), -1), np.zeros(len(points), np.int64)
    path = np.zeros(_LINKS + 1, np.int64)
    for source in range(len(points)):
        queue = [(0.0, -1)]
        while queue:
            distance, link = heapq.heappop(queue)
            place = source if link < 0 else links[link, 1]
            if seen[place] == source:
                continue
            count, length, gaps, single, step = 0, 0.0, 0, True, link
            while step >= 0:
                path[count], count, length = step, count + 1, length + lengths[step]
                gaps, single = gaps + (rows[step] < 0), single and rows[step] == rows[link]
                step = via[links[step, 0]]
            chord = points[place] - points[source]
            if gaps > _GAPS or (length > _DETOUR * abs(chord) + slack and not (single and gaps == 0)):
                continue
            seen[place], via[place] = source, link
            if count:
                stray = 0.0
                for step in path[:count][::-1]:
                    corner, middle = points[links[step, 1]] - points[source], middles[step] - points[source]
                    stray = max(stray, _distance(corner, chord), _distance(middle, chord))
                    taken.append(step)
                sources.append(source)
                targets.append(place)
                strays.append(stray)
                starts.append(len(taken))
            for step in range(first[place], first[place + 1] if count < _LINKS else 0):
                heapq.heappush(queue, (distance + lengths[step] * (2 if rows[step] < 0 else 1), step))
    return np.array(sources), np.array(targets), np.array(strays), np.array(starts), np.array(taken)


@inner
def _distance(point: complex, chord: complex) -> float:
    """From the line that runs from 0 to `chord`."""
    along = min(max((point / chord).real, 0.0), 1.0) if chord else 0.0
    return abs(point - along * chord)
