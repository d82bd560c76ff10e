"""Colours for classes, and for instances so that neighbours differ."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle, zip_longest

import numpy as np
from numpy.typing import NDArray

from octoseg.frames.facets import nearest
from octoseg.labels.labels import Labels
from octoseg_app.model.cloud import Cloud

Colors = NDArray[np.uint8]


def rgb(codes: Sequence[str]) -> Colors:
    return np.array([list(bytes.fromhex(code)) for code in codes], dtype=np.uint8)


INSTANCE_COLORS = rgb([
    "ff4d4d", "3d8bff", "ffd43b", "37d67a", "c05cff", "ff922b", "22d3ee",
    "ff6ec7", "a9e34b", "7467f0", "0fae96", "b5651d", "ffb3a7", "9ecbff",
])  # fmt: skip
CLASS_COLORS = {
    "unlabelled": "6b7078", "clutter": "9a8fa8",
    "floor": "a89f91", "wall": "c9d1d9", "ceiling": "e6e0cf", "door": "b5651d", "window": "22d3ee",
    "chair": "ffd43b", "table": "ff4d4d", "sofa": "c05cff", "bed": "ff6ec7", "cabinet": "3d8bff",
    "ground": "b8a88a", "building": "ff6b57", "tree": "2fb35a", "shrub": "a9e34b",
    "vehicle": "3d8bff", "pole": "ffd43b", "shrub+tree": "2fb35a",
    "plane": "c9d1d9", "object": "ff922b",
}  # fmt: skip
# For any other classes, in turn; the first are the least like those above.
SPARE_COLORS = (
    "7048e8", "0b7285", "ff00d4", "ffb3a7", "a61e4d", "9ecbff", "ffffff", "808000", "63e6be",
    "1b3a8c", "e599f7", "6b3e1e",
)  # fmt: skip
FEW = 10
PLAINLY_DIFFERENT = 330.0  # in the weighted RGB distance below


def class_colors(classes: Sequence[str], chosen: Sequence[str | None] = ()) -> Colors:
    spare = cycle(SPARE_COLORS)
    usual = [CLASS_COLORS.get(name) or next(spare) for name in classes]
    return rgb([choice or color for choice, color in zip_longest(chosen, usual)])


def choose_colors(cloud: Cloud, labels: Labels, fixed: dict[int, int]) -> NDArray[np.int_]:
    """An index into `INSTANCE_COLORS` by id: a little-used colour unlike the neighbours'."""
    chosen = np.full(max([0, *fixed, *(entry.id for entry in labels.instances)]) + 1, -1)
    chosen[list(fixed)] = list(fixed.values())
    waiting = [instance.id for instance in labels.instances if instance.id not in fixed]
    neighbours: dict[int, list[int]] = defaultdict(list)
    for a, b in neighbour_pairs(cloud, labels, waiting).tolist() if waiting else ():
        neighbours[a].append(b)
        neighbours[b].append(a)
    weighted = INSTANCE_COLORS * np.sqrt([3, 4, 2])  # about how the eye weighs the channels
    contrast = np.linalg.norm(weighted[:, None] - weighted, axis=2).clip(max=PLAINLY_DIFFERENT)
    contrast = np.vstack([contrast, np.full(len(contrast), PLAINLY_DIFFERENT)])  # for "none yet"
    uses = np.bincount(chosen[chosen >= 0], minlength=len(INSTANCE_COLORS))
    for number in waiting:
        worst = contrast[chosen[neighbours[number]]].min(axis=0, initial=PLAINLY_DIFFERENT)
        chosen[number] = (worst - 120 * uses / (uses.max() + 1)).argmax()
        uses[chosen[number]] += 1
    return chosen.clip(0)


def neighbour_pairs(cloud: Cloud, labels: Labels, of: Sequence[int]) -> NDArray[np.int32]:
    """(higher id, lower id) of instances that touch, or whose middles are near each other."""
    sample = cloud.sample_indices
    sample = sample[labels.instance[sample] > 0]
    points = cloud.points[sample]
    owners = labels.instance[sample]
    if len(of) < FEW and (members := points[np.isin(owners, of)]).size:  # look only around them
        low = members.min(axis=0)
        high = members.max(axis=0)
        is_near = (
            np.abs(points - (low + high) / 2) < (high - low).max() + 20 * cloud.scan.spacing
        ).all(axis=1)
        points = points[is_near]
        owners = owners[is_near]
    ids, inverse, sizes = np.unique(owners, return_inverse=True, return_counts=True)
    if len(ids) < 2:
        return np.empty((0, 2), dtype=np.int32)
    middles = np.column_stack([np.bincount(inverse, axis) for axis in points.T]) / sizes[:, None]
    # Few points from each, so that their nearest neighbours reach across the border.
    is_kept = (
        np.random.default_rng(0).random(len(owners)) * sizes[inverse]
        < 5 + 2 * sizes[inverse] ** 0.5
    )
    codes = []
    for spots, names, k in ((middles, ids, 5), (points[is_kept], owners[is_kept], 7)):
        others = names[nearest(spots, spots, k)[1]]
        high = np.maximum(names[:, None], others)
        low = np.minimum(names[:, None], others)
        codes.append((high.astype(np.int64) << 32 | low)[high != low])
    return np.column_stack(np.divmod(np.unique(np.concatenate(codes)), 2**32)).astype(np.int32)
