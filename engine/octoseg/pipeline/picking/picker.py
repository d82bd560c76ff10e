"""From clicked points to the points of their object."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from octoseg.errors import SettingsError
from octoseg.ops.cells import Cells
from octoseg.pipeline.elements import Elements
from octoseg.pipeline.flattening import PanopticLabels
from octoseg.pipeline.picking.masker import ObjectMasker
from octoseg.pipeline.picking.networks import ClickNetworks, load_networks
from octoseg.pipeline.picking.patches import Patches

WHOLE_SCAN_VOXELS = 1_500_000  # a larger scan is prepared only around the clicks
REACH = 110  # voxels: from the clicks to a new region's edge
CLEARANCE = 60  # and to the edge of one that is still good


class Region(NamedTuple):
    """The voxels in a box, ready for clicks."""

    box: NDArray[np.float32]  # (2, 3)
    voxels: NDArray[np.int64]  # ascending
    masker: ObjectMasker
    points: NDArray[np.int32]  # patch by patch
    sizes: NDArray[np.int32]  # of each patch, in points


class Picker:
    """Get one from `Segmenter.picker`."""

    def __init__(
        self,
        elements: Elements,
        panoptic: PanopticLabels,
        point_count: int,
        networks: ClickNetworks | None = None,
    ) -> None:
        self._elements = elements
        self._panoptic = panoptic
        self._networks = networks or load_networks()
        self._voxel_of_point = elements.voxels.voxel_of_point[:point_count]
        is_small = 0 < len(elements.voxels) <= WHOLE_SCAN_VOXELS
        self.region = self._prepare(np.array([[-np.inf] * 3, [np.inf] * 3])) if is_small else None

    def pick(self, inside: Sequence[int], outside: Sequence[int] = ()) -> NDArray[np.int32]:
        """The points, in no order, of the object that holds the points `inside` and not `outside`.

        A click on a point that takes no part in the segmentation, such as noise, is passed over.
        """
        wanted = self._voxels_of(inside)
        unwanted = self._voxels_of(outside)
        if len(wanted) == 0:
            return np.empty(0, np.int32)
        region = self._region_around(wanted)
        is_member = np.zeros(len(region.sizes), dtype=bool)
        members = region.masker.members(
            inside=_patches_of(wanted, region), outside=_patches_of(unwanted, region)
        )
        is_member[members] = True
        # Runs of patches, since neighbours in space are mostly neighbours in this order.
        edges = np.flatnonzero(np.diff(is_member, prepend=False, append=False))
        bounds = np.concatenate([[0], region.sizes.cumsum()])[edges].reshape(-1, 2).tolist()
        return np.concatenate([region.points[begin:end] for begin, end in bounds])

    def likeliest_class(self, points: NDArray[np.int32]) -> str | None:
        """Of the model's classes of objects, one that it gives to most of these points."""
        sample = self._voxels_of(points[:: len(points) // 500 + 1])
        counts = np.bincount(self._elements.unclaimed.semantic[sample].cpu(), minlength=2)[1:]
        entry = self._elements.spec.classes[counts.argmax()]
        return entry.name if entry.is_object and 2 * counts.max() > len(sample) else None

    def _voxels_of(self, points: Sequence[int] | NDArray[np.int32]) -> NDArray[np.int32]:
        given = np.asarray(points)
        count = len(self._voxel_of_point)
        if given.size and (given.dtype.kind not in "iu" or given.min() < 0 or given.max() >= count):
            raise SettingsError(f"clicks must be indices of points, from 0 to {count - 1:,}")
        voxels = self._voxel_of_point[given.astype(np.int64)].cpu().numpy()
        return voxels[voxels < len(self._elements.voxels)]

    def _region_around(self, voxels: NDArray[np.int32]) -> Region:
        spots = self._elements.voxels.positions[voxels].cpu().numpy()
        span = np.array([spots.min(axis=0), spots.max(axis=0)])
        outwards = np.array([[-1], [1]]) * self._elements.spec.voxel_size
        if (
            self.region is None
            or ((span + CLEARANCE * outwards - self.region.box) * outwards > 0).any()
        ):
            self.region = self._prepare(span + REACH * outwards)
        return self.region

    @torch.inference_mode()
    def _prepare(self, box: NDArray[np.float32]) -> Region:
        positions = self._elements.voxels.positions
        voxels = _between(positions[:, 0], *box[:, 0])
        for axis in (1, 2):
            voxels = voxels[_between(positions[voxels, axis], *box[:, axis])]
        patches = Patches.of(self._elements, self._panoptic, voxels)
        is_held = torch.zeros(len(positions) + 1, dtype=torch.bool, device=voxels.device)
        points = (
            is_held.index_fill_(0, voxels, True).index_select(0, self._voxel_of_point).nonzero()
        )
        patch = torch.empty(len(positions), dtype=torch.int32)
        voxels = voxels.cpu()
        patch[voxels] = torch.from_numpy(patches.patch_of_voxel)
        by_patch = Cells.of_keys(patch[self._voxel_of_point[points[:, 0]].cpu()].long())
        sizes = np.zeros(len(patches), np.int32)  # a patch on a mesh's face may have no point
        sizes[by_patch.keys] = by_patch.sizes
        points = points[:, 0].int().cpu()[by_patch.order]
        return Region(
            box, voxels.numpy(), ObjectMasker(patches, self._networks), points.numpy(), sizes
        )


def _between(values: Tensor, low: float, high: float) -> Tensor:
    return ((values >= low) & (values <= high)).nonzero()[:, 0]


def _patches_of(voxels: NDArray[np.int32], region: Region) -> list[int]:
    places = np.searchsorted(region.voxels, voxels).clip(max=len(region.voxels) - 1)
    return region.masker.patches.patch_of_voxel[places[region.voxels[places] == voxels]].tolist()
