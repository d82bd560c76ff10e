"""The standard classes of LAS files, to and from ours."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from octoseg.errors import ScanError
from octoseg.formats.tiles import divided, join
from octoseg.labels.labels import Labels
from octoseg.scan.scan import Scan

UNCLASSIFIED = 1  # and 0, never classified
GROUND = 2
BUILDING = 6
WATER = 9
WIRE = 14
BRIDGE = 17

# Vegetation is classed by height there, so the foot of a tree is "low" and a tall hedge "high".
CLASS_NAMES: dict[int, tuple[str, ...]] = {
    GROUND: ("ground",),
    3: ("shrub", "tree"),
    4: ("shrub", "tree"),
    5: ("tree", "shrub"),
    BUILDING: ("building",),
    WIRE: ("wire",),
    BRIDGE: ("bridge",),
}
STANDARD_CODES = {
    "ground": GROUND,
    "shrub": 4,
    "tree": 5,
    "building": BUILDING,
    "wire": WIRE,
    "bridge": BRIDGE,
    "vehicle": UNCLASSIFIED,
    "pole": UNCLASSIFIED,
    "clutter": UNCLASSIFIED,
}


def classified(
    scan: Scan,
    labels: Labels,
    codes: Mapping[str, int],
    *,
    keep_ground: bool = False,
    reclassify_all: bool = False,
) -> Scan:
    """A copy classified by the labels, where the producer gave no class or the user has reviewed.

    Classes without a code keep what they had.
    """
    if scan.tiles:
        parts = [
            classified(tile, part, codes, keep_ground=keep_ground, reclassify_all=reclassify_all)
            for tile, part, _ in divided(scan, labels)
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
    before = scan.fields[field] if field else np.full(len(scan), UNCLASSIFIED, np.uint8)
    code_of_class = np.array([codes.get(name, -1) for name in labels.classes], dtype=np.int16)
    wanted = code_of_class[labels.semantic]
    is_kept = np.zeros(len(scan), dtype=bool) if reclassify_all else before > UNCLASSIFIED
    if labels.reviewed is not None:
        is_kept &= labels.reviewed == 0
    if keep_ground:
        is_kept |= before == GROUND
    after = np.where(is_kept | (wanted < 0), before, wanted)
    if not is_las:
        kind = np.promote_types(before.dtype, np.uint8)
        return replace(scan, fields={**scan.fields, field or "classification": after.astype(kind)})
    copy = scan.original._replace(records=scan.original.records.copy())
    copy.points["classification"] = after.astype(np.uint8)
    return replace(scan, fields=copy.fields, original=copy)
