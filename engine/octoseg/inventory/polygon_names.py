"""Which field of a file of outlines names them, and its values as text."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.labels.instances import Ints

# In order of preference, for the field that names the outlines.
ID_NAMES = (r"id", r"(.*[_ .:])?id([_ .:].*)?|ident.*", r".*id|id.*|.*ref.*|.*num.*|.*code|name")


def exact_values(
    read: Callable[..., Any], name: str, values: NDArray[Any], fids: Ints
) -> NDArray[Any]:
    """Whole numbers with gaps are read as floats, which round long ids; so read them without."""
    if values.dtype.kind != "f" or not (np.abs(values) >= 2**53).any():
        return values
    quoted = name.replace('"', '""')
    _, filled, _, (numbers,) = read(columns=[name], where=f'"{quoted}" IS NOT NULL')
    by_fid = dict(zip(filled.tolist(), numbers.tolist(), strict=True))
    return np.array([by_fid.get(fid) for fid in fids.tolist()], dtype=object)


def id_values(
    path: Path, fields: dict[str, NDArray[Any]], fids: Ints, chosen: str | None
) -> NDArray[Any]:
    if chosen is not None:
        if chosen not in fields:
            raise ScanError(
                f"{path}: has no field {chosen!r}; it has {', '.join([*fields, 'fid'])}"
            )
        return fields[chosen]
    filled = {
        name: values
        for name, values in fields.items()
        if values.dtype.kind in "Oif" and any(map(as_name, values.tolist()))
    }
    distinct = [name for name in filled if len(set(map(str, filled[name]))) == len(fids)]
    named = (
        name
        for pattern, names in zip(ID_NAMES, (filled, filled, distinct), strict=True)
        for name in sorted(names, key=lambda name: name not in distinct)
        if re.fullmatch(pattern, name, re.IGNORECASE)
    )
    texts = (name for name in distinct if filled[name].dtype == object)
    best = next(named, None) or next(texts, None)
    return fields[best] if best else fids


def as_name(value: Any) -> str | None:
    """A column of whole numbers with gaps is read as floats."""
    if value is None or value != value:
        return None
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
