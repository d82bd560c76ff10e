"""The cells that a run really grouped, for showing them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.ops.cells import WALL_SHIFT
from octoseg.pipeline.elements import Elements
from octoseg.pipeline.selection import ClassVotes


class CellTable(NamedTuple):
    cell_of_voxel: NDArray[np.int32]  # -1 where it is not grouped, as in one last entry
    centres: NDArray[np.float32]  # (cells, 3), as in `Scan.local_points`
    sides: NDArray[np.float32]  # metres


@dataclass(frozen=True, eq=False, kw_only=True)
class GroupedCells:
    """Costs nothing until it is asked."""

    elements: Elements
    classes: Sequence[ClassVotes]
    base_size: float
    local_points: NDArray[np.float32]

    def of_points(self, points: NDArray[np.integer[Any]]) -> NDArray[np.int32]:
        """Rows of `table`, or -1."""
        return self.table.cell_of_voxel[self.elements.backbone_outputs.voxel_of_point[points]]

    @cached_property
    def table(self) -> CellTable:
        """A voxel that votes in several classes is given its cell in the likeliest."""
        outputs = self.elements.backbone_outputs
        positions = self.elements.voxels.positions.cpu().numpy()
        cell_of_voxel = np.full(len(positions) + 1, -1, np.int32)
        centres = []
        sides = []
        start = 0
        for entry in self.classes:
            voxels = entry.voxels.cpu().numpy()
            cells = np.arange(len(voxels))
            side = self.elements.spec.voxel_size
            if entry.vote_of_voxel is not None:
                cells = entry.vote_of_voxel.cpu().numpy()
                side = entry.level * self.base_size
            inside = np.empty((len(entry.votes), 3), np.float32)
            inside[cells] = positions[voxels]
            centres.append((np.floor(inside / side + WALL_SHIFT) + 0.5 - WALL_SHIFT) * side)
            sides.append(np.full(len(inside), side, np.float32))
            is_likeliest = outputs.semantic[voxels] == entry.class_index + 1
            is_taken = is_likeliest | (cell_of_voxel[voxels] < 0)
            cell_of_voxel[voxels[is_taken]] = start + cells[is_taken]
            start += len(inside)
        in_scan = np.concatenate(centres) @ outputs.to_scan + self._origin(positions)
        return CellTable(cell_of_voxel, in_scan.astype(np.float32), np.concatenate(sides))

    def _origin(self, positions: NDArray[np.float32]) -> NDArray[np.float32]:
        """Of the model's frame, in the scan's: points lie around their voxels' positions."""
        outputs = self.elements.backbone_outputs
        sample = np.arange(0, len(self.local_points), len(self.local_points) // 10_000 + 1)
        sample = sample[outputs.voxel_of_point[sample] < len(positions)]
        seen = positions[outputs.voxel_of_point[sample]] @ outputs.to_scan
        return (self.local_points[sample] - seen).sum(axis=0) / max(len(sample), 1)
