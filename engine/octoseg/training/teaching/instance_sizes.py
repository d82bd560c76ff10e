"""How large the user's instances are, and how far apart."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from scipy.spatial import KDTree

from octoseg.ops import knn
from octoseg.ops.cells import voxelize
from octoseg.pipeline.similar.likeness import diagonal
from octoseg.training.teaching.crops import Crop


class InstanceSize(NamedTuple):
    voxels: int
    spread: float  # mean metres from its centre
    gap: float  # to the centre of the next of its class
    diagonal: float  # of its box
    spacing: float  # between its points, or infinite if they are too few


def instance_sizes(crops: Iterable[Crop], voxel_size: float) -> dict[str, list[InstanceSize]]:
    """By class, each from the crop that holds most of it. Any other class gives an empty list."""
    best: dict[tuple[int, int, str], InstanceSize] = {}
    for crop in crops:
        scene = crop.scene.subset(crop.is_truth & (crop.scene.instance > 0))
        for semantic in np.unique(scene.semantic):
            ids = np.unique(scene.instance[scene.semantic == semantic])
            members = [scene.points[scene.instance == number] for number in ids]
            centres = np.array([points.mean(axis=0) for points in members])
            gaps = KDTree(centres).query(centres, k=2)[0][:, 1]
            for number, points, centre, gap in zip(ids, members, centres, gaps, strict=True):
                found = InstanceSize(
                    voxels=len(voxelize(torch.from_numpy(points), voxel_size)),
                    spread=float(np.linalg.norm(points - centre, axis=1).mean()),
                    gap=gap,
                    diagonal=diagonal(points),
                    spacing=_spacing(points),
                )
                key = (crop.source, int(number), crop.classes[semantic])
                best[key] = max(best.get(key, found), found)
    by_class = defaultdict(list)
    for (_, _, name), size in best.items():
        by_class[name].append(size)
    return by_class


def _spacing(points: np.ndarray) -> float:
    """On a surface, a point's fourth neighbour is a little over one mean spacing away."""
    return float(np.median(knn(points, 5)[1][:, -1])) / 1.2
