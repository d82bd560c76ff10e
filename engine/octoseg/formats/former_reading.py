"""A file's points as 0.2.0 read them, for projects that were made on those.

Its labels go by the order of these points, whatever the file gives today.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from octoseg.errors import ScanError
from octoseg.formats.files import read
from octoseg.formats.folders import TEXT_SUFFIXES
from octoseg.formats.limits import check_whole, ignoring_surplus, named_errors
from octoseg.formats.text_cells import read_head
from octoseg.formats.text_layout import TextLayout
from octoseg.formats.text_titles import axis_columns
from octoseg.formats.text_untitled import names_by_place
from octoseg.progress import Tick
from octoseg.scan.scan import Scan


def read_as_formerly(path: Path, count: int, tick: Tick) -> Scan:
    """`count` is how many points 0.2.0 found."""
    status = path.stat()
    if path.suffix.lower() in TEXT_SUFFIXES:
        scan = _read_untitled(path, tick)
    else:
        scan = _read_counted(path, count, tick)
    return replace(scan, stamp=(status.st_size, status.st_mtime_ns))


def _read_counted(path: Path, count: int, tick: Tick) -> Scan:
    """Only the points that the header counts."""
    with ignoring_surplus():
        scan = read(path, tick)
    check_whole(len(scan), count)
    return scan.taken(np.arange(count)) if len(scan) > count else scan


def _read_untitled(path: Path, tick: Tick) -> Scan:
    """Each line of numbers is a point, and its first three are x, y and z."""
    from octoseg.formats.text_reader import read_table

    with named_errors(path):
        head = read_head(path)
        points = list(filter(head.is_point, head.rows))
        first = head.rows.index(points[0]) if points else 0
        above = [row for row in head.rows[:first] if any(row)]
        if not points or any(map(axis_columns, above)):
            raise ScanError("it is no table without titles")
        has_count = bool(above) and above[-1][0].isdecimal() and not any(above[-1][1:])
        layout = TextLayout(
            encoding=head.encoding,
            separator=head.separator,
            decimal=head.decimal,
            lines_before=head.rows.index(above[-1]) if has_count else first,
            names=names_by_place(head, points, is_pts=path.suffix.lower() == ".pts"),
            header=[],
            units=None,
            up=None,
            has_count=has_count,
        )
        return read_table(path, layout, tick)
