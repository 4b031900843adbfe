"""Tables of points: a row a node, with its coordinates and perhaps its id, label and attributes."""

import csv
import io
import math
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, Literal

import numpy as np

from grx import Graph, GrxError, option
from grx.values import Floats, Value
from grx_formats.columns import roles_of
from grx_formats.items import encoded, only_graphs, read_text, warn
from grx_formats.points import Points
from grx_formats.sheets import PADDING, DecimalMark, Sheet, is_missing, number, sheet_of

_FORMULA = (
    "=",
    "+",
    "-",
    "@",
    "#",
    "'",
    " ",
    "\t",
    "\r",
)  # text that begins so is written after an apostrophe


class Table(Points):
    """Points in rows, separated by commas, semicolons, tabs or spaces."""

    columns: str | None = option(None, "The headings or numbers of a table's x, y and perhaps z, as in 2,3.")
    header: bool | None = option(None, "Whether a table's first row of numbers, such as 0,1, is its header.")
    decimal: DecimalMark = option("auto", "The decimal mark of a table, where its numbers leave a doubt.")
    missing: Literal["refuse", "skip"] = option(
        "refuse", "What to do with a table's rows without a position."
    )

    def read(self, path: Path) -> Iterator[Graph]:
        sheet = sheet_of(read_text(path, newline=""), self.header)
        roles = roles_of(sheet, self.columns)
        if "id" not in roles:  # the rows' places are then their ids
            sheet = self._with_gaps(sheet)
        axes = [roles[axis] for axis in "xyz" if axis in roles]
        mark = sheet.decimal_mark(axes) if self.decimal == "auto" else self.decimal
        points = np.column_stack([self._coordinates(sheet, column, mark) for column in axes])
        ids = list(map(_text, sheet.columns[roles["id"]])) if "id" in roles else None
        labels = [_text(cell) or None for cell in sheet.columns[roles["label"]]] if "label" in roles else None
        yield self.joined(points, path, ids=ids, labels=labels, attributes=_attributes(sheet, roles, mark))

    def _with_gaps(self, sheet: Sheet) -> Sheet:
        if sheet.gaps and self.missing == "refuse":
            raise GrxError(
                f"line {sheet.gaps[0]} has only empty cells, and may be a missing landmark; delete it, or "
                "say missing=skip to keep the numbers of the others"
            )
        return sheet.with_gaps()

    def _coordinates(self, sheet: Sheet, column: int, mark: DecimalMark) -> Floats:
        values = np.array([number(cell, mark) for cell in sheet.columns[column]], np.float64)
        for row in np.flatnonzero(~np.isfinite(values)).tolist():
            cell = sheet.columns[column][row]
            if self.missing == "refuse" or not is_missing(cell):
                found = f"{cell[:40]!r}" if cell else "an empty cell"
                advice = "; missing=skip leaves out missing landmarks" * is_missing(cell)
                raise GrxError(
                    f"line {sheet.lines[row]}, column {column + 1}: expected a finite number "
                    f"with a decimal {mark}, but found {found}{advice}"
                )
        return values

    def write(self, items: Sequence[Any], file: BinaryIO, path: Path) -> None:
        graphs = only_graphs(items, path)
        if len(graphs) != 1:
            raise GrxError(f"a table holds one graph, not {len(graphs)}")
        graphs[0].require_points("a table of points")
        records = graphs[0].to_records()
        names = list(dict.fromkeys(["x", "y", *(name for _, values in records.nodes for name in values)]))
        rows = ([node, *(values.get(name, "") for name in names)] for node, values in records.nodes)
        text, separator = io.StringIO(), "\t" if path.suffix.lower() == ".tsv" else ","
        table = [list(map(_cell, row)) for row in chain([["id", *names]], rows)]
        texts = [cell for row in table for cell in row if isinstance(cell, str)]
        returns = any("\r" in cell for cell in texts)  # csv quotes only the line break that it writes itself
        csv.writer(text, delimiter=separator, lineterminator="\r\n" if returns else "\n").writerows(table)
        file.write(encoded(text.getvalue()))
        if records.edges or records.values:
            warn(path, "a table holds only the nodes: the edges and the graph's own attributes are dropped")
        if any(cell != cell.rstrip(PADDING) for cell in texts):
            warn(path, "spaces at the end of a text will not read back")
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


def _values(cells: tuple[str, ...], mark: DecimalMark) -> list[Value]:
    """A column as numbers if all its cells are, and otherwise as text. Codes such as 007 are text."""
    if any(cell[:1] == "0" and cell[1:2].isdigit() for cell in cells):
        return list(cells)
    for attempt in (mark, "comma" if mark == "point" else "point"):
        values: list[Any] = ["" if cell in ("", "NA") else number(cell, attempt) for cell in cells]
        if None not in values and values.count("") < len(values):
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
