"""The standard classes of LAS files, to and from ours."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from octoseg.errors import ScanError
from octoseg.formats.tiles import divided, join
from octoseg.labels.labels import Labels
from octoseg.scan.scan import Scan

GROUND, BUILDING = 2, 6

# Vegetation is classed by height there, so the foot of a tree is "low" and a tall hedge "high".
CLASS_NAMES: dict[int, tuple[str, ...]] = {
    GROUND: ("ground",),
    3: ("shrub", "tree"),
    4: ("shrub", "tree"),
    5: ("tree", "shrub"),
    BUILDING: ("building",),
}
STANDARD_CODES = {
    "ground": GROUND,
    "shrub": 4,
    "tree": 5,
    "building": BUILDING,
    "vehicle": 1,
    "pole": 1,
    "clutter": 1,
}


def classified(scan: Scan, labels: Labels, codes: Mapping[str, int], keep_ground: bool) -> Scan:
    """A copy classified by the labels. Classes without a code keep what they had."""
    if scan.tiles:
        parts = [
            classified(tile, own, codes, keep_ground) for tile, own, _ in divided(scan, labels)
        ]
        return join(parts).in_frame(scan.frame)
    is_las = hasattr(scan.original, "records")
    highest = 31 if is_las and scan.original.header.point_format.id < 6 else 255
    for name in set(codes) & set(labels.classes):
        if not 0 <= codes[name] <= highest:
            raise ScanError(
                f"{scan.name}: its format holds classes 0 to {highest}, "
                f"so {name} cannot be {codes[name]}"
            )
    field = scan.find("classification")
    before = scan.fields[field] if field else np.ones(len(scan), dtype=np.uint8)
    wanted = np.array([codes.get(own, -1) for own in labels.classes], dtype=np.int16)[
        labels.semantic
    ]
    after = np.where((wanted < 0) | (keep_ground & (before == GROUND)), before, wanted)
    if not is_las:
        kind = np.promote_types(before.dtype, np.uint8)
        return replace(scan, fields={**scan.fields, field or "classification": after.astype(kind)})
    copy = scan.original._replace(records=scan.original.records.copy())
    copy.points["classification"] = after.astype(np.uint8)
    return replace(scan, fields=copy.fields, original=copy)
