"""The cells of one column of text, as numbers."""

from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.formats.field_remarks import MOST_WORD_BYTES
from octoseg.formats.text_cells import GROUP_MARKS, MINUS, number_pattern, other_mark
from octoseg.formats.text_layout import TextLayout, not_a_number
from octoseg.formats.text_titles import NUMERIC_NAMES
from octoseg.scan.scan import AXES

SHORTEST_ENTRY = 10  # bytes, of a word and its number in a note
MISSING = ("", "nan", "-nan", "na", "n/a", "#n/a", "null")


class Column:
    """Numbers keep their values. Each word gets a number above them, in order of appearance."""

    def __init__(self, name: str, layout: TextLayout) -> None:
        self._name = name
        self._layout = layout
        self._numbers: list[NDArray[Any]] = []
        self._word_codes: dict[int, NDArray[np.int32]] = {}  # by part; from 1, and 0 for no word
        self._words: dict[str, int] = {}
        self._spellings: list[str] = []  # each word's first
        self._highest = 0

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
            self._highest = int(highest)
            values = np.where(codes, highest + codes, np.nan_to_num(values))
        if self._name not in AXES and len(values) and (values == np.rint(values)).all():
            for kind in (np.uint8, np.uint16, np.int32):
                if np.iinfo(kind).min <= values.min() and values.max() <= np.iinfo(kind).max:
                    return values.astype(kind)
        return values

    def words(self) -> dict[str, str]:
        """By their numbers in `values`. None if there are more than an export could hold."""
        if len(self._spellings) > MOST_WORD_BYTES // SHORTEST_ENTRY:
            return {}
        return {str(code): word for code, word in enumerate(self._spellings, self._highest + 1)}

    def _code_of(self, word: str) -> int:
        code = self._words.setdefault(normalize("NFKC", word).casefold(), len(self._words) + 1)
        if code > len(self._spellings):
            self._spellings.append(word)
        return code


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
