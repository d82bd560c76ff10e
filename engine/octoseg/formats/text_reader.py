"""XYZ, PTS, TXT and CSV into a `Scan`."""

import re
import warnings
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.formats.limits import check_size, check_whole, library_errors
from octoseg.formats.text_layout import ENCODING, Layout, find_layout
from octoseg.progress import Tick
from octoseg.scan.scan import AXES, LoadPreview, Scan

ROWS_AT_ONCE = 250_000
MISSING = ("nan", "-nan", "na", "n/a", "#n/a", "null")


def read_text(path: Path, tick: Tick, on_preview: LoadPreview | None = None) -> Scan:
    """A column of words is kept as a number for each word, from 1 in order of appearance."""
    layout, size = find_layout(path), path.stat().st_size
    parts: list[dict[str, NDArray[Any]]] = []
    words: dict[str, dict[str, int]] = {}
    promised = 0
    with library_errors("its lines do not make a table"), path.open("rb") as stream:
        for table in _tables(stream, layout):
            tick(stream.tell() / size)
            table, counted = _only_points(table, layout)
            if not parts:
                check_size(int(len(table) * size / stream.tell()), 16 * len(layout.names))
                words = {name: {} for name in table if _holds_words(table[name], layout)}
            parts.append({name: _values(table[name], layout, words.get(name)) for name in table})
            promised += counted
            if on_preview and len(parts) == 1 and 0 < 4 * stream.tell() < size and len(table):
                on_preview(Scan(dict(parts[0]), len(table), stated_units=layout.units))
    fields = {name: _narrowed(name, [own.pop(name) for own in parts]) for name in layout.names}
    check_whole(len(fields["x"]), promised)
    for name in [name for name in fields if re.fullmatch(r"column_\d+", name)]:
        if fields[name].dtype.kind == "f" and np.isnan(fields[name]).all():
            del fields[name]  # from a separator at the end of each line
    up = "z" if layout.units and layout.units.horizontal is None else None
    return Scan(fields, len(fields["x"]), path.absolute(), layout.units, up)


def _tables(stream: Any, layout: Layout) -> Any:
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
        encoding=ENCODING,
        encoding_errors="replace",
        low_memory=False,
        chunksize=ROWS_AT_ONCE,
    )
    with reader, warnings.catch_warnings():
        warnings.simplefilter("error", pd.errors.ParserWarning)  # it would drop the extra values
        for table in reader:
            table.index += layout.lines_before + 1
            yield table


def _only_points(table: Any, layout: Layout) -> tuple[Any, int]:
    """Without empty lines, comments and PTS's counts; and the sum of those counts."""
    first, is_alone = table.iloc[:, 0], table.iloc[:, 1:].isna().all(axis=1)
    is_skipped = is_alone & first.isna()
    if not pd.api.types.is_numeric_dtype(first):
        is_skipped |= first.astype(str).str.match(r"#(?![A-Z/0]+[!?]?$)|//", na=False)  # not #N/A
    counts = pd.to_numeric(first[is_alone & layout.has_count], errors="coerce").dropna()
    is_skipped[counts.index] = True
    return table[~is_skipped] if is_skipped.any() else table, int(counts.sum())


def _numbers(column: Any, layout: Layout) -> Any:
    if pd.api.types.is_numeric_dtype(column):
        return column
    # With a decimal comma, a point could only be a thousands mark, so it must not pass.
    swapped = str.maketrans(",.", ".,") if layout.decimal == "," else {}
    return pd.to_numeric(column.astype(str).str.strip().str.translate(swapped), errors="coerce")


def _holds_words(column: Any, layout: Layout) -> bool:
    return column.name not in AXES and 2 * len(_strays(column, layout)) > column.count()


def _strays(column: Any, layout: Layout) -> Any:
    """The cells that are neither numbers nor a mark for a missing one."""
    cells = column[_numbers(column, layout).isna() & column.notna()].astype(str).str.strip()
    return cells[~cells.str.lower().isin(MISSING)]


def _values(column: Any, layout: Layout, words: dict[str, int] | None) -> NDArray[Any]:
    if words is not None:
        codes, found = pd.factorize(column)
        plain = (normalize("NFKC", str(word)).strip().casefold() for word in found)
        return np.array([*(words.setdefault(word, len(words) + 1) for word in plain), 0])[codes]
    # Between spaces, nothing shows which value is missing.
    if column.name in AXES and layout.separator == " " and column.isna().any():
        raise ScanError(f"line {column.isna().idxmax()}: it has no {column.name}; is it cut off?")
    if not pd.api.types.is_numeric_dtype(column) and len(strays := _strays(column, layout)):
        raise ScanError(f"line {strays.index[0]}: {strays.iloc[0][:40]!r} is not a number")
    return _numbers(column, layout).to_numpy()


def _narrowed(name: str, parts: list[NDArray[Any]]) -> NDArray[Any]:
    """Whole numbers take the smallest type that holds them."""
    values = np.concatenate(parts, dtype=float if name in AXES else None)
    if name not in AXES and len(values) and (values == np.rint(values)).all():
        for kind in (np.uint8, np.uint16, np.int32):
            if np.iinfo(kind).min <= values.min() and values.max() <= np.iinfo(kind).max:
                return values.astype(kind)
    return values
