"""The instances that several runs on one scan agree on."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from octoseg.models.masks import Masks
from octoseg.pipeline.flattening import PanopticLabels

MIN_IOU = 0.3  # of two runs' instances, to be taken for one object
MIN_SHARE = 0.4  # of an object's instances that hold a voxel, for its mask to hold it


class _Instances(NamedTuple):
    """Of all the runs together."""

    members: csr_array  # (instances, voxels) ones
    runs: NDArray[np.intp]
    classes: NDArray[np.int32]  # the network's
    confidences: NDArray[np.float32]


def agreed_masks(runs: Sequence[PanopticLabels]) -> Masks:
    """A mask for each instance of each run, so most objects have many that are nearly the same.

    A mask has the voxels that the runs mostly give its object. Its confidence is the mean over the
    runs of their instance's confidence times its IoU with the mask, so an unsteady one is doubted.
    """
    instances = _instances(runs)
    votes = _support(instances.members, instances)
    totals = votes.sum(axis=1).clip(min=1e-12)
    masks = (diags_array(1 / totals) @ votes @ instances.members > MIN_SHARE).astype(float)
    one_hot = np.eye(instances.classes.max(initial=0) + 1)[instances.classes]
    by_class = _support(masks, instances) @ one_hot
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


def _instances(runs: Sequence[PanopticLabels]) -> _Instances:
    firsts = np.cumsum([0, *(len(run.classes) for run in runs[:-1])])
    owners = torch.stack([run.owner for run in runs]).cpu().numpy() + firsts[:, None]
    classes = torch.cat([run.classes for run in runs]).cpu().numpy() - 1
    confidences = torch.cat([run.confidences for run in runs]).cpu().numpy()
    run, voxel = np.nonzero(classes[owners] >= 0)
    rows, instance = np.unique(owners[run, voxel], return_inverse=True)
    shape = (len(rows), owners.shape[1])
    return _Instances(
        members=csr_array((np.ones(len(voxel)), (instance, voxel)), shape=shape),
        runs=np.searchsorted(firsts, rows, side="right") - 1,
        classes=classes[rows],
        confidences=confidences[rows],
    )


def _support(masks: csr_array, instances: _Instances) -> csr_array:
    """(masks, instances): for a mask's best match in each run, its confidence times their IoU."""
    shared = (masks @ instances.members.T).tocoo()
    mask, instance = shared.coords
    unions = masks.sum(axis=1)[mask] + instances.members.sum(axis=1)[instance] - shared.data
    ious = shared.data / unions
    order = np.lexsort([instance, -ious])
    mask_and_run = mask.astype(np.int64) << 32 | instances.runs[instance]
    best = order[np.unique(mask_and_run[order], return_index=True)[1]]
    best = best[ious[best] > MIN_IOU]
    weights = ious[best] * instances.confidences[instance[best]]
    return csr_array((weights, (mask[best], instance[best])), shape=shared.shape)
