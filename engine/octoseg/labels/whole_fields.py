"""Ids and class numbers that other tools have left in a scan's fields."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.labels.instances import Ints
from octoseg.scan.scan import AXES, Scan

NO_DATA = -1
# lidR's, and the largest values of the types in which other tools keep ids.
LARGEST_MEANS_NONE = (2**31 - 1, 2**31, 2**32 - 1, 2**32)


def whole_numbers(scan: Scan, name: str) -> Ints:
    """A field's values, with -1 wherever a tool has written "no data"."""
    values = scan.fields[name]
    if values.ndim != 1 or values.dtype == object:
        raise ScanError(f"{scan.path}: the field {name!r} holds several values a point")
    is_missing = np.isin(values, [*LARGEST_MEANS_NONE, *scan.no_data.get(name, ())]) | (values < 0)
    if values.dtype.kind == "f":
        is_missing |= ~(values < 2**53) | ((values > 0) & (values < 1e-30))
        values = np.where(is_missing, 0, values)
        if (values != np.round(values)).any():
            raise ScanError(f"{scan.path}: the field {name!r} does not hold whole numbers")
    elif values.dtype.kind == "u" and values.itemsize > 1:
        is_missing |= values == np.iinfo(values.dtype).max
    return np.where(is_missing, NO_DATA, values.astype(np.int64))


def instance_ids(scan: Scan, name: str) -> NDArray[np.int32]:
    """From 1, with 0 for none. Where "none" is written as a negative number, 0 is an id."""
    ids = whole_numbers(scan, name)
    with np.errstate(invalid="ignore"):
        counts_from_zero = (scan.fields[name] < 0).any() and (ids == 0).any()
    ids = np.maximum(ids + counts_from_zero, 0)
    if ids.max() > len(ids):  # tables are indexed by id
        ids = np.unique(np.append(ids, 0), return_inverse=True)[1][:-1]
    return ids.astype(np.int32)


def candidate_fields(scan: Scan) -> list[str]:
    """Those that look whole-valued and are not all alike, judging by a sample."""
    sample = scan.subset(np.linspace(0, len(scan) - 1, min(len(scan), 20_000)).astype(int))

    def is_candidate(name: str) -> Any:
        try:
            return np.ptp(whole_numbers(sample, name)) > 0
        except ScanError:
            return False

    return [
        name
        for name in scan.fields
        if name not in (*AXES, *scan.color_fields) and is_candidate(name)
    ]
