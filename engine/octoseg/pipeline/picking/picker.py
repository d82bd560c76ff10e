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
from octoseg.pipeline.flattening import Flat
from octoseg.pipeline.picking.judges import Judges, load_judges
from octoseg.pipeline.picking.outline import Outliner
from octoseg.pipeline.picking.patches import Patches

WHOLE_SCAN_VOXELS = 1_500_000  # a larger scan is prepared only around the clicks
REACH, CLEARANCE = 110, 60  # voxels: from the clicks to a new part's edge, and to one still good


class Part(NamedTuple):
    """The voxels in a box, ready for clicks."""

    box: NDArray[np.float32]  # (2, 3)
    voxels: NDArray[np.int64]  # ascending
    outliner: Outliner
    points: NDArray[np.int32]  # patch by patch
    sizes: NDArray[np.int32]  # of each patch, in points


class Picker:
    """Get one from `Segmenter.picker`."""

    def __init__(
        self, elements: Elements, flat: Flat, point_count: int, judges: Judges | None = None
    ) -> None:
        self._elements, self._flat, self._judges = elements, flat, judges or load_judges()
        self._voxel_of_point = elements.voxels.voxel_of_point[:point_count]
        is_small = 0 < len(elements.voxels) <= WHOLE_SCAN_VOXELS
        self.part = self._prepare(np.array([[-np.inf] * 3, [np.inf] * 3])) if is_small else None

    def pick(self, inside: Sequence[int], outside: Sequence[int] = ()) -> NDArray[np.int32]:
        """The points, in no order, of the object that holds the points `inside` and not `outside`.

        A click on a point that takes no part in the segmentation, such as noise, is passed over.
        """
        wanted, unwanted = self._voxels_of(inside), self._voxels_of(outside)
        if len(wanted) == 0:
            return np.empty(0, np.int32)
        part = self._part_around(wanted)
        is_member = np.zeros(len(part.sizes), dtype=bool)
        is_member[
            part.outliner.members(*(_patches_of(own, part) for own in (wanted, unwanted)))
        ] = 1
        # Runs of patches, since neighbours in space are mostly neighbours in this order.
        edges = np.flatnonzero(np.diff(is_member, prepend=False, append=False))
        bounds = np.concatenate([[0], part.sizes.cumsum()])[edges].reshape(-1, 2).tolist()
        return np.concatenate([part.points[begin:end] for begin, end in bounds])

    def likeliest_class(self, points: NDArray[np.int32]) -> str | None:
        """Of the model's classes of objects, one that it gives to most of these points."""
        sample = self._voxels_of(points[:: len(points) // 500 + 1])
        counts = np.bincount(self._elements.unclaimed.semantic[sample].cpu(), minlength=2)[1:]
        entry = self._elements.spec.classes[counts.argmax()]
        return entry.name if entry.is_object and 2 * counts.max() > len(sample) else None

    def _voxels_of(self, points: Sequence[int] | NDArray[np.int32]) -> NDArray[np.int32]:
        given, count = np.asarray(points), len(self._voxel_of_point)
        if given.size and (given.dtype.kind not in "iu" or given.min() < 0 or given.max() >= count):
            raise SettingsError(f"clicks must be indices of points, from 0 to {count - 1:,}")
        voxels = self._voxel_of_point[given.astype(np.int64)].cpu().numpy()
        return voxels[voxels < len(self._elements.voxels)]

    def _part_around(self, voxels: NDArray[np.int32]) -> Part:
        spots = self._elements.voxels.positions[voxels].cpu().numpy()
        span = np.array([spots.min(axis=0), spots.max(axis=0)])
        outwards = np.array([[-1], [1]]) * self._elements.spec.voxel_size
        if (
            self.part is None
            or ((span + CLEARANCE * outwards - self.part.box) * outwards > 0).any()
        ):
            self.part = self._prepare(span + REACH * outwards)
        return self.part

    @torch.inference_mode()
    def _prepare(self, box: NDArray[np.float32]) -> Part:
        positions = self._elements.voxels.positions
        voxels = _between(positions[:, 0], *box[:, 0])
        for axis in (1, 2):
            voxels = voxels[_between(positions[voxels, axis], *box[:, axis])]
        patches = Patches.of(self._elements, self._flat, voxels)
        is_held = torch.zeros(len(positions) + 1, dtype=torch.bool, device=voxels.device)
        points = (
            is_held.index_fill_(0, voxels, True).index_select(0, self._voxel_of_point).nonzero()
        )
        patch = torch.empty(len(positions), dtype=torch.int32)
        patch[voxels := voxels.cpu()] = torch.from_numpy(patches.patch_of_voxel)
        by_patch = Cells.of_keys(patch[self._voxel_of_point[points[:, 0]].cpu()].long())
        sizes = np.zeros(len(patches), np.int32)  # a patch on a mesh's face may have no point
        sizes[by_patch.keys] = by_patch.sizes
        points = points[:, 0].int().cpu()[by_patch.order]
        return Part(box, voxels.numpy(), Outliner(patches, self._judges), points.numpy(), sizes)


def _between(values: Tensor, low: float, high: float) -> Tensor:
    return ((values >= low) & (values <= high)).nonzero()[:, 0]


def _patches_of(voxels: NDArray[np.int32], part: Part) -> list[int]:
    places = np.searchsorted(part.voxels, voxels).clip(max=len(part.voxels) - 1)
    return part.outliner.patches.patch_of_voxel[places[part.voxels[places] == voxels]].tolist()
