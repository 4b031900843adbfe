"""Finds the table in a text as spreadsheets and people save one: its separator, header and decimal mark."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, TypeAlias

from grx import GrxError, limits
from grx_formats.headings import is_unnamed, named_axes

DecimalMark: TypeAlias = Literal["auto", "point", "comma"]
Row: TypeAlias = tuple[int, list[str]]  # a line number, and the cells

PADDING = " \t\xa0\u2009\u202f\u3000"  # a line break in a cell was quoted, and so is meant

_SEPARATORS = "\t", ";", ",", "|", " "
_SAMPLE = 200  # rows by which to choose the separator
_TITLES = 20  # of these, the rows that may be the header
_NUMERIC = re.compile(
    r"[-+−]?(?:[0-9]|[.,][0-9])[0-9.,]*(?:[eE][-+]?[0-9]+)?|[-+]?(?:nan|inf)", re.IGNORECASE
)
_THOUSANDS = {
    mark: re.compile(rf"[-+−]?[1-9][0-9]{{0,2}}(?:\{mark}[0-9]{{3}})+(?:\{other}[0-9]*)?")
    for mark, other in (",.", ".,")
}
_BLANK_LINE = re.compile(r"[0-9]\r?\n\r?\n")
_TWO_NUMBERS = re.compile(r"[0-9][^0-9\n]++[0-9].*")
# The id #1, the colour #ff0000 and an error such as #DIV/0! begin no comment.
_COMMENT = re.compile(r"#(?![0-9]+$|[0-9a-fA-F]{6}$|N/A$|[A-Z/0]+[!?]$)")
_SUMMARY = re.compile(r"(?:grand )?(?:totals?|sum|mean|average):?", re.IGNORECASE)
_QUANTITIES = {"id", "index", "label", "area", "size", "t", "time", "frame", "weight", "source", "value"}
_MISSING = {"", "na", "nan", "n/a", "#n/a", "<na>", "null", "none", "?"}


@dataclass(frozen=True)
class Sheet:
    header: list[str] | None
    lines: list[int]  # of each row in the file
    columns: list[tuple[str, ...]]
    separator: str
    gaps: list[int]  # the lines among the rows whose cells are all empty

    def with_gaps(self) -> "Sheet":
        """The sheet with its gaps as rows."""
        if not self.gaps:
            return self
        empty = [(line, *[""] * len(self.columns)) for line in self.gaps]
        lines, *columns = zip(*sorted([*zip(self.lines, *self.columns, strict=True), *empty]), strict=True)
        return replace(self, lines=list(lines), columns=columns, gaps=[])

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
        if not cells:
            self._refuse_grouping_points(columns)
            return "point"
        if any(not _THOUSANDS[","].fullmatch(cell) for _, cell in cells):
            return "comma"
        if any("." in cell for column in columns for cell in self.columns[column]) or self.separator != ";":
            raise self._doubtful_mark("comma", *cells[0])
        return "comma"

    def _refuse_grouping_points(self, columns: list[int]) -> None:
        """1.200 may be 1200 among semicolons, or in a column where 950 has no decimals."""
        if self.separator == ",":
            return
        dotted = [(row, cell) for c in columns for row, cell in enumerate(self.columns[c]) if "." in cell]
        if dotted and all(_THOUSANDS["."].fullmatch(cell) for _, cell in dotted):
            mixed = any(len({"." in cell for cell in self.columns[c] if cell}) > 1 for c in columns)
            if mixed or self.separator == ";":
                raise self._doubtful_mark("point", *dotted[0])

    def _doubtful_mark(self, mark: str, row: int, cell: str) -> GrxError:
        return GrxError(
            f"line {self.lines[row]}: the {mark} in {cell} may mark decimals or thousands; "
            "say decimal=comma or decimal=point"
        )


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


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def are_ids(cells: Sequence[str]) -> bool:
    return len(set(cells) - {""}) == len(cells)


def counts_rows(cells: Sequence[str]) -> bool:
    return any(all(cell == str(row) for row, cell in enumerate(cells, first)) for first in (0, 1))


def sheet_of(text: str, numbered: bool | None) -> Sheet:
    """`numbered` says whether a first row of numbers is the header, if the user has said so."""
    if "\0" in text:
        raise GrxError("the file seems to be UTF-16 or not text at all; save it as UTF-8")
    if text.count("\n") >= limits.NODES:  # counted in the text, before memory is spent on them
        limits.require_within(sum(1 for _ in _TWO_NUMBERS.finditer(text)), limits.NODES, "nodes")
    separator = max(_SEPARATORS, key=lambda separator: _fitness(text, separator))
    try:
        every = list(_rows(text, separator))
    except csv.Error as error:
        raise GrxError(
            f"the table cannot be read, perhaps for a quote that is never closed: {error}"
        ) from error
    top, header, rows = _split([row for row in every if row[1]], separator, numbered)
    if len(rows) > 1 and _SUMMARY.fullmatch(rows[-1][1][0]):
        raise GrxError(
            f"line {rows[-1][0]} seems to sum up the points above it; delete it, or rename the point"
        )
    if header and rows and all(len(cells) == len(header) + 1 for _, cells in rows):
        source = next(islice(io.StringIO(text, newline=""), top - 1, None))
        header = _completed(header, source, separator, [cells[0] for _, cells in rows])
    width = len(header) if header else max(len(cells) for _, cells in rows[:2])
    for line, cells in rows:
        if len(cells) > width or (len(cells) < width and (header is None or separator == " ")):
            model = "the header has" if header else "others have"
            raise GrxError(f"line {line} should have {width} cells, as {model}, not {len(cells)}")
        cells += [""] * (width - len(cells))
    columns = list(zip(*(cells for _, cells in rows), strict=True)) or [()] * width
    gaps = [line for line, cells in every if not cells and rows and top < line < rows[-1][0]]
    if gaps and separator.isspace() and _BLANK_LINE.search(text.strip()):
        gaps = []  # where lines are left blank, one of spaces or tabs is just another
    return Sheet(header, [line for line, _ in rows], columns, separator, gaps)


def _completed(header: list[str], line: str, separator: str, firsts: list[str]) -> list[str]:
    """A header that is one short. Its last heading may be empty, and R writes none above the rows' names."""
    if separator != " " and line.rstrip('\r\n "').endswith(separator):
        return [*header, ""]
    numbered = len(firsts) > 1 and counts_rows(firsts)
    named = are_ids(firsts) and (line.startswith('"') or (separator == " " and not is_number(firsts[0])))
    return ["", *header] if (numbered or named) and header[0].lower() not in ("id", "name") else header


def _rows(text: str, separator: str) -> Iterator[Row]:
    """The rows with no padding and no empty cells at their ends. A line that is blank is no row."""
    if separator == " ":
        text = re.sub(r"[^\S\r\n]+", " ", text)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    for row in reader:
        cells = [cell.strip(PADDING) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells or len(row) > 1:
            yield reader.line_num, cells


def _fitness(text: str, separator: str) -> tuple[int, ...]:
    """How many of the first rows the separator makes into points, and how few of their cells into text."""
    try:
        rows = [cells for _, cells in islice(_rows(text[:100_000], separator), _SAMPLE)]
    except csv.Error:
        return (-1,)
    points = [cells for cells in rows if _is_point(cells)]
    others = sum(not is_number(cell) for cells in points for cell in cells if cell)
    return len(points), -others, any(map(_names_axes, rows[:_TITLES]))


def _names_axes(cells: list[str]) -> bool:
    return len(cells) > 1 and not _is_point(cells) and bool(named_axes([cells[0].lstrip("# "), *cells[1:]]))


def _is_point(cells: list[str]) -> bool:
    return sum(is_number(cell) or (cell != "" and is_missing(cell)) for cell in cells) >= 2


def _refuse_doubtful_comments(rows: list[Row], width: int) -> None:
    for line, cells in rows:
        if cells[0][1:2].isalpha() and _COMMENT.match(cells[0]) and len(cells) == width and _is_point(cells):
            raise GrxError(
                f"line {line} may be a comment or the point {cells[0][:40]}; "
                "put a space after the #, or an apostrophe before it"
            )


def _split(rows: list[Row], separator: str, numbered: bool | None) -> tuple[int, list[str] | None, list[Row]]:
    """The last line above the data, the header if there is one, and the data without comments."""
    data = [row for row in rows if not _COMMENT.match(row[1][0])]
    first = next((i for i, (_, cells) in enumerate(data) if _is_point(cells)), len(data))
    top, width = (data[first][0], len(data[first][1])) if data[first:] else (math.inf, 0)
    _refuse_doubtful_comments(rows, width)
    above = [row for row in rows if row[0] < top]
    for line, cells in reversed(above):
        header = cells[1:] if cells[0] == "#" and len(cells) > width else [cells[0].lstrip("# "), *cells[1:]]
        is_title = separator == " " and width not in (0, len(header), len(header) + 1)
        if _names_axes(header) and not is_title:
            return line, header, [row for row in data if row[0] > line]
    if not width:
        raise GrxError("found no points: each row needs two or three numbers")
    if numbered or (numbered is None and _numbers_columns(data[first:], separator)):
        return *data[first], data[first + 1 :]
    counted = first > 0 and data[0][1] == [str(len(data) - first)]  # an .xyz file: the count, and a title
    _refuse_other_rows([] if counted else data[:first], width, len(data) - first)
    for line, cells in [] if counted else reversed(above[-1:] if separator == " " else above):
        if headings := _as_header(cells, width, separator):
            return line, headings, [row for row in data if row[0] > line]
    return data[first][0] if above else 0, None, data[first:]


def _as_header(cells: list[str], width: int, separator: str) -> list[str] | None:
    """The headings, if a line above the data has one for each column, though none names an axis."""
    if _COMMENT.match(cells[0]):  # as numpy.savetxt writes a header; among spaces, it is more often prose
        cells = [cell for cell in (cells[0].lstrip("# "), *cells[1:]) if cell]
        prose = separator == " " and not _QUANTITIES & {cell.lower() for cell in cells}
        return cells if len(cells) == width and not prose and not any(map(is_number, cells)) else None
    fits = len(cells) == width or (len(cells) > width and separator != " ")
    return cells if fits or (len(cells) == width - 1 > 1 and all(map(is_unnamed, cells))) else None


def _numbers_columns(rows: list[Row], separator: str) -> bool:
    """Whether the first row is the header 0,1 of pandas, which writes a column's numbers all alike."""
    line, cells = rows[0]
    columns = [column for column, cell in enumerate(cells) if is_number(cell)]
    if len(columns) < 2 or [cells[column] for column in columns] != list(map(str, range(len(columns)))):
        return False
    if not cells[0]:
        return True
    below = [[row[c] for _, row in rows[1:_SAMPLE] if c < len(row) and row[c]] for c in columns]
    whole = [{cell.lstrip("-").isdecimal() for cell in column} for column in below]
    if all(kinds == {False} for kinds in whole):
        return True
    if separator == " " or any(len(kinds) != 1 for kinds in whole):
        return False
    raise GrxError(
        f"line {line} may be a point or the header that pandas writes; say header=false or header=true"
    )


def _refuse_other_rows(above: list[Row], width: int, points: int) -> None:
    """Lines above a table are titles, unless they look like data of their own."""
    beginnings = Counter((cells[0], len(cells)) for _, cells in above if any(map(is_number, cells)))
    for line, cells in above:
        if beginnings[cells[0], len(cells)] > 1:
            raise GrxError(
                f"line {line} begins rows of another kind than those below, as in a list of vertices and "
                "edges; a table lists only points"
            )
        if (
            cells != [str(points)]
            and any(map(is_number, cells))
            and (len(cells) == width or is_number(cells[0]))
        ):
            raise GrxError(f"line {line} is neither a point nor a header; mend it, or begin it with #")
