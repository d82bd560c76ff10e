"""XYZ, PTS, TXT and CSV into a `Scan`."""

import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.formats.grid_reader import read_grid
from octoseg.formats.limits import check_size, check_whole, library_errors
from octoseg.formats.ptx_reader import is_ptx, read_ptx
from octoseg.formats.text_alignment import ROW_NAME
from octoseg.formats.text_cells import GROUP_MARKS, MINUS, number_pattern, other_mark, read_head
from octoseg.formats.text_layout import TextLayout, find_layout, is_grid, not_a_number
from octoseg.formats.text_titles import NUMERIC_NAMES
from octoseg.progress import Tick
from octoseg.scan.scan import AXES, LoadPreview, Scan

ROWS_AT_ONCE = 250_000
MISSING = ("", "nan", "-nan", "na", "n/a", "#n/a", "null")


class Column:
    """Numbers keep their values. Each word gets a number above them, in order of appearance."""

    def __init__(self, name: str, layout: TextLayout) -> None:
        self._name = name
        self._layout = layout
        self._numbers: list[NDArray[Any]] = []
        self._word_codes: dict[int, NDArray[np.int32]] = {}  # by part; from 1, and 0 for no word
        self._words: dict[str, int] = {}

    def add(self, cells: Any) -> NDArray[Any]:
        """Gives the numbers among these cells."""
        # Between spaces, nothing shows which value is missing.
        if self._name in AXES and self._layout.separator == " " and cells.isna().any():
            raise ScanError(f"line {cells.isna().idxmax()}: it has no {self._name}; is it cut off?")
        if pd.api.types.is_numeric_dtype(cells):
            self._numbers.append(cells.to_numpy())
            return self._numbers[-1]
        codes, distinct = pd.factorize(cells)
        texts = pd.Series(distinct).astype(str).str.strip()
        numbers = _parsed(texts, self._layout.decimal)
        is_word = np.isnan(numbers) & ~texts.str.lower().isin(MISSING).to_numpy()
        if is_word.any():
            if self._name in AXES or self._name.lower() in NUMERIC_NAMES:
                word = int(is_word.argmax())
                line = cells.index[(codes == word).argmax()]
                raise ScanError(f"line {line}: {not_a_number(texts[word], self._layout.decimal)}")
            word_codes = np.zeros(len(texts) + 1, np.int32)
            word_codes[:-1][is_word] = list(map(self._code_of, texts[is_word]))
            self._word_codes[len(self._numbers)] = word_codes[codes]
        self._numbers.append(np.append(numbers, np.nan)[codes])
        return self._numbers[-1]

    def values(self) -> NDArray[Any]:
        """Whole numbers take the smallest type that holds them. It frees the parts."""
        parts = self._numbers
        self._numbers = []
        values = np.concatenate(parts, dtype=float if self._name in AXES else None)
        if self._words:
            blanks = (np.zeros(len(part), np.int32) for part in parts)
            codes = np.concatenate([self._word_codes.get(i, b) for i, b in enumerate(blanks)])
            highest = np.floor(values[np.isfinite(values)].max(initial=0))
            values = np.where(codes, highest + codes, np.nan_to_num(values))
        if self._name not in AXES and len(values) and (values == np.rint(values)).all():
            for kind in (np.uint8, np.uint16, np.int32):
                if np.iinfo(kind).min <= values.min() and values.max() <= np.iinfo(kind).max:
                    return values.astype(kind)
        return values

    def _code_of(self, word: str) -> int:
        return self._words.setdefault(normalize("NFKC", word).casefold(), len(self._words) + 1)


def read_text(path: Path, tick: Tick, on_preview: LoadPreview | None = None) -> Scan:
    head = read_head(path)
    if is_grid(head):
        return read_grid(path, head.encoding)
    if is_ptx(head):
        return read_ptx(path, head.encoding, tick)
    layout = find_layout(head, is_pts=path.suffix.lower() == ".pts")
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
    return Scan(
        fields,
        len(fields["x"]),
        path.absolute(),
        stated_units=layout.units,
        stated_up=layout.up,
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


def _parsed(texts: Any, decimal: str) -> NDArray[np.float64]:
    """NaN for whatever is no number."""
    # With a decimal comma, a point could only be a thousands mark, so it must not pass.
    swapped = texts if decimal == "." else texts.str.translate(str.maketrans(",.", ".,"))
    numbers = np.array(pd.to_numeric(swapped, errors="coerce"), dtype=float)
    rest = texts[np.isnan(numbers)]
    grouped = rest[rest.str.fullmatch(number_pattern(decimal))]
    changes = dict.fromkeys(GROUP_MARKS + other_mark(decimal)) | {decimal: ".", MINUS: "-"}
    numbers[grouped.index] = list(map(float, grouped.str.translate(str.maketrans(changes))))
    return numbers
