"""XYZ, PTS, TXT and CSV into a `Scan`."""

import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from octoseg.formats.field_remarks import WORDS
from octoseg.formats.grid_reader import read_grid
from octoseg.formats.limits import check_size, check_whole, library_errors
from octoseg.formats.ptx_reader import is_ptx, read_ptx
from octoseg.formats.text_alignment import ROW_NAME
from octoseg.formats.text_cells import read_head
from octoseg.formats.text_column import Column
from octoseg.formats.text_layout import TextLayout, find_layout, is_grid
from octoseg.progress import Tick
from octoseg.scan.scan import AXES, LoadPreview, Scan

ROWS_AT_ONCE = 250_000


def read_text(path: Path, tick: Tick, on_preview: LoadPreview | None = None) -> Scan:
    head = read_head(path)
    if is_grid(head):
        return read_grid(path, head.encoding)
    if is_ptx(head):
        return read_ptx(path, head.encoding, tick)
    layout = find_layout(head, is_pts=path.suffix.lower() == ".pts")
    return read_table(path, layout, tick, on_preview)


def read_table(
    path: Path, layout: TextLayout, tick: Tick, on_preview: LoadPreview | None = None
) -> Scan:
    size = path.stat().st_size
    columns = {name: Column(name, layout) for name in layout.names}
    promised = 0
    with library_errors("its lines do not make a table"), path.open("rb") as stream:
        for index, lines in enumerate(_tables(stream, layout)):
            tick(stream.tell() / size)
            table, counted = _only_points(lines, layout)
            promised += counted
            if index == 0:
                check_size(int(len(table) * size / stream.tell()), 16 * len(layout.names))
            part = {name: column.add(table[name]) for name, column in columns.items()}
            if on_preview and index == 0 and 4 * stream.tell() < size and len(table):
                on_preview(Scan(part, len(table), stated_units=layout.units))
    fields = {name: column.values() for name, column in columns.items()}
    check_whole(len(fields["x"]), promised)
    for name in [name for name in fields if re.fullmatch(rf"column_\d+|{ROW_NAME}", name)]:
        if fields[name].dtype.kind == "f" and np.isnan(fields[name]).all():
            del fields[name]  # from a separator at either end of each line
    words = {name: found for name, column in columns.items() if (found := column.words())}
    return Scan(
        fields,
        len(fields["x"]),
        path.absolute(),
        stated_units=layout.units,
        stated_up=layout.up,
        remarks={WORDS: words} if words else {},
    )


def _tables(stream: Any, layout: TextLayout) -> Iterator[Any]:
    """Indexed by line number."""
    reader = pd.read_csv(
        stream,
        sep=r"\s+" if layout.separator == " " else layout.separator,
        decimal=layout.decimal,
        names=layout.names,
        index_col=False,
        skiprows=layout.lines_before,
        skip_blank_lines=False,
        skipinitialspace=True,
        na_values=[""],  # so that a line of NaN, which is a point, differs from an empty one
        keep_default_na=False,
        encoding=layout.encoding,
        encoding_errors="backslashreplace",
        low_memory=False,
        chunksize=ROWS_AT_ONCE,
    )
    with reader, warnings.catch_warnings():
        warnings.simplefilter("error", pd.errors.ParserWarning)  # it would drop the extra values
        for table in reader:
            table.index += layout.lines_before + 1
            yield table


def _only_points(table: Any, layout: TextLayout) -> tuple[Any, int]:
    """Without empty lines, comments, repeated headers and PTS's counts; and those counts' sum."""
    first = table.iloc[:, 0]
    is_alone = table.iloc[:, 1:].isna().all(axis=1)
    is_skipped = is_alone & first.isna()
    if not pd.api.types.is_numeric_dtype(first):
        text = first.astype(str)
        is_comment = text.str.match(r"#(?![A-Z/0]+[!?]?$|\d+$)|//", na=False)  # not #N/A or #12
        # A word alone, such as "End", is no point. Under x, a number begins a faulty one.
        no_point = r"(?![-+.\d])\D*\d*\D*" if layout.names[0] in AXES else r".*\D.*"
        is_skipped |= is_comment | (is_alone & text.str.fullmatch(no_point, na=False))
    if layout.header and not pd.api.types.is_numeric_dtype(table["x"]):
        is_skipped[_repeated_headers(table, layout.header)] = True
    counts = pd.to_numeric(first[is_alone & layout.has_count], errors="coerce").dropna()
    is_skipped[counts.index] = True
    return table[~is_skipped] if is_skipped.any() else table, int(counts.sum())


def _repeated_headers(table: Any, header: list[str]) -> Any:
    """Their lines, where files were joined. Other titles may mean another order, so they stay."""
    for index, title in enumerate(header[: table.shape[1]]):
        if title:
            table = table[table.iloc[:, index].astype(str).str.strip('\ufeff "') == title]
    return table.index
