"""Finds the table in a text as spreadsheets and people save one: its separator, header and decimal mark."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal, TypeAlias

from grx import limits
from grx.errors import GrxError

DecimalMark: TypeAlias = Literal["auto", "point", "comma"]
Row: TypeAlias = tuple[int, list[str]]  # a line number, and the cells

_SEPARATORS = "\t", ";", ",", "|", " "
_SAMPLE = 200  # rows by which to choose the separator
_NUMERIC = re.compile(
    r"[-+−]?(?:[0-9]|[.,][0-9])[0-9.,]*(?:[eE][-+]?[0-9]+)?|[-+]?(?:nan|inf)", re.IGNORECASE
)
_THOUSANDS = {
    mark: re.compile(rf"[-+−]?[1-9][0-9]{{0,2}}(?:\{mark}[0-9]{{3}})+(?:\{other}[0-9]*)?")
    for mark, other in (",.", ".,")
}
_PLACE = "(?:pos|position|coord|coordinate)"
_AXIS = re.compile(rf"(?:{_PLACE}[ _.-]?)?([xyz])(?:[ _.-]?{_PLACE}|[ _](?:px|mm|cm|m)|\s*[(\[].*[)\]])?")


@dataclass(frozen=True)
class Sheet:
    header: list[str] | None
    lines: list[int]  # of each row in the file
    columns: list[tuple[str, ...]]
    separator: str

    def is_numeric(self, column: int) -> bool:
        """Whether at least half of a column's first cells are numbers."""
        cells = self.columns[column][:_SAMPLE]
        return 2 * sum(map(is_number, cells)) >= len(cells)

    def decimal_mark(self, columns: list[int]) -> DecimalMark:
        """The mark that the numbers of these columns show to be theirs."""
        cells = [(row, cell) for c in columns for row, cell in enumerate(self.columns[c]) if "," in cell]
        for _, cell in cells:
            if "." in cell or cell.count(",") > 1:
                return "comma" if cell.rfind(",") > cell.rfind(".") >= 0 else "point"
        if not cells or any(not _THOUSANDS[","].fullmatch(cell) for _, cell in cells):
            return "comma" if cells else "point"
        if any("." in cell for column in columns for cell in self.columns[column]) or self.separator != ";":
            row, cell = cells[0]
            raise GrxError(
                f"line {self.lines[row]}: the comma in {cell} may mark decimals or thousands; "
                "say decimal=comma or decimal=point"
            )
        return "comma"


def is_number(cell: str) -> bool:
    return _NUMERIC.fullmatch(cell) is not None


def number(cell: str, mark: DecimalMark) -> float | None:
    """The cell's value, if it is a number whose decimal mark is `mark`."""
    if not is_number(cell):
        return None
    grouping = "." if mark == "comma" else ","
    if grouping in cell and not _THOUSANDS[grouping].fullmatch(cell):
        return None
    try:
        return float(cell.replace(grouping, "").replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


def axis_of(heading: str) -> str | None:
    """ "x", "y" or "z" for headings such as `X`, `x (mm)` and `pos_x`."""
    return found[1] if (found := _AXIS.fullmatch(heading.lower())) else None


def sheet_of(text: str) -> Sheet:
    if "\0" in text:
        raise GrxError("the file seems to be UTF-16 or not text at all; save it as UTF-8")
    if text.count("\n") > limits.NODES + _SAMPLE:
        limits.require_within(sum(1 for _ in re.finditer(r"[0-9].*", text)), limits.NODES + _SAMPLE, "rows")
    separator = max(_SEPARATORS, key=lambda separator: _fitness(text, separator))
    try:
        header, rows = _split(list(_rows(text, separator)))
    except csv.Error as error:
        raise GrxError(
            f"the table cannot be read, perhaps for a quote that is never closed: {error}"
        ) from error
    width = len(header or rows[0][1])
    for line, cells in rows:
        if len(cells) > width or (len(cells) < width and (header is None or separator == " ")):
            model = "the header" if header else f"line {rows[0][0]}"
            raise GrxError(f"line {line} has {len(cells)} cells, but {model} has {width}")
        cells += [""] * (width - len(cells))
    columns = list(zip(*(cells for _, cells in rows), strict=True)) or [()] * width
    return Sheet(header, [line for line, _ in rows], columns, separator)


def _rows(text: str, separator: str) -> Iterator[Row]:
    """The rows that are not blank, with no padding and no empty cells at their ends."""
    if separator == " ":
        text = re.sub(r"[^\S\n]+", " ", text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    for row in reader:
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield reader.line_num, cells


def _fitness(text: str, separator: str) -> tuple[int, int]:
    """How many of the first rows the separator makes into points or a header, and how few cells into text."""
    try:
        rows = [cells for _, cells in islice(_rows(text[:100_000], separator), _SAMPLE)]
    except csv.Error:
        return -1, 0
    points = [cells for cells in rows if sum(map(is_number, cells)) >= 2]
    others = sum(not is_number(cell) for cells in points for cell in cells if cell)
    return len(points) + _SAMPLE * any(map(_names_axes, rows)), -others


def _names_axes(cells: list[str]) -> bool:
    return {"x", "y"} <= {axis_of(cell.lstrip("# ")) for cell in cells}


def _split(rows: list[Row]) -> tuple[list[str] | None, list[Row]]:
    """The header, if there is one, and the rows of data. Titles above them and comments are left out."""
    named = [i for i, (_, cells) in enumerate(rows[:_SAMPLE]) if _names_axes(cells)]
    if named:  # the last before the data, since a title may speak of x and y too
        top = next((i for i in named if i + 1 not in named), named[0])
        header = (
            rows[top][1][1:]
            if rows[top][1][0] == "#" and len(rows[top][1]) > _width(rows, top)
            else rows[top][1]
        )
        return [header[0].lstrip("# "), *header[1:]], _uncommented(rows[top + 1 :])
    rows = _uncommented(rows)
    first = next((i for i, (_, cells) in enumerate(rows) if sum(map(is_number, cells)) >= 2), None)
    if first is None:
        raise GrxError("found no points: each row needs two or three numbers")
    width = len(rows[first][1])
    for line, cells in rows[:first]:
        if any(map(is_number, cells)) and (len(cells) == width or is_number(cells[0])):
            raise GrxError(f"line {line} is neither a point nor a header; mend it, or begin it with #")
    return rows[first - 1][1] if first and len(rows[first - 1][1]) == width else None, rows[first:]


def _width(rows: list[Row], header: int) -> int:
    return len(rows[header + 1][1]) if header + 1 < len(rows) else 0


def _uncommented(rows: list[Row]) -> list[Row]:
    """A row that begins with # is a comment, unless it looks like a point called #1."""
    return [row for row in rows if row[1][0][:1] != "#" or re.fullmatch(r"#[0-9]+", row[1][0])]
