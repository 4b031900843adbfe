"""The markups of 3D Slicer. Coordinates become LPS, so that old and new files of one specimen agree."""

import csv
import math
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from grx import Graph, GrxError, limits
from grx.errors import located
from grx.values import Floats
from grx_formats.items import read_text, told_apart
from grx_formats.points import Points
from grx_formats.sheets import is_missing, number

_TO_LPS = {"LPS": (1, 1, 1), "1": (1, 1, 1), "RAS": (-1, -1, 1), "0": (-1, -1, 1)}
_COLUMNS = "id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID"
_SETTING = re.compile(r"^#\s*(\w+)\s*=(.*)", re.MULTILINE)
_STATUS, _PLACED = 14, "2"  # the column that Slicer 5 adds without a heading, and its value for a real point
_PATHS = "Line", "Angle", "Curve", "ClosedCurve"
_NOWHERE = [math.nan] * 3


class Fcsv(Points):
    """3D Slicer's fiducial lists."""

    def read(self, path: Path) -> Iterator[Graph]:
        text = read_text(path)
        limits.require_within(text.count("\n") - text.count("#"), limits.NODES, "nodes")
        settings = {key.lower(): value.strip(" \t,") for key, value in _SETTING.findall(text)}
        names = [name.strip() for name in settings.get("columns", _COLUMNS).split(",")]
        points, labels = [], []
        for line, content in enumerate(text.split("\n"), 1):
            if content.strip(" \t,") and not content.lstrip().startswith("#"):
                with located(f"line {line}"):
                    point, label = _fiducial(content, names)
                points.append(point)
                labels.append(label)
        if not (points or settings):
            raise GrxError("found no points, and no header of 3D Slicer")
        yield self.joined(_in_lps(points, settings.get("coordinatesystem", "RAS")), path, labels=labels)


def _fiducial(line: str, names: list[str]) -> tuple[list[float], str | None]:
    try:
        cells = [cell.strip() for cell in next(csv.reader([line], skipinitialspace=True))]
    except csv.Error as error:
        raise GrxError(str(error)) from error
    row = dict(zip(names, cells, strict=False))
    if not {"x", "y", "z"} <= row.keys():
        raise GrxError(f"expected the columns {','.join(names)}, separated by commas")
    if len(cells) > max(len(names), _STATUS + 2) and any(cells[_STATUS + 2 :]):
        raise GrxError(f"expected {len(names)} cells, not {len(cells)}; are there decimal commas?")
    unplaced = len(cells) > _STATUS and cells[_STATUS] not in ("", _PLACED)
    if unplaced or all(is_missing(row[axis]) for axis in "xyz"):
        return _NOWHERE, None
    point = [value for axis in "xyz" if (value := number(row[axis], "point")) is not None]
    if len(point) < 3 or not all(map(math.isfinite, point)) or "," in row["x"] + row["y"] + row["z"]:
        raise GrxError(f"expected three finite numbers, but found {[row[axis][:20] for axis in 'xyz']}")
    return point, row.get("label") or None


def markups(listed: list[Any], reader: Points, path: Path) -> list[Graph]:
    """A graph for each markup of an `.mrk.json` file. Lines and curves join their points in order."""
    graphs = []
    for markup in listed:
        controls = markup.get("controlPoints", [])
        limits.require_within(len(controls), limits.NODES, "nodes")
        places = [
            one.get("position", _NOWHERE) if one.get("positionStatus", "defined") == "defined" else _NOWHERE
            for one in controls
        ]
        points = _in_lps(places, markup.get("coordinateSystem", "LPS"))
        points /= 1000 if markup.get("coordinateUnits") == "um" else 1
        graph = reader.joined(points, path, labels=[one.get("label") or None for one in controls])
        if markup.get("type") in _PATHS:
            closing = [0] if markup["type"] == "ClosedCurve" and len(graph) > 2 else []
            graph = graph.replace(edges=list(pairwise([*range(len(graph)), *closing])))
        graphs.append(graph.called(markup.get("name") or "", ""))
    return told_apart(graphs, path)


def _in_lps(points: list[list[float]], system: str) -> Floats:
    if system.upper() not in _TO_LPS:
        raise GrxError(f"the coordinate system is {system[:20]!r}, but grx reads LPS and RAS")
    return np.array(points, np.float64).reshape(len(points), 3) * _TO_LPS[system.upper()] + 0.0  # no -0.0
