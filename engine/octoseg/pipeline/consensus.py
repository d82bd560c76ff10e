"""The instances that several runs on one scan agree on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from octoseg.models.masks import Masks
from octoseg.pipeline.flattening import PanopticLabels

MIN_IOU = 0.3  # of two runs' instances, to be taken for one object
MIN_SHARE = 0.4  # of an object's instances that hold a voxel, for its mask to hold it


def agreed_masks(runs: Sequence[PanopticLabels]) -> Masks:
    """A mask for each instance of each run, so most objects have many that are nearly the same.

    A mask has the voxels that the runs mostly give its object. Its confidence is the mean over the
    runs of their instance's confidence times its IoU with the mask, so an unsteady one is doubted.
    """
    members, classes, confidences = _instances(runs)
    votes = _support(members, members, confidences)
    totals = votes.sum(axis=1).clip(min=1e-12)
    masks = (diags_array(1 / totals) @ votes @ members > MIN_SHARE).astype(float)
    by_class = _support(masks, members, confidences) @ np.eye(classes.max(initial=0) + 1)[classes]
    # Where the runs differ only in the class, there is still an object.
    scores = (by_class.sum(axis=1) + by_class.max(axis=1)) / (2 * len(runs))
    pairs = masks.tocoo()

    def tensor(values: NDArray[Any], dtype: torch.dtype = torch.int64) -> torch.Tensor:
        return torch.from_numpy(values).to(runs[0].owner.device, dtype)

    return Masks.ranked(
        classes=tensor(by_class.argmax(axis=1)),
        confidences=tensor(scores, dtype=torch.float32),
        mask_of_pair=tensor(pairs.row),
        voxel_of_pair=tensor(pairs.col),
    )


def _instances(
    runs: Sequence[PanopticLabels],
) -> tuple[csr_array, NDArray[np.int32], NDArray[np.float32]]:
    """Of all the runs: (instances, voxels) ones, the network's classes, and the confidences."""
    firsts = np.cumsum([0, *(len(run.classes) for run in runs[:-1])])
    owners = torch.stack([run.owner for run in runs]).cpu().numpy() + firsts[:, None]
    classes = torch.cat([run.classes for run in runs]).cpu().numpy() - 1
    confidences = torch.cat([run.confidences for run in runs]).cpu().numpy()
    run, voxel = np.nonzero(classes[owners] >= 0)
    rows, instance = np.unique(owners[run, voxel], return_inverse=True)
    members = csr_array(
        (np.ones(len(voxel)), (instance, voxel)), shape=(len(rows), owners.shape[1])
    )
    return members, classes[rows], confidences[rows]


def _support(masks: csr_array, members: csr_array, confidences: NDArray[np.float32]) -> csr_array:
    """(masks, instances): the instance's confidence times their IoU, if that is enough."""
    shared = (masks @ members.T).tocoo()
    unions = masks.sum(axis=1)[shared.row] + members.sum(axis=1)[shared.col] - shared.data
    ious = shared.data / unions
    shared.data = ious * (ious > MIN_IOU) * confidences[shared.col]
    shared.eliminate_zeros()
    return shared.tocsr()
