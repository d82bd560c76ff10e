"""What the data sets' readers share."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.frames.frame import Units
from octoseg.labels.labels import UNLABELLED, Labels, labelled
from octoseg.scan.colors import CHANNELS
from octoseg.scan.scan import AXES, Scan

CONTROL_BYTE = re.compile(rb"[^\t\n\r -~]")


def read_table(path: Path, columns: int, delimiter: str | None = None) -> NDArray[np.float64]:
    """Rows of numbers. S3DIS has stray bytes, some in place of a space and some inside a number."""
    text = path.read_bytes()
    if CONTROL_BYTE.search(text):
        text = b"\n".join(
            _mended(line, columns) if CONTROL_BYTE.search(line) else line
            for line in text.splitlines()
        )
    if not text.strip():
        return np.empty((0, columns))
    try:
        table = np.loadtxt(io.BytesIO(text), delimiter=delimiter, ndmin=2)
    except ValueError as error:
        raise ScanError(f"{path.name}: {str(error).partition(';')[0]}") from error
    if table.shape[1] != columns:
        raise ScanError(f"{path.name}: has {table.shape[1]} columns, not {columns}")
    return table


def _mended(line: bytes, columns: int) -> bytes:
    spaced = CONTROL_BYTE.sub(b" ", line)
    return spaced if len(spaced.split()) == columns else CONTROL_BYTE.sub(b"", line)


def coloured_points(table: NDArray[np.float64]) -> dict[str, NDArray[Any]]:
    """The fields of x, y, z, red, green, blue columns."""
    colors = table[:, 3:6].clip(0, 255).astype(np.uint8)
    return dict(zip(AXES + CHANNELS, (*table[:, :3].T, *colors.T), strict=True))


def labelled_scan(
    dataset: str,
    path: Path,
    fields: dict[str, NDArray[Any]],
    classes: tuple[str, ...],
    semantic: NDArray[Any],
    instance: NDArray[Any],
) -> Scan:
    """`semantic` counts from 1 into `classes`, and 0 is unlabelled."""
    labels = Labels(instance, semantic, np.ones(len(semantic), np.float32), (UNLABELLED, *classes))
    scan = Scan(fields, len(semantic), path.absolute(), Units(), "z", dataset=dataset)
    return labelled(scan, labels)
