"""A header's titles over the columns, where they differ in number."""

import re

from octoseg.errors import ScanError
from octoseg.formats import text_titles
from octoseg.formats.text_cells import Cells, Head
from octoseg.formats.text_titles import ID_WORDS, axis_columns
from octoseg.formats.text_untitled import ADVICE

ROW_NAME = "row_name"
DATE_AND_TIME = re.compile(r"\d+[-/.]\d+[-/.]\d+ \d+:\d\d\S*")


def aligned(titles: Cells, head: Head, points: list[Cells]) -> Cells:
    """One title for each column."""
    width = max(map(len, points))
    if head.separator == " ":
        is_shifted = _hides_row_names(titles, points)
        titles = text_titles.joined_words(titles, width - is_shifted)
        titles = [ROW_NAME, *titles] if is_shifted else _with_time_of_day(titles, points[0])
    missing = filled_width(points) - len(titles)
    if missing == 1 and _has_row_names(titles, points):
        titles = [ROW_NAME, *titles]
    elif missing > 0:
        check_not_split(head, points)
    return [titles[0] or ROW_NAME, *titles[1:]] + [""] * (width - len(titles))


def filled_width(points: list[Cells]) -> int:
    return max(len(row) - (row[-1] == "") for row in points)  # a separator may end each line


def _hides_row_names(words: Cells, points: list[Cells]) -> bool:
    """A title of two words can make up for the one that row names lack. The axes then fall on
    fractions only if they move along by one column.
    """
    width = min(map(len, points))
    columns = axis_columns(text_titles.joined_words(words, max(map(len, points)))) or []
    if len(words) < width or not columns or max(columns) + 1 >= width:
        return False
    has_fractions = [any(has_fraction(row[index]) for row in points) for index in range(width)]
    return (
        text_titles.may_end_in_a_phrase(words)
        and len({row[0] for row in points}) == len(points)
        and not (has_fractions[0] or has_fractions[min(columns)])
        and all(has_fractions[column + 1] for column in columns)
    )


def _with_time_of_day(titles: Cells, point: Cells) -> Cells:
    """Between spaces, a date and its time are two columns under one title."""
    for index, title in enumerate(titles if len(titles) < len(point) else ()):
        if DATE_AND_TIME.fullmatch(" ".join(point[index : index + 2])):
            return [*titles[: index + 1], f"{title} time", *titles[index + 1 :]]
    return titles


def _has_row_names(titles: Cells, points: list[Cells]) -> bool:
    """R writes them in a first column that has no title."""
    first = [row[0] for row in points]
    if len(set(first)) < len(first) or any(map(has_fraction, first)):
        return False
    name = text_titles.split_title(titles[0]).name
    if not name or name.split()[-1] in ID_WORDS:  # that title may be this column's
        return not any(has_fraction(row[1]) for row in points)
    is_sequence = first == [str(number + 1) for number in range(len(first))]
    if not (is_sequence or any(map(has_fraction, points[0][1:4])) or not first[0].isdecimal()):
        raise ScanError(f"it has a column more than its header names; {ADVICE}")
    return True


def has_fraction(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?\d*[.,]\d+(e[-+]?\d+)?", cell))


def check_not_split(head: Head, points: list[Cells]) -> None:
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
