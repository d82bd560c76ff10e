"""Lines of a text file as cells, and cells as numbers."""

import csv
import re
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple, TextIO

from octoseg.errors import ScanError

HEAD_BYTES = 2**15
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
SEPARATORS = (";", "\t", "|", " ", ",")  # a space stands for any run of spaces and tabs
GROUP_MARKS = " \u00a0\u2009\u202f'\u2019"  # between thousands, besides the point or the comma
MINUS = "\u2212"

Cells = list[str]


class Head(NamedTuple):
    """A file's first lines, and how they are written."""

    encoding: str
    separator: str
    decimal: str
    lines: list[str]
    rows: list[Cells]

    def is_number(self, cell: str) -> bool:
        return bool(number_pattern(self.decimal).fullmatch(cell))

    def is_point(self, row: Cells) -> bool:
        return sum(map(self.is_number, row)) >= 3


def open_text(path: Path, encoding: str) -> TextIO:
    return path.open(encoding=encoding, errors="backslashreplace")


def encoding_of(path: Path) -> str:
    from charset_normalizer import from_bytes

    with path.open("rb") as stream:
        match = from_bytes(stream.read(HEAD_BYTES), cp_isolation=ENCODINGS, threshold=1).best()
    return "utf-8-sig" if match is None or match.encoding == "utf_8" else match.encoding


def read_head(path: Path) -> Head:
    """With the separator and decimal mark that make the most points, and leave the fewest words."""
    encoding = encoding_of(path)
    with open_text(path, encoding) as text:
        content = text.read(2 * HEAD_BYTES)
    lines = content.split("\n")[: -1 if len(content) == 2 * HEAD_BYTES else None]
    if not lines or "\0" in content:
        raise ScanError("not plain text with a point on each line")
    lines = lines[: content.count("\n", 0, HEAD_BYTES // 2) + 1]
    tables = {
        separator: [split_line(line, separator) for line in lines] for separator in SEPARATORS
    }
    readings = (
        Head(encoding, separator, decimal, lines, tables[separator])
        for separator, decimal in product(SEPARATORS, ".,")
    )
    return max(readings, key=_merit)


def split_line(line: str, separator: str) -> Cells:
    line = re.sub(r"[ \t]+", " ", line).strip() if separator == " " else line
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


@cache
def number_pattern(decimal: str) -> re.Pattern[str]:
    """A lone group such as 1,234 could be either, so the other mark must prove to be thousands."""
    point = re.escape(decimal)
    other = re.escape(other_mark(decimal))
    forms = (
        rf"(?:\d+{point}?\d*|{point}\d+)(?:e[-+]?\d+)?"
        if decimal == "."
        else r"\d*,?\d+(?:e[-+]?\d+)?",
        rf"\d{{1,3}}(?:[{GROUP_MARKS}]\d{{3}})+(?:{point}\d+)?",
        rf"\d{{1,3}}(?:{other}\d{{3}})+(?:{point}\d+|{other}\d{{3}})",
        "nan|inf",
    )
    return re.compile(rf"(?i)[-+{MINUS}]?(?:{'|'.join(forms)})")


def other_mark(decimal: str) -> str:
    return "," if decimal == "." else "."


def _merit(head: Head) -> tuple[int, int]:
    points = words = 0
    pattern = number_pattern(head.decimal)
    for row in head.rows:
        numbers = sum(1 for cell in row if pattern.fullmatch(cell))
        if numbers >= 3:
            points += 1
            words += sum(map(bool, row)) - numbers
    return points, -words
