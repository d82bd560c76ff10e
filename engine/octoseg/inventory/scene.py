"""Whether several scans are tiles of one place, as one inventory of them needs."""

import numpy as np

from octoseg.errors import ScanError
from octoseg.scan.scan import Scan

MAX_OVERLAP = 0.5  # of the smaller one's box; tiles may have a buffer


def check_adjoining(scene: Scan, advice: str) -> None:
    """Rooms or plots, each around its own origin, would be measured as if they were in one heap."""
    plan_axes = np.argsort(np.abs(scene.frame.rotation_at(scene.tiles[0].bounds[0])[2]))[:2]
    low, high = np.stack([tile.bounds[:, plan_axes] for tile in scene.tiles], axis=1)
    areas = (high - low).prod(axis=1)
    for index, tile in enumerate(scene.tiles):
        shared = np.minimum(high[:index], high[index]) - np.maximum(low[:index], low[index])
        limits = MAX_OVERLAP * np.minimum(areas[:index], areas[index])
        for other in np.flatnonzero(shared.clip(min=0).prod(axis=1) > limits):
            raise ScanError(
                f"{tile.name}: lies over {scene.tiles[other].name}, so they are not tiles "
                f"for one inventory; {advice}"
            )
