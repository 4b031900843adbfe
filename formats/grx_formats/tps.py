"""Landmarks in the TPS format of Rohlf's tpsDig, which geomorph and MorphoJ also use."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from grx import Graph, GrxError, limits
from grx.values import Floats
from grx_formats.items import read_text, told_apart, warn
from grx_formats.points import Points
from grx_formats.sheets import is_missing, number

_DIMENSIONS = {"LM": 2, "LM3": 3}
_ABSENT = -1, -999, -9999, 9999  # a landmark with one of these for every coordinate is missing


@dataclass
class _Specimen:
    line: int
    dimensions: int
    promised: int  # points, by LM= and POINTS=
    rows: list[list[float]] = field(default_factory=list)
    keys: dict[str, str] = field(default_factory=dict)
    scale: float | None = None


class Tps(Points):
    """TPS landmarks. Each specimen is a graph, and the points of its curves follow its landmarks."""

    def read(self, path: Path) -> list[Graph]:
        specimens = _specimens(read_text(path))
        scaled = {specimen.scale is not None for specimen in specimens}
        if len(scaled) > 1:
            warn(path, "only some specimens have a SCALE=, so none is scaled")
        return told_apart((self._graph(specimen, path, all(scaled)) for specimen in specimens), path)

    def _graph(self, specimen: _Specimen, path: Path, scaled: bool) -> Graph:
        place, keys = f"{path}: line {specimen.line}", specimen.keys
        points = _with_gaps(np.array(specimen.rows).reshape(-1, specimen.dimensions), place)
        graph = self.joined(points * (specimen.scale or 1 if scaled else 1), place)
        if notes := {key.lower(): keys[key] for key in ("IMAGE", "COMMENT", "VARIABLES") if keys.get(key)}:
            graph = graph.replace(graph_attributes=notes)
        return graph.called(keys.get("ID", ""), "")


def _specimens(text: str) -> list[_Specimen]:
    specimens: list[_Specimen] = []
    for line, key, value in _lines(text):
        if key in _DIMENSIONS:
            specimens.append(_Specimen(line, _DIMENSIONS[key], _count(value, line)))
        elif not specimens:
            raise GrxError(f"line {line}: expected LM= or LM3= with the number of landmarks")
        elif key == "POINTS":
            specimens[-1].promised += _count(value, line)
        elif key == "SCALE":
            specimens[-1].scale = None if is_missing(value) else _numbers(value, 1, line)[0] or None
        elif key:
            specimens[-1].keys[key] = value
        else:
            specimens[-1].rows.append(_numbers(value, specimens[-1].dimensions, line))
    if not specimens:
        raise GrxError("found no specimen: each begins with LM= or LM3=")
    for one in specimens:
        if len(one.rows) != one.promised:
            raise GrxError(
                f"line {one.line}: the specimen should have {one.promised} points, not {len(one.rows)}"
            )
    return specimens


def _lines(text: str) -> Iterator[tuple[int, str, str]]:
    """The number, key and value of each line. A line of coordinates has no key."""
    for line, content in enumerate(text.split("\n"), 1):
        if (content := content.strip()) and content[0] != "#":
            key, equals, value = content.partition("=")
            yield (line, key.strip().upper(), value.strip()) if equals else (line, "", content)


def _count(text: str, line: int) -> int:
    if not text.isdecimal() or len(text) > 18:
        raise GrxError(f"line {line}: expected a number of points, but found {text[:40]!r}")
    limits.require_within(int(text), limits.NODES, "nodes")
    return int(text)


def _numbers(text: str, count: int, line: int) -> list[float]:
    """tpsDig writes the decimal mark of the computer's language, and never groups digits."""
    found = [
        math.nan if is_missing(cell) else number(cell.replace(",", "."), "point") for cell in text.split()
    ]
    numbers = [value for value in found if value is not None and not math.isinf(value)]
    if not len(found) == len(numbers) == count:
        raise GrxError(f"line {line}: expected {count} finite numbers, but found {text[:40]!r}")
    return numbers


def _with_gaps(points: Floats, place: str) -> Floats:
    """NaN for the codes of missing landmarks. Among other negative numbers, -1 is no code."""
    coded = np.isin(points[:, 0], _ABSENT) & (points == points[:, :1]).all(axis=1)
    if (points[~coded] < 0).any() and (doubtful := coded & (points[:, 0] == -1)).any():
        warn(
            place,
            f"landmark {doubtful.argmax() + 1} is kept at -1, as others are negative; if missing, write NA",
        )
        coded &= ~doubtful
    return np.where(coded[:, None], np.nan, points)
