"""An ESRI ASCII grid into a `Scan`: a point at the centre of each cell that has a height."""

import re
from pathlib import Path

import numpy as np

from octoseg.errors import ScanError
from octoseg.formats.limits import check_no_more, check_size, check_whole, library_errors
from octoseg.formats.text_cells import open_text
from octoseg.scan.scan import Scan

HEADER = re.compile(r"(?:\s*[a-z_]{2,}(?<!nan)[ \t]+\S+[ \t]*\n)+", re.IGNORECASE)
CELL_BYTES = 32
HIGHEST = 1e30  # beyond it lie only marks for no data, such as the largest float


def read_grid(path: Path, encoding: str) -> Scan:
    with library_errors("this raster is damaged"), open_text(path, encoding) as stream:
        text = stream.read().replace(",", ".")  # GIS programs write the user's decimal mark
        match = HEADER.match(text)
        words = match[0].lower().split() if match else []
        header = dict(zip(words[::2], map(float, words[1::2]), strict=True))
        if match is None or not {"ncols", "nrows"} <= set(header):
            raise ScanError("this raster's header lacks ncols or nrows")
        shape = (int(header["nrows"]), int(header["ncols"]))
        count = shape[0] * shape[1]
        check_size(min(count, len(text)), CELL_BYTES)
        heights = np.fromstring(text[match.end() :], sep=" ")
        check_whole(len(heights), count, "cells")
        check_no_more(len(heights), count, "cells")
        no_data = np.nan_to_num(header.get("nodata_value", -9999), nan=HIGHEST)
        # The header and the cells may give that value to different numbers of digits.
        is_known = (abs(heights) < HIGHEST) & (abs(heights - no_data) > 1e-6 * abs(no_data))
        row, column = is_known.reshape(shape).nonzero()
        fields = {
            "x": _centres(header, "x", column),
            "y": _centres(header, "y", shape[0] - 1 - row),  # the first row is the northmost
            "z": heights[is_known],
        }
    return Scan(fields, len(row), path.absolute(), stated_up="z")


def _centres(header: dict[str, float], axis: str, cells: np.ndarray) -> np.ndarray:
    size = header.get(f"d{axis}") or header["cellsize"]
    if f"{axis}llcenter" in header:
        return header[f"{axis}llcenter"] + size * cells
    return header[f"{axis}llcorner"] + size * (cells + 0.5)
