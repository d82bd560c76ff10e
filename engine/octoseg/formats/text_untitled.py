"""Columns of text that have no titles: which is which, and when that cannot be told."""

import re
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.formats.text_cells import Cells, Head
from octoseg.scan.colors import CHANNELS
from octoseg.scan.scan import AXES

ADVICE = "add a first line that names the columns, such as x,y,z"
FEWEST_RISES = 7  # fewer may be chance
HIGHEST_GROUND = 30_000  # in metres or feet
WIDEST_POINT = 12  # columns; more may be a matrix

type Floats = NDArray[np.float64]


def are_placeholders(titles: Cells) -> bool:
    """Titles that only number the columns, as pandas's 0,1,2 and R's V1,V2,V3 do."""
    match = re.fullmatch(r"([^\W\d][^\d]*)([01])|()(0)", titles[0]) if len(titles) > 2 else None
    if match is None:
        return False
    first = int(match[2] or 0)
    return titles == [f"{match[1] or ''}{first + index}" for index in range(len(titles))]


def usual_names(head: Head, points: list[Cells], is_pts: bool) -> list[str]:
    """Raises `ScanError` unless the first three columns look like x, y and z."""
    columns = _columns(points)
    width = len(columns)
    values = _values(columns, head.decimal) if width > 3 else None
    if values is not None and _is_matrix(values):
        raise ScanError(
            f"its {width} columns are alike, as in a matrix of heights; convert it to an "
            f"ESRI ASCII grid or, if each line is a point, {ADVICE}"
        )
    is_numbered = width > 3 and _is_whole(columns[0]) and not any(map(_is_whole, columns[1:3]))
    has_names = sum(not head.is_number(cell) for cell in columns[0]) > len(points) // 100
    if is_numbered or (width > 3 and has_names) or not all(map(head.is_number, points[0][:3])):
        raise ScanError(f"its first column may be a point's number or name; {ADVICE}")
    if values is not None and _only_rises(values[0]) and not _is_sorted_by_x(values):
        raise ScanError(f"its first column only rises, so it may be a time or a number; {ADVICE}")
    return names_by_place(head, points, is_pts)


def names_by_place(head: Head, points: list[Cells], is_pts: bool) -> list[str]:
    """x, y and z; then colour where three columns could be, with intensity before or after it."""
    columns = _columns(points)
    width = len(columns)
    names = [*AXES, *(f"column_{index + 1}" for index in range(3, width))]
    for start in (4, 3) if is_pts else (3, 4):
        channels = columns[start : start + 3]
        if len(channels) == 3 and all(_is_whole(column, 65535) for column in channels):
            is_shifted = start == 3 and width == 7 and not _is_whole(columns[3], 255)
            start += is_shifted and all(_is_whole(column, 255) for column in columns[4:])
            names[start : start + 3] = CHANNELS
            break
    is_free = width > 3 and names[3] != CHANNELS[0] and (width == 4 or CHANNELS[0] in names)
    if is_free and any(map(head.is_number, columns[3])):
        names[3] = "intensity"
    return names


def _columns(points: list[Cells]) -> list[tuple[str, ...]]:
    return list(zip_longest(*points, fillvalue=""))


def _is_whole(column: tuple[str, ...], limit: float = float("inf")) -> bool:
    return all(cell.isdecimal() and int(cell) <= limit for cell in column)


def _values(columns: list[tuple[str, ...]], decimal: str) -> Floats:
    """(columns, rows), with 0 for whatever is no plain number."""

    def value(cell: str) -> float:
        try:
            return float(cell.replace(decimal, "."))
        except ValueError:
            return 0

    return np.nan_to_num([list(map(value, column)) for column in columns], posinf=0, neginf=0)


def _is_matrix(values: Floats) -> bool:
    """The first columns differ from each other no more than the rest do."""
    steps = abs(np.diff(values, axis=0))
    is_wide = len(values) > WIDEST_POINT
    return is_wide and bool(np.median(steps[:3]) <= 4 * np.quantile(steps[3:], 0.9))


def _only_rises(column: Floats) -> bool:
    steps = np.diff(column)
    return bool((steps >= 0).all() and np.count_nonzero(steps) >= FEWEST_RISES)


def _is_sorted_by_x(values: Floats) -> bool:
    """Whether the other columns show that the points start in the first."""
    is_whole = (values == np.rint(values)).all(axis=1)
    is_far = np.median(abs(values), axis=1) > HIGHEST_GROUND
    has_count_fourth = is_whole[3] and not is_whole[2] and not is_far[2]  # intensity or colour
    has_height_third = is_far[1] and not is_far[2]
    has_normals = len(values) > 5 and np.allclose(np.linalg.norm(values[3:6], axis=0), 1, atol=0.02)
    steps = np.diff(values[:3]).round(6)
    usual = np.median(steps, axis=1)
    is_regular = (steps == usual[:, None]).mean(axis=1) > 0.6
    is_moving = is_regular & (usual != 0)
    is_grid = is_regular[:2].all() and is_moving.sum() == 1  # along one axis at a time
    return bool(has_count_fourth or has_height_third or has_normals or is_grid)
