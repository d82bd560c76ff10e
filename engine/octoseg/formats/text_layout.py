"""How a text file of points is laid out, from its first lines: which column is which."""

import re
from dataclasses import dataclass
from pathlib import Path

from octoseg.errors import ScanError
from octoseg.formats import text_titles
from octoseg.formats.text_cells import Cells, Head, other_mark, read_head
from octoseg.formats.text_titles import ID_WORDS, axis_columns
from octoseg.frames.frame import Units
from octoseg.scan.colors import CHANNELS
from octoseg.scan.scan import AXES

ADVICE = "add a first line that names the columns, such as x,y,z"
COMMENT_MARKS = "/#%"
ROW_NAME = "row_name"
GRID_KEYS = ("ncols", "nrows")  # one begins an ESRI ASCII grid
OTHER_RASTERS = re.compile(r"(?i)\s*(DSAA\s*$|north:|proj:)")  # Surfer's and GRASS's


@dataclass(frozen=True)
class TextLayout:
    encoding: str
    separator: str  # a space stands for any run of spaces and tabs
    decimal: str
    lines_before: int  # the first point
    names: list[str]
    units: Units | None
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
    first = is_point.index(True, header_at or 0)
    points = [head.rows[index] for index in range(first, len(rows)) if is_point[index]]
    above = [index for index in range(first) if any(head.rows[index])]
    if header_at is None:
        _check_unnamed(head, above, points)
        names = _usual_names(head, points, is_pts)
        units = None
    else:
        titles = rows[header_at]
        for index in above[above.index(header_at) + 1 :]:
            _check_not_a_point(head, index)
            titles = text_titles.with_units(titles, rows[index])
        names, units = text_titles.field_names(_aligned(titles, head, points))
    last = head.rows[above[-1]] if above else [""]
    has_count = last[0].isdecimal() and not any(last[1:])
    return TextLayout(
        encoding=head.encoding,
        separator=head.separator,
        decimal=head.decimal,
        lines_before=above[-1] if has_count else first,
        names=names,
        units=units,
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


def _aligned(titles: Cells, head: Head, points: list[Cells]) -> Cells:
    """One title for each column."""
    width = max(map(len, points))
    if head.separator == " ":
        titles = text_titles.joined_words(titles, width)
    filled = max(len(row) - (row[-1] == "") for row in points)  # a separator may end each line
    missing = filled - len(titles)
    if missing == 1 and _has_row_names(titles, points):
        titles = [ROW_NAME, *titles]
    elif missing > 0:
        _check_not_split(head, points)
    return titles + [""] * (width - len(titles))


def _has_row_names(titles: Cells, points: list[Cells]) -> bool:
    """R writes them in a first column that has no title."""
    first = [row[0] for row in points]
    if len(set(first)) < len(first) or any(map(_has_fraction, first)):
        return False
    name = text_titles.split_title(titles[0])[0]
    if not name or name.split()[-1] in ID_WORDS:  # that title may be this column's
        return not any(_has_fraction(row[1]) for row in points)
    is_sequence = first == [str(number + 1) for number in range(len(first))]
    if not (is_sequence or any(map(_has_fraction, points[0][1:4])) or not first[0].isdecimal()):
        raise ScanError(f"it has a column more than its header names; {ADVICE}")
    return True


def _has_fraction(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?\d*[.,]\d+(e[-+]?\d+)?", cell))


def _check_not_split(head: Head, points: list[Cells]) -> None:
    """The separator may also stand inside the numbers."""
    split_number = re.compile(r"(^|\|)-?\d{1,3}(\|\d{3})+[.,]\d+\|\d{1,3}(\|\d{3})+[.,]\d+")
    if head.separator in " ," and all(split_number.search("|".join(row)) for row in points):
        raise ScanError(
            "its numbers seem to have thousands marks, which look like its separator; "
            "save it without them"
        )
    is_whole = all(re.fullmatch(r"-?\d+(,\d+,-?\d+){2},\d+.*", ",".join(row)) for row in points)
    has_leading_zeros = any(re.fullmatch(r"0\d+", cell) for row in points for cell in row[1:6:2])
    if head.separator == "," and is_whole and has_leading_zeros:
        raise ScanError("its commas seem to be decimal marks too; save it with semicolons")


def _check_unnamed(head: Head, above: list[int], points: list[Cells]) -> None:
    _check_not_split(head, points)
    titles = head.rows[above[-1]] if above else []
    if len(titles) == max(map(len, points)) and not titles[0].startswith(tuple(COMMENT_MARKS)):
        if sum(map(head.is_number, titles)) == 2:
            _check_not_a_point(head, above[-1])
        raise ScanError(f"its columns ({', '.join(titles)}) do not name x, y and z")


def _usual_names(head: Head, points: list[Cells], is_pts: bool) -> list[str]:
    """x, y and z; then colour where three columns could be, with intensity before or after it."""
    width = max(map(len, points))
    columns = list(zip(*(row + [""] * (width - len(row)) for row in points), strict=True))

    def is_whole(column: tuple[str, ...], limit: float = float("inf")) -> bool:
        return all(cell.isdecimal() and int(cell) <= limit for cell in column)

    is_numbered = width > 3 and is_whole(columns[0]) and not any(map(is_whole, columns[1:3]))
    has_names = sum(not head.is_number(cell) for cell in columns[0]) > len(points) // 100
    if is_numbered or (width > 3 and has_names) or not all(map(head.is_number, points[0][:3])):
        raise ScanError(f"its first column may be a point's number or name; {ADVICE}")
    names = [*AXES, *(f"column_{index + 1}" for index in range(3, width))]
    for start in (4, 3) if is_pts else (3, 4):
        channels = columns[start : start + 3]
        if len(channels) == 3 and all(is_whole(column, 65535) for column in channels):
            is_shifted = start == 3 and width == 7 and not is_whole(columns[3], 255)
            start += is_shifted and all(is_whole(column, 255) for column in columns[4:])
            names[start : start + 3] = CHANNELS
            break
    if width > 3 and names[3] != CHANNELS[0] and (width == 4 or CHANNELS[0] in names):
        names[3] = "intensity"
    return names
