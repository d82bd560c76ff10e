"""How a text file of points is laid out, from its first lines: separator, decimal mark, columns."""

import csv
import re
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from octoseg.errors import ScanError
from octoseg.frames.frame import UNIT_LENGTHS, Units
from octoseg.scan.colors import CHANNELS
from octoseg.scan.scan import AXES

ENCODING = "utf-8-sig"
HEAD_CHARACTERS = 2**15
SEPARATORS = (";", "\t", "|", " ", ",")
AXIS_NAMES = {
    "x": ("x", "easting", "east", "e", "longitude", "long", "lon", "lng"),
    "y": ("y", "northing", "north", "n", "latitude", "lat"),
    "z": ("z", "elevation", "elev", "height", "altitude", "alt", "h"),
}
UNIT_WORDS = {"metres": "m", "meters": "m", "feet": "ft", "ftus": "us-ft", "usft": "us-ft"}
ADVICE = "add a first line that names the columns, such as x,y,z"

Cells = list[str]


@dataclass(frozen=True)
class Layout:
    separator: str  # a space stands for any run of spaces and tabs
    decimal: str
    lines_before: int  # the first point
    names: list[str]
    units: Units | None
    has_count: bool  # a line before the points gives their number, as in PTS


def find_layout(path: Path) -> Layout:
    with path.open(encoding=ENCODING, errors="replace") as stream:
        lines = [line.rstrip("\n") for line in stream.readlines(HEAD_CHARACTERS)]
    if any("\0" in line or len(line) > HEAD_CHARACTERS for line in lines):
        raise ScanError("not plain text with a point on each line; save it as UTF-8")
    # The reading in which the points hold the most numbers, and of those the first.
    readings = (
        (separator, decimal, [_cells(line, separator) for line in lines])
        for separator, decimal in product(SEPARATORS, ".,")
    )
    separator, decimal, rows = max(
        readings, key=lambda own: sum(n for row in own[2] if (n := _numbers_in(row, own[1])) >= 3)
    )
    first = next((at for at, row in enumerate(rows) if _is_point(row, decimal)), None)
    if first is None:
        raise ScanError("none of its first lines holds three numbers without thousands marks")

    points = [row for row in rows[first:] if _is_point(row, decimal)]
    above = [row for row in reversed(rows[:first]) if any(row)]
    titles = [[row[0].lstrip("/#% "), *row[1:]] if row[0].strip("/#%") else row for row in above]
    titles = [row[1:] if row[0] and not row[0].strip("/#%") else row for row in titles]
    width = max(map(len, points))
    header = next((row for row in titles if _axis_columns(row)), None)
    if header is None:
        if titles and len(titles[0]) == width and above[0][0][:1] not in "#/%":
            raise ScanError(f"its columns ({', '.join(titles[0])}) do not name x, y and z")
        names, units = _usual_names(points, width, decimal, path.suffix.lower() == ".pts"), None
    else:
        _check_between(above[: titles.index(header)], rows, decimal)
        names, units = _own_names(header + [""] * (width - len(header)))
    has_count = bool(above) and above[0][0].isdecimal() and not any(above[0][1:])
    start = rows.index(above[0]) if has_count else first
    return Layout(separator, decimal, start, names, units, has_count)


def _cells(line: str, separator: str) -> Cells:
    line = " ".join(line.split()) if separator == " " else line
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _is_number(cell: str, decimal: str) -> bool:
    digits = r"\d+\.?\d*|\.\d+" if decimal == "." else r"\d+|\d*,\d+"
    return bool(re.fullmatch(rf"(?i)[-+]?(({digits})(e[-+]?\d+)?|nan|inf)", cell))


def _is_point(row: Cells, decimal: str) -> bool:
    return _numbers_in(row, decimal) >= 3


def _numbers_in(row: Cells, decimal: str) -> int:
    return sum(_is_number(cell, decimal) for cell in row)


def _check_between(between: list[Cells], rows: list[Cells], decimal: str) -> None:
    """A faulty first point must not pass for a title."""
    for row in between:
        if len(row) > 2 and any(re.match(r"[-+]?\d", cell) for cell in row):
            cell = next((own for own in row if not _is_number(own, decimal)), "")
            raise ScanError(f"line {rows.index(row) + 1}: {cell!r} is not a number")


def _split_title(title: str) -> tuple[str, str]:
    """ "Easting (ft)" and "easting_ft" both give ("easting", "ft")."""
    words = [UNIT_WORDS.get(word, word) for word in re.findall(r"[^\W_]+", title.lower())]
    unit = words.pop() if len(words) > 1 and words[-1] in UNIT_LENGTHS else ""
    plain = [word for word in words if word not in ("point", "pos", "position", "coord", "deg")]
    return " ".join(plain), unit


def _axis_columns(titles: Cells) -> list[int] | None:
    names = [_split_title(title)[0] for title in titles]
    found = [
        next((names.index(name) for name in choices if name in names), -1)
        for choices in AXIS_NAMES.values()
    ]
    return None if -1 in found else found


def _own_names(titles: Cells) -> tuple[list[str], Units | None]:
    columns, names = _axis_columns(titles) or [], list[str]()
    for index, title in enumerate(titles):
        name = AXES[columns.index(index)] if index in columns else title or f"column_{index + 1}"
        is_taken = name in names or (name in AXES and index not in columns)
        names.append(f"{name}_{index + 1}" if is_taken else name)
    (east, plan_unit), _, (_, height_unit) = (_split_title(titles[index]) for index in columns)
    height = UNIT_LENGTHS[height_unit or plan_unit or "m"]
    if east.startswith("l"):
        return names, Units(None, height)
    is_stated = plan_unit or height_unit
    return names, Units(UNIT_LENGTHS[plan_unit or height_unit], height) if is_stated else None


def _usual_names(points: list[Cells], width: int, decimal: str, is_pts: bool) -> list[str]:
    """x, y and z; then colour where three columns could be, with intensity before or after it."""
    columns = list(zip(*(row + [""] * (width - len(row)) for row in points), strict=True))

    def is_whole(column: tuple[str, ...], limit: float = float("inf")) -> bool:
        return all(cell.isdecimal() and int(cell) <= limit for cell in column)

    is_numbered = width > 3 and is_whole(columns[0]) and not any(map(is_whole, columns[1:3]))
    if is_numbered or not all(_is_number(cell, decimal) for cell in points[0][:3]):
        raise ScanError(f"its first column may be a point's number or name; {ADVICE}")
    names = [*AXES, *(f"column_{index + 1}" for index in range(3, width))]
    for start in (4, 3) if is_pts else (3, 4):
        if width >= start + 3 and all(is_whole(own, 65535) for own in columns[start : start + 3]):
            is_shifted = start == 3 and width == 7 and not is_whole(columns[3], 255)
            start += is_shifted and all(is_whole(own, 255) for own in columns[4:])
            names[start : start + 3] = CHANNELS
            break
    if width > 3 and names[3] != CHANNELS[0] and (width == 4 or CHANNELS[0] in names):
        names[3] = "intensity"
    return names
