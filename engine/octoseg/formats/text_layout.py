"""How a text file of points is laid out, from its first lines: which column is which."""

import re
from dataclasses import dataclass
from pathlib import Path

from octoseg.errors import ScanError
from octoseg.formats import text_titles
from octoseg.formats.text_alignment import (
    ROW_NAME,
    aligned,
    check_not_split,
    filled_width,
    has_fraction,
)
from octoseg.formats.text_cells import Cells, Head, other_mark, read_head
from octoseg.formats.text_titles import axis_columns
from octoseg.formats.text_untitled import ADVICE, are_placeholders, usual_names
from octoseg.frames.frame import Units

COMMENT_MARKS = "/#%"
GRID_KEYS = ("ncols", "nrows")  # one begins an ESRI ASCII grid
OTHER_RASTERS = re.compile(r"(?i)\s*(DSAA\s*$|north:|proj:)")  # Surfer's and GRASS's


@dataclass(frozen=True)
class TextLayout:
    encoding: str
    separator: str  # a space stands for any run of spaces and tabs
    decimal: str
    lines_before: int  # the first point
    names: list[str]
    header: Cells  # as it is written; empty if there is none
    units: Units | None
    up: str | None
    has_count: bool  # a line before the points gives their number, as in PTS


def is_grid(head: Head) -> bool:
    return head.lines[0].lstrip().lower().startswith(GRID_KEYS)


def check_points(path: Path) -> None:
    """Raises `ScanError` if its first lines are not those of a scan."""
    head = read_head(path)
    if not is_grid(head):
        find_layout(head, is_pts=False)


def find_layout(head: Head, is_pts: bool) -> TextLayout:
    if OTHER_RASTERS.match(head.lines[0]):
        raise ScanError("this is a raster, not points; convert it to an ESRI ASCII grid or to XYZ")
    rows = [_without_comment_mark(row) for row in head.rows]
    is_point = [
        head.is_point(row) and not line.lstrip().startswith(("# ", "//", "% "))
        for row, line in zip(head.rows, head.lines, strict=True)
    ]
    if not any(is_point):
        raise ScanError("none of its first lines holds three numbers")
    header_at = _header_line(rows, is_point)
    numbered_at = _placeholder_line(head, is_point) if header_at is None else None
    if numbered_at is not None:
        is_point[numbered_at] = False
    first = is_point.index(True, header_at or 0)
    points = [head.rows[index] for index in range(first, len(rows)) if is_point[index]]
    above = [index for index in range(first) if any(head.rows[index])]
    units = None
    up = None
    if numbered_at is not None:
        count = sum(map(bool, head.rows[numbered_at]))
        has_row_names = count < filled_width(points)
        names = [ROW_NAME] * has_row_names
        names += usual_names(head, [row[has_row_names:] for row in points], is_pts)
    elif header_at is None:
        _check_unnamed(head, above, points)
        names = usual_names(head, points, is_pts)
    else:
        titles = rows[header_at]
        for index in above[above.index(header_at) + 1 :]:
            _check_not_a_point(head, index)
            titles = text_titles.with_units(titles, rows[index])
        titles = aligned(titles, head, points)
        names = text_titles.field_names(titles)
        units, up = text_titles.stated_frame(titles)
    last = head.rows[above[-1]] if above else [""]
    has_count = last[0].isdecimal() and not any(last[1:])
    return TextLayout(
        encoding=head.encoding,
        separator=head.separator,
        decimal=head.decimal,
        lines_before=above[-1] if has_count else first,
        names=names,
        header=[] if header_at is None else head.rows[header_at],
        units=units,
        up=up,
        has_count=has_count,
    )


def _without_comment_mark(row: Cells) -> Cells:
    if not row or not row[0]:
        return row
    first = row[0].lstrip(f"{COMMENT_MARKS} ")
    return [first, *row[1:]] if first else row[1:]


def _header_line(rows: list[Cells], is_point: list[bool]) -> int | None:
    """The last that names the axes before the points. A title above it may hold numbers too."""
    named = (index for index, row in enumerate(rows) if not is_point[index] and axis_columns(row))
    last_point = len(rows) - 1 - is_point[::-1].index(True)
    header = None
    for index in named:
        is_after_points = header is not None and any(is_point[header:index])
        if index > last_point or is_after_points or sum(is_point[:index]) > 2:
            break
        header = index
    return header


def _placeholder_line(head: Head, is_point: list[bool]) -> int | None:
    """The first line, if it only numbers the columns."""
    index = next(index for index, row in enumerate(head.rows) if any(row))
    titles = [cell for cell in head.rows[index] if cell]
    if not (are_placeholders(titles) and any(is_point[index + 1 :])):
        return None
    is_whole = not any(has_fraction(cell) for row in head.rows for cell in row)
    if is_whole and head.rows[index][0] == "0":
        raise ScanError(f"its first line may be a point, or the columns' numbers; {ADVICE}")
    return index


def _check_not_a_point(head: Head, index: int) -> None:
    """A faulty first point must not pass for a title."""
    row = head.rows[index]
    if len(row) > 2 and any(re.match(r"[-+]?\d", cell) for cell in row):
        cell = next((cell for cell in row if not head.is_number(cell)), "")
        raise ScanError(f"line {index + 1}: {not_a_number(cell, head.decimal)}")


def not_a_number(cell: str, decimal: str) -> str:
    mark = other_mark(decimal)
    if re.fullmatch(rf"[-+]?\d{{1,3}}{re.escape(mark)}\d{{3}}", cell):
        return f"the {mark!r} in {cell!r} could be a thousands mark or a decimal mark; remove it"
    return f"{cell[:40]!r} is not a number"


def _check_unnamed(head: Head, above: list[int], points: list[Cells]) -> None:
    check_not_split(head, points)
    titles = head.rows[above[-1]] if above else []
    if len(titles) == max(map(len, points)) and not titles[0].startswith(tuple(COMMENT_MARKS)):
        if sum(map(head.is_number, titles)) == 2:
            _check_not_a_point(head, above[-1])
        raise ScanError(f"its columns ({', '.join(titles)}) do not name x, y and z")
