"""From voxels back to the scan's points."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from octoseg.labels.instances import Instances
from octoseg.models.masks import Masks
from octoseg.pipeline.elements import Elements
from octoseg.pipeline.flattening import PanopticLabels
from octoseg.pipeline.voxels import Voxels


def point_labels(
    panoptic: PanopticLabels, elements: Elements, *, min_confidence: float, point_count: int
) -> list[NDArray[Any]]:
    """Each point's instance, class and confidence."""
    columns = panoptic.labels(elements.unclaimed, min_confidence)
    return [elements.voxels.to_points(values)[:point_count].cpu().numpy() for values in columns]


def point_masks(masks: Masks, voxels: Voxels, point_count: int) -> Instances:
    """The masks that were not dropped, as sets of points, with classes as in `class_names`."""
    from scipy.sparse import csr_array  # slow to import, and few runs need it

    is_used = (masks.sizes > 0).cpu().numpy()
    owners = masks.mask_of_pair.cpu().numpy()
    members = masks.voxel_of_pair.cpu().numpy()
    voxel_of_point = voxels.voxel_of_point[:point_count].cpu().numpy()
    by_voxel = csr_array(
        (np.ones(len(owners), bool), (owners, members)), shape=(len(masks), len(voxels) + 1)
    )
    points = csr_array(
        (np.ones(point_count, bool), (voxel_of_point, np.arange(point_count))),
        shape=(len(voxels) + 1, point_count),
    )
    pairs = (by_voxel[is_used] @ points).tocoo()
    return Instances(
        owners=pairs.row,
        points=pairs.col,
        classes=masks.classes.cpu().numpy()[is_used] + 1,
        confidences=masks.confidences.cpu().numpy()[is_used],
    )
