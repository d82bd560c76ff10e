"""What our note says of single fields, which must follow each through a change of name."""

import json
from collections.abc import Mapping
from typing import Any

from octoseg.formats.las_facts import NO_DATA
from octoseg.scan.scan import Scan

WORDS = "words"  # for a column of text, the word that each number stands for
FORMER_NAMES = "former_names"  # where PLY could not spell them
MOST_WORD_BYTES = 2**19  # a header is no place for a name or a time for each of millions of points

NewNames = Mapping[str, list[str]]  # by field; an array may become a field for each of its values


def noted(scan: Scan, remark: str) -> dict[str, Any]:
    """By field."""
    entries = scan.remarks.get(remark)
    return entries if isinstance(entries, dict) else {}


def former_name(scan: Scan, name: str) -> str:
    return str(noted(scan, FORMER_NAMES).get(name, name))


def field_remarks(scan: Scan, names: NewNames) -> dict[str, dict[str, Any]]:
    """For an export whose fields have these names."""
    no_data: dict[str, list[float]] = {}
    for name, values in scan.no_data.items():
        parts = names.get(name, [])
        shares = [values] if len(parts) == 1 else [[value] for value in values]
        no_data |= dict(zip(parts, shares, strict=False))
    single = {name: parts[0] for name, parts in names.items() if len(parts) == 1}
    spellings = {new: former_name(scan, name) for name, new in single.items()}
    words = {single[name]: entry for name, entry in noted(scan, WORDS).items() if name in single}
    return {
        NO_DATA: no_data,
        WORDS: _within_limit(words),
        # A field that made way for ours, as original_NAME, keeps that name.
        FORMER_NAMES: {new: name for new, name in spellings.items() if not new.endswith(name)},
    }


def as_json(value: object) -> str:
    """One line of ASCII with no spaces."""
    return json.dumps(value, separators=(",", ":")).replace(" ", "\\u0020")


def _within_limit(words: dict[str, Any]) -> dict[str, Any]:
    """The columns with the fewest words come first."""
    sizes = {name: len(as_json(entry)) for name, entry in words.items()}
    kept = {}
    room = MOST_WORD_BYTES
    for name in sorted(sizes, key=sizes.__getitem__):
        room -= sizes[name]
        if room >= 0:
            kept[name] = words[name]
    return kept
