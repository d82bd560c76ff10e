"""The tiles that the SoftGroup authors train on in STPLS3D."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from octoseg.formats.datasets import stpls3d
from octoseg.scan.scan import Scan
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import turn

# Six more copies hold only the ground and these, which are rare.
RARE = (
    "ground",
    "low vegetation",
    "medium vegetation",
    "aircraft",
    "military vehicle",
    "bike",
    "street sign",
    "clutter",
)
COPIES = 6
MIN_INSTANCES = 10


def training_tiles(scan: Scan) -> Iterator[Scan]:
    is_rare = np.isin(scan.fields["semantic"], [scan.classes.index(name) for name in RARE])
    rare = {name: values[is_rare] for name, values in scan.fields.items()}
    rng = Rng(len(scan))
    versions = [scan]
    for _ in range(COPIES if is_rare.any() else 0):
        x, y = turn(rng.angle())[:2, :2] @ [rare["x"], rare["y"]]
        versions.append(replace(scan, fields=rare | {"x": x, "y": y}, count=len(x)))
    for version in versions:
        for tile in stpls3d.tiles(version, stpls3d.TRAINING_TILE):
            instances = np.count_nonzero(np.unique(tile.fields["instance"]))
            if (
                instances >= MIN_INSTANCES
                and instances > len(np.unique(tile.fields["semantic"])) + 1
            ):
                yield tile
