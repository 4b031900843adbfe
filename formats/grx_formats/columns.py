"""Which columns of a table hold the coordinates, the ids and the labels. A doubt is an error."""

import re
from itertools import pairwise

from grx import GrxError
from grx_formats.headings import is_unnamed, named_axes
from grx_formats.sheets import Sheet, are_ids, counts_rows

_ID = re.compile(r"id|node|name|index|unnamed: 0")
_EDGE_ENDS = {"source", "from"}
_RECORD_KINDS = {"v", "e"}, {"v", "f"}, {"v", "l"}  # the first words of a graph's or a mesh's lines
_LISTED = 30


def roles_of(sheet: Sheet, chosen: str | None) -> dict[str, int]:
    """The column of each axis, and of the ids and the labels. `chosen` is the option `columns`."""
    headings = [heading.lower() for heading in sheet.header or ()]
    ids = [c for c, heading in enumerate(headings) if _ID.fullmatch(heading) or not (heading or c)]
    labels = [column for column, heading in enumerate(headings) if heading == "label"]
    if any(heading.startswith("centroid-") for heading in headings):  # scikit-image numbers regions so
        ids, labels = labels + ids, []
    axes = _chosen(sheet, chosen) if chosen else _named(sheet) or _unnamed(sheet, ids + labels)
    if sheet.header is None:
        free = [column for column, cells in enumerate(sheet.columns) if column not in axes and any(cells)]
        ids = [column for column in free[:1] if column < min(axes) and are_ids(sheet.columns[column])]
        labels = [column for column in free if column not in ids and not sheet.is_numeric(column)]
    roles = dict(zip("xyz", axes, strict=False))
    for role, columns in ("id", [c for c in ids if are_ids(sheet.columns[c])]), ("label", labels):
        if free := [column for column in columns if column not in axes]:
            roles[role] = free[0]
    return roles


def _chosen(sheet: Sheet, chosen: str) -> list[int]:
    known = {str(column + 1): column for column in range(len(sheet.columns))}
    for spelling in str.lower, str:
        known |= {spelling(heading): column for column, heading in enumerate(sheet.header or ())}
    names = [name.strip() for name in chosen.split(",")]
    axes = [known.get(name, known.get(name.lower(), -1)) for name in names]
    if -1 in axes:
        raise _doubt(sheet, f"there is no column {names[axes.index(-1)]!r}")
    if len(axes) not in (2, 3) or len(set(axes)) < len(axes):
        raise _doubt(sheet, f"columns={chosen} must name two or three different columns")
    return axes


def _named(sheet: Sheet) -> list[int]:
    axes = named_axes(sheet.header or ())
    if axes and axes["x"][0] == 0 and len(axes["x"]) == 2 and counts_rows(sheet.columns[0]):
        del axes["x"][0]  # R calls a column of row numbers X
    for axis, columns in axes.items():
        if len(columns) > 1:
            raise _doubt(sheet, f"columns {columns[0] + 1} and {columns[1] + 1} both seem to hold {axis}")
    return [axes[axis][0] for axis in "xyz" if axis in axes]


def _unnamed(sheet: Sheet, taken: list[int]) -> list[int]:
    """The two or three columns of numbers, if no heading says that they are something else."""
    if _EDGE_ENDS & {heading.lower() for heading in sheet.header or ()}:
        raise _doubt(sheet, "this seems to list edges, but a table lists points")
    if any(kinds <= set(sheet.columns[0]) and not are_ids(sheet.columns[0]) for kinds in _RECORD_KINDS):
        raise _doubt(sheet, "this seems to list vertices and edges, but a table lists points")
    axes = [
        c for c, cells in enumerate(sheet.columns) if c not in taken and any(cells) and sheet.is_numeric(c)
    ]
    if sheet.header and not all(is_unnamed(sheet.header[column]) for column in axes):
        raise _doubt(sheet, "no heading says which columns are the coordinates")
    if len(axes) == 3 and _may_number_rows(sheet, axes):
        raise _doubt(sheet, f"column {axes[0] + 1} may number the rows or hold x")
    if len(axes) == 4 and len(sheet.lines) > 3 and counts_rows(sheet.columns[axes[0]]):
        del axes[0]
    if len(axes) not in (2, 3):
        raise _doubt(sheet, f"found {len(axes)} columns of numbers")
    return axes


def _may_number_rows(sheet: Sheet, axes: list[int]) -> bool:
    """Whether the first of the `axes` counts up, perhaps with a few gaps, or is whole and rises alone."""
    first, *others = (sheet.columns[column] for column in axes)
    if len(first) < 3 or not all(cell.isdecimal() and len(cell) < 20 for cell in first):
        return False
    steps = [b - a for a, b in pairwise(map(int, first))]
    fractional = all(any(not cell.lstrip("-").isdecimal() for cell in cells) for cells in others)
    return min(steps) > 0 and (fractional or (len(first) > 3 and 2 * steps.count(1) > len(steps)))


def _doubt(sheet: Sheet, cause: str) -> GrxError:
    names = sheet.header or [f"{n} ({cells[0][:20]})" for n, cells in enumerate(sheet.columns, 1)]
    listed = ", ".join(repr(name[:40]) if sheet.header else name for name in names[:_LISTED])
    return GrxError(
        f"{cause}. The columns are {listed}{', ...' * (len(names) > _LISTED)}; "
        "give the headings or numbers of x, y and perhaps z as columns=A,B"
    )
