"""Finds the table in a text as spreadsheets and people save one: its separator, header and decimal mark."""

import csv
import io
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal, TypeAlias

from grx import GrxError, limits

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
_TWO_NUMBERS = re.compile(r"[0-9][^0-9\n]++[0-9].*")
# The id #1, the colour #ff0000 and an error such as #DIV/0! begin no comment.
_COMMENT = re.compile(r"#(?![0-9]+$|[0-9a-fA-F]{6}$|N/A$|[A-Z/0]+[!?]$)")
_SUMMARY = re.compile(r"(?:grand )?(?:totals?|sum|mean|average):?", re.IGNORECASE)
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
    """The axis of headings such as `X`, `x (mm)` and `pos_x`."""
    return found[1] if (found := _AXIS.fullmatch(heading.lower())) else None


def sheet_of(text: str) -> Sheet:
    if "\0" in text:
        raise GrxError("the file seems to be UTF-16 or not text at all; save it as UTF-8")
    if text.count("\n") >= limits.NODES:  # counted in the text, before memory is spent on them
        limits.require_within(sum(1 for _ in _TWO_NUMBERS.finditer(text)), limits.NODES, "nodes")
    separator = max(_SEPARATORS, key=lambda separator: _fitness(text, separator))
    try:
        header, rows = _split(list(_rows(text, separator)), separator)
    except csv.Error as error:
        raise GrxError(
            f"the table cannot be read, perhaps for a quote that is never closed: {error}"
        ) from error
    if len(rows) > 1 and _SUMMARY.fullmatch(rows[-1][1][0]):
        raise GrxError(
            f"line {rows[-1][0]} seems to sum up the points above it; delete it, or rename the point"
        )
    width = len(header or rows[0][1])
    for line, cells in rows:
        if len(cells) > width or (len(cells) < width and (header is None or separator == " ")):
            model = "the header" if header else f"line {rows[0][0]}"
            raise GrxError(f"line {line} should have {width} cells, as {model} has, not {len(cells)}")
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


def _fitness(text: str, separator: str) -> tuple[int, ...]:
    """How many of the first rows the separator makes into points, and how few of their cells into text."""
    try:
        rows = [cells for _, cells in islice(_rows(text[:100_000], separator), _SAMPLE)]
    except csv.Error:
        return (-1,)
    points = [cells for cells in rows if _is_point(cells)]
    others = sum(not is_number(cell) for cells in points for cell in cells if cell)
    return len(points), -others, any(map(_names_axes, rows))


def _names_axes(cells: list[str]) -> bool:
    return {"x", "y"} <= {axis_of(cell.lstrip("# ")) for cell in cells}


def _is_point(cells: list[str]) -> bool:
    return sum(map(is_number, cells)) >= 2


def _refuse_doubtful_comments(rows: list[Row], width: int) -> None:
    for line, cells in rows:
        if cells[0][1:2].isalpha() and _COMMENT.match(cells[0]) and len(cells) == width and _is_point(cells):
            raise GrxError(
                f"line {line} may be a comment or the point {cells[0][:40]}; "
                "put a space after the #, or an apostrophe before it"
            )


def _split(rows: list[Row], separator: str) -> tuple[list[str] | None, list[Row]]:
    """The header, if there is one, and the rows of data. Titles above them and comments are left out."""
    data = [row for row in rows if not _COMMENT.match(row[1][0])]
    first = next((i for i, (_, cells) in enumerate(data) if _is_point(cells)), len(data))
    top, width = (data[first][0], len(data[first][1])) if data[first:] else (math.inf, 0)
    _refuse_doubtful_comments(rows, width)
    for line, cells in reversed([row for row in rows if row[0] < top]):
        header = cells[1:] if cells[0] == "#" and len(cells) > width else [cells[0].lstrip("# "), *cells[1:]]
        is_title = separator == " " and width not in (0, len(header))
        if _names_axes(header) and not is_title:
            return header, [row for row in data if row[0] > line]
    if not width:
        raise GrxError("found no points: each row needs two or three numbers")
    for line, cells in data[:first]:
        if cells == [str(len(data) - first)]:  # the number of points, as an .xyz file begins
            continue
        if any(map(is_number, cells)) and (len(cells) == width or is_number(cells[0])):
            raise GrxError(f"line {line} is neither a point nor a header; mend it, or begin it with #")
    return data[first - 1][1] if first and len(data[first - 1][1]) == width else None, data[first:]
