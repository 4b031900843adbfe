"""Tables of points: a row a node, with its coordinates and perhaps its id, label and attributes."""

import csv
import io
import math
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, Literal

import numpy as np
from numpy.typing import ArrayLike

from grx import Format, Graph, GrxError, option
from grx.values import Floats, Ints, Value, standardised
from grx_formats.items import encoded, only_graphs, read_text, warn
from grx_formats.sheets import DecimalMark, Sheet, axis_of, number, sheet_of

_ROLES = {"id": "id", "node": "id", "name": "id", "index": "id", "label": "label"}
_FORMULA = ("=", "+", "-", "@", "#", "'", "\t", "\r")  # text that begins so is written after an apostrophe


class Table(Format):
    """Points in rows, separated by commas, semicolons, tabs or spaces."""

    edges: Literal["delaunay", "nearest", "none"] = option("delaunay", "How to join the points of a table.")
    neighbours: int = option(3, "How many each point is joined to, with edges=nearest.", least=1, most=100)
    decimal: DecimalMark = option("auto", "The decimal mark of a table, where its numbers leave a doubt.")

    def read(self, path: Path) -> Iterator[Graph]:
        sheet = sheet_of(read_text(path))
        roles = _roles(sheet)
        axes = [roles[axis] for axis in "xyz" if axis in roles]
        mark = sheet.decimal_mark(axes) if self.decimal == "auto" else self.decimal
        points = np.column_stack([_coordinates(sheet, column, mark) for column in axes])
        texts = {
            role: list(map(_text, sheet.columns[column])) for role, column in roles.items() if role in _ROLES
        }
        labels = [label or None for label in texts["label"]] if "label" in texts else None
        attributes = _attributes(sheet, roles, mark)
        yield Graph(points, self._edges(points), ids=texts.get("id"), labels=labels, attributes=attributes)

    def _edges(self, points: Floats) -> ArrayLike | None:
        if self.edges == "nearest":
            return _nearest_edges(points, self.neighbours)
        return None if self.edges == "delaunay" else ()

    def write(self, items: Sequence[Any], file: BinaryIO, path: Path) -> None:
        graphs = only_graphs(items, path)
        if len(graphs) != 1:
            raise GrxError(f"a table holds one graph, not {len(graphs)}")
        graphs[0].require_points("a table of points")
        records = graphs[0].to_records()
        names = list(dict.fromkeys(["x", "y", *(name for _, values in records.nodes for name in values)]))
        rows = ([node, *(values.get(name, "") for name in names)] for node, values in records.nodes)
        text, separator = io.StringIO(), "\t" if path.suffix.lower() == ".tsv" else ","
        writer = csv.writer(text, delimiter=separator, lineterminator="\n")
        writer.writerows(map(_cell, row) for row in chain([["id", *names]], rows))
        file.write(encoded(text.getvalue()))
        if records.edges or records.values:
            warn(path, "a table holds only the nodes: the edges and the graph's own attributes are dropped")
        kinds = {type(value) for _, values in records.nodes for value in values.values()}
        if kinds & {tuple, bool} or any(name.startswith("label.") for name in names):
            warn(path, "vectors, truth values and random labels will read back as plain attributes")


def _attributes(sheet: Sheet, roles: dict[str, int], mark: DecimalMark) -> list[dict[str, Value]] | None:
    """What the columns with no role say of each node."""
    columns: dict[str, list[Value]] = {}
    for i, cells in enumerate(sheet.columns):
        if i not in roles.values():
            name = _text(sheet.header[i]).removeprefix("attribute.") if sheet.header else ""
            columns[name if name and name not in columns else f"column {i + 1}"] = _values(cells, mark)
    rows = (zip(columns, row, strict=True) for row in zip(*columns.values(), strict=True))
    return [{name: value for name, value in row if value != ""} for row in rows] or None


def _roles(sheet: Sheet) -> dict[str, int]:
    """The column of each axis, and of the ids and the labels."""
    roles: dict[str, int] = {}
    for column, heading in enumerate(sheet.header or ()):
        role = axis_of(heading) or _ROLES.get(heading.lower() or ("id" if column == 0 else ""))
        if role in ("x", "y", "z") and role in roles:
            raise GrxError(f"columns {roles[role] + 1} and {column + 1} both seem to hold {role}; rename one")
        if role and (role != "id" or _are_ids(sheet.columns[column])):
            roles.setdefault(role, column)
    return roles if "x" in roles and "y" in roles else _guessed_roles(sheet, roles)


def _guessed_roles(sheet: Sheet, named: dict[str, int]) -> dict[str, int]:
    if {"source", "from"} & {heading.lower() for heading in sheet.header or ()}:
        raise GrxError("this seems to list edges, but a table lists points; call their columns x and y")
    roles = {role: column for role, column in named.items() if role in ("id", "label")}
    free = [
        column for column, cells in enumerate(sheet.columns) if column not in roles.values() and any(cells)
    ]
    axes = [column for column in free if sheet.is_numeric(column)]
    counts = len(axes) > 2 and len(sheet.lines) > 3 and _counts_rows(sheet.columns[axes[0]])
    if counts and len(axes) == 3:
        raise GrxError(f"column {axes[0] + 1} may number the rows or hold x; add the header id,x,y or x,y,z")
    if counts:
        roles.setdefault("id", axes.pop(0))
    if len(axes) not in (2, 3):
        raise GrxError(
            f"found {len(axes)} columns of numbers; add a header that calls the coordinates x and y"
        )
    for column in free if sheet.header is None else ():
        if column not in axes and column not in roles.values():
            roles.setdefault(
                "id" if column < axes[0] and _are_ids(sheet.columns[column]) else "label", column
            )
    return roles | dict(zip("xyz", axes, strict=False))


def _are_ids(cells: tuple[str, ...]) -> bool:
    return len(set(cells) - {""}) == len(cells)


def _counts_rows(cells: tuple[str, ...]) -> bool:
    return any(all(cell == str(row) for row, cell in enumerate(cells, first)) for first in (0, 1))


def _coordinates(sheet: Sheet, column: int, mark: DecimalMark) -> Floats:
    values = np.array([number(cell, mark) for cell in sheet.columns[column]], np.float64)
    for row in np.flatnonzero(~np.isfinite(values))[:1].tolist():
        cell = sheet.columns[column][row]
        found = f"{cell[:40]!r}" if cell else "an empty cell"
        raise GrxError(
            f"line {sheet.lines[row]}, column {column + 1}: expected a finite number "
            f"with a decimal {mark}, but found {found}"
        )
    return values


def _values(cells: tuple[str, ...], mark: DecimalMark) -> list[Value]:
    """A column as numbers if all its cells are, and otherwise as text. Codes such as 007 are text."""
    if any(cell[:1] == "0" and cell[1:2].isdigit() for cell in cells):
        return list(cells)
    for attempt in (mark, "comma" if mark == "point" else "point"):
        values: list[Any] = [cell and number(cell, attempt) for cell in cells]
        if None not in values:
            return [
                int(cell) if cell.lstrip("-").isdecimal() and math.isfinite(value) else value
                for cell, value in zip(cells, values, strict=True)
            ]
    return list(map(_text, cells))


def _text(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(_FORMULA) else cell


def _cell(value: Value) -> Value:
    """The value, in a form that no spreadsheet takes for a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA) else value


def _nearest_edges(points: Floats, neighbours: int) -> Ints:
    """An edge from each point to each of its nearest `neighbours`. An edge may repeat."""
    from scipy.spatial import KDTree

    if len(points) < 2:
        return np.empty((0, 2), np.int64)
    unit, count = standardised(points)[0], min(neighbours + 1, len(points))
    near = KDTree(unit).query(unit, count)[1]
    others = near != np.arange(len(points))[:, None]
    others[others.all(axis=1), -1] = False  # among coincident points, a point may not find itself
    return np.column_stack([others.nonzero()[0], near[others]])
