"""Colours for classes, and for instances so that neighbours differ."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle, zip_longest

import numpy as np
from numpy.typing import NDArray

from octoseg.frames.facets import nearest
from octoseg.labels.labels import Labels
from octoseg_app.model.cloud import Cloud

type Colors = NDArray[np.uint8]


def rgb(codes: Sequence[str]) -> Colors:
    return np.array([list(bytes.fromhex(code)) for code in codes], dtype=np.uint8)


INSTANCE_COLORS = rgb([
    "ffd426", "2f55e0", "e0482a", "66e4ff", "7acc7a", "d426ff", "cc871f",
    "c2ff99", "991818", "529bcc", "ff7ae6", "0b7a4b", "7d549e", "ffb3a7",
])  # fmt: skip
CLASS_COLORS = {
    "unlabelled": "6b7078", "clutter": "9a8fa8",
    "floor": "a89f91", "wall": "c9d1d9", "ceiling": "e6e0cf", "door": "b5651d", "window": "22d3ee",
    "chair": "ffd43b", "table": "ff4d4d", "sofa": "c05cff", "bed": "ff6ec7", "cabinet": "3d8bff",
    "shelf": "12b886", "counter": "a9e34b", "curtain": "b197fc", "screen": "3b3bd6",
    "appliance": "2b7a1e", "toilet": "c9a800", "sink": "1c6aa8", "bathtub": "d6336c",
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
PLAINLY_DIFFERENT = 0.17  # in OKLab, where 0.02 is just noticeable
ENOUGH = 0.13
REPAIRS = 2
# Linear RGB as it is seen with all cones, and without the long, middle or short ones
# (Machado, Oliveira and Fernandes 2009).
VISIONS = np.array([
    [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
    [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
])  # fmt: skip
TO_CONES = np.array([[0.412, 0.536, 0.051], [0.212, 0.681, 0.107], [0.088, 0.282, 0.630]])
TO_OKLAB = np.array([[0.210, 0.794, -0.004], [1.978, -2.429, 0.451], [0.026, 0.783, -0.809]])


def contrasts(colors: Colors) -> NDArray[np.float64]:
    """The OKLab distance of each pair, for the kind of colour vision that sees the least."""
    seen = ((colors / 255) ** 2.2 @ VISIONS.transpose(0, 2, 1)).clip(0, 1)
    lab = np.cbrt(seen @ TO_CONES.T) @ TO_OKLAB.T
    return np.linalg.norm(lab[:, :, None] - lab[:, None], axis=3).min(axis=0)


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
    pairs = neighbour_pairs(cloud, labels, waiting) if waiting else np.empty((0, 2), np.int32)
    for a, b in pairs.tolist():
        neighbours[a].append(b)
        neighbours[b].append(a)
    contrast = contrasts(INSTANCE_COLORS).clip(max=PLAINLY_DIFFERENT)
    contrast = np.vstack([contrast, np.full(len(contrast), PLAINLY_DIFFERENT)])  # for "none yet"
    uses = np.bincount(chosen[chosen >= 0], minlength=len(INSTANCE_COLORS))
    for number in waiting:
        worst = contrast[chosen[neighbours[number]]].min(axis=0, initial=PLAINLY_DIFFERENT)
        chosen[number] = (worst - 0.03 * uses / (uses.max() + 1)).argmax()
        uses[chosen[number]] += 1
    # The last in a crowd had little choice, so those beside it make room.
    for _ in range(REPAIRS):
        too_alike = pairs[contrast[chosen[pairs[:, 0]], chosen[pairs[:, 1]]] < ENOUGH]
        for number in sorted(set(too_alike.ravel().tolist()) - fixed.keys()):
            chosen[number] = contrast[chosen[neighbours[number]]].min(axis=0).argmax()
    return chosen.clip(0)


def neighbour_pairs(cloud: Cloud, labels: Labels, of: Sequence[int]) -> NDArray[np.int32]:
    """(higher id, lower id) of these instances and those that they touch or lie near."""
    sample = cloud.sample_indices
    sample = sample[labels.instance[sample] > 0]
    points = cloud.points.take(sample, axis=0)
    owners = labels.instance[sample]
    if len(of) < FEW and (members := points[np.isin(owners, of)]).size:  # look only around them
        low = members.min(axis=0)
        high = members.max(axis=0)
        is_near = (
            np.abs(points - (low + high) / 2) < (high - low).max() + 20 * cloud.scan.spacing
        ).all(axis=1)
        points = points[is_near]
        owners = owners[is_near]
    sizes = np.bincount(owners)
    ids = np.flatnonzero(sizes)
    if len(ids) < 2:
        return np.empty((0, 2), dtype=np.int32)
    middles = (
        np.column_stack([np.bincount(owners, axis) for axis in points.T])[ids] / sizes[ids, None]
    )
    # Few points from each, so that their nearest neighbours reach across the border.
    shares = (5 + 2 * sizes**0.5) / np.maximum(sizes, 1)
    is_kept = np.random.default_rng(0).random(len(owners)) < shares[owners]
    codes = [np.empty(0, np.int64)]
    for spots, names, k in ((middles, ids, 5), (points[is_kept], owners[is_kept], 7)):
        is_asked = np.isin(names, of)
        if not is_asked.any():
            continue
        others = names[nearest(spots[is_asked], spots, k)[1]]
        high = np.maximum(names[is_asked, None], others)
        low = np.minimum(names[is_asked, None], others)
        codes.append((high.astype(np.int64) << 32 | low)[high != low])
    return np.column_stack(np.divmod(np.unique(np.concatenate(codes)), 2**32)).astype(np.int32)
