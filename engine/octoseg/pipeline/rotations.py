"""The scan turned about z, for further runs that err in other ways than the first."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from octoseg.ops import cells
from octoseg.pipeline.voxels import Framed, Voxels
from octoseg.settings import Settings

GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))  # no two of its multiples meet the grid alike
MAX_AUTOMATIC = 8
MIN_AUTOMATIC = 3  # fewer cannot outvote a mistake
VOXELS_IN_ALL = 1_200_000  # of all the automatic rotations together: a few seconds on a CPU


def rotation_count(settings: Settings, voxel_count: int) -> int:
    if not settings.late_devoxelization or voxel_count == 0:
        return 1
    affordable = min(VOXELS_IN_ALL // voxel_count, MAX_AUTOMATIC)
    return settings.rotations or (affordable if affordable >= MIN_AUTOMATIC else 1)


@dataclass(frozen=True)
class ThinnedScan:
    """One point for each cell of half a voxel, so that a dense scan is no slower to turn."""

    framed: Framed
    point_of_voxel: Tensor  # (voxels,) int64: a point here for each voxel of the first run
    voxel_size: float

    @classmethod
    def of(cls, framed: Framed, voxels: Voxels, voxel_size: float) -> "ThinnedScan":
        used = (voxels.voxel_of_point < len(voxels)).nonzero()[:, 0]
        columns = {
            name: values.to(used.device).index_select(0, used).float()
            for name, values in vars(framed).items()
            if values is not None and name != "is_used"
        }
        grid = cells.voxelize(columns["points"], voxel_size / 2)
        # A voxel's fullest cell. The cell's number rides in the low bits, which also settles ties.
        ranks = grid.sizes.long() << 32 | torch.arange(len(grid), device=used.device)
        best = ranks.new_zeros(len(voxels)).scatter_reduce_(
            0, voxels.voxel_of_point[used].long(), ranks[grid.cell_of_item], "amax"
        )
        means = Framed(**{name: grid.means(values) for name, values in columns.items()})
        return cls(means, point_of_voxel=best & 0xFFFFFFFF, voxel_size=voxel_size)

    def rotated(self, index: int) -> Framed:
        """Every other one is mirrored too, and each lies at another height in the grid."""
        cos = math.cos(index * GOLDEN_ANGLE)
        sin = math.sin(index * GOLDEN_ANGLE)
        x, y, z = self.framed.points.T
        mirror = (-1) ** index
        rise = index * GOLDEN_ANGLE * self.voxel_size
        points = torch.stack([mirror * (cos * x - sin * y), sin * x + cos * y, z + rise], dim=1)
        return Framed(**vars(self.framed) | {"points": points})
