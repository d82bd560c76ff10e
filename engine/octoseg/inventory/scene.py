"""Whether scans are tiles of one place, or lie over each other."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.frames.frame import Frame
from octoseg.labels.instances import Floats
from octoseg.scan.scan import Scan

# Each is a share of a tile's side.
MAX_BUFFER = 0.3
MAX_OVERLAP = 0.02  # without a CRS, where rooms around their own origins may overlap by chance


def lies_over(boxes: Floats, index: int, has_crs: bool) -> NDArray[np.bool_]:
    """For each of (n, 2, 2) boxes in plan, whether it shares more than a buffer with that one."""
    low, high = boxes.swapaxes(0, 1)
    sides = high - low
    shared = np.minimum(high, high[index]) - np.maximum(low, low[index])
    allowed = (MAX_BUFFER if has_crs else MAX_OVERLAP) * np.minimum(sides, sides[index])
    return (shared > allowed).all(axis=1) & (np.arange(len(boxes)) != index)


def plan_axes(frame: Frame, position: NDArray[np.float64]) -> NDArray[np.intp]:
    """The two of a file's axes that lie most nearly level."""
    return np.sort(np.argsort(np.abs(frame.rotation_at(position)[2]))[:2])


def check_adjoining(scene: Scan, advice: str) -> None:
    bounds = np.stack([tile.bounds for tile in scene.tiles])
    names = [tile.name for tile in scene.tiles]
    check_side_by_side(names, bounds, scene.frame, has_crs=bool(scene.crs), advice=advice)


def check_side_by_side(
    names: Sequence[str], bounds: Floats, frame: Frame, *, has_crs: bool, advice: str
) -> None:
    """Rooms or plots, each around its own origin, would be measured as if they were in one heap."""
    boxes = bounds[:, :, plan_axes(frame, bounds[0, 0])]
    for index, name in enumerate(names):
        for other in np.flatnonzero(lies_over(boxes, index, has_crs)[:index]).tolist():
            raise ScanError(
                f"{name}: lies over {names[other]}, so they are not tiles "
                f"for one inventory; {advice}"
            )
