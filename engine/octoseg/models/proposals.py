"""The groups that come out of the grouping stage."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import torch
from torch import Tensor

from octoseg.models.masks import sum_by
from octoseg.ops.cells import Cells, fit_boxes, gather_points
from octoseg.ops.morton import encode
from octoseg.progress import Tick, part_of

MEMBERS_AT_ONCE = 2**19
PROPOSAL_LEVELS = 5  # a proposal's cells take the low 5 levels of a key; its number takes the rest


@dataclass(frozen=True)
class Proposals:
    """Sets of voxels, which may overlap, ordered by class and then by first voxel."""

    voxels: Tensor  # (members,) int32, proposal by proposal
    starts: Tensor  # (proposals + 1,) int32, into `voxels`
    classes: Tensor  # (proposals,) int64: the class that each was grouped in

    def __len__(self) -> int:
        return len(self.classes)

    @cached_property
    def proposal_of_member(self) -> Tensor:
        return torch.repeat_interleave(self.starts.diff().long(), output_size=len(self.voxels))

    @cached_property
    def fingerprints(self) -> Tensor:
        """A 64-bit hash of each proposal's voxels: the sum of their SplitMix64 values."""
        mixed = (self.voxels.long() + 1) * -0x61C8864680B583EB
        for shift, factor in ((30, -0x40A7B892E31B1A47), (27, -0x6B2FB644ECCEEE15)):
            mixed = (mixed ^ mixed >> shift) * factor
        return sum_by(self.proposal_of_member, mixed ^ mixed >> 31, len(self))

    def only(self, is_kept: Tensor) -> "Proposals":
        sizes = torch.cat([self.starts[:1], self.starts.diff()[is_kept]])
        return Proposals(
            self.voxels[is_kept[self.proposal_of_member]],
            sizes.cumsum(0, dtype=torch.int32),
            self.classes[is_kept],
        )

    def batches(self, tick: Tick) -> Iterator[tuple["Proposals", Tick]]:
        """Whole proposals, a bounded number of voxels at a time, each batch with its own tick."""
        total = len(self.voxels)
        marks = torch.arange(MEMBERS_AT_ONCE, total + MEMBERS_AT_ONCE, MEMBERS_AT_ONCE)[:-1]
        cuts = torch.searchsorted(self.starts, marks.to(self.starts)).tolist() if len(marks) else []
        if not cuts:
            yield self, tick
            return
        for first, last in pairwise(sorted({0, *cuts, len(self)})):
            begin, end = self.starts[[first, last]].tolist()
            starts = self.starts[first : last + 1] - begin
            batch = Proposals(self.voxels[begin:end], starts, self.classes[first:last])
            yield batch, part_of(tick, begin / total, end / total)

    def cell_features(
        self, positions: Tensor, features: Tensor, side: int, voxel_size: float, jitter: bool
    ) -> tuple[Cells, Tensor]:
        """Each proposal on a small grid of its own, and the mean features of its cells."""
        grid = self.grid(positions, side, voxel_size, jitter)
        return grid, grid.means(features.index_select(0, self.voxels).float())

    def grid(self, positions: Tensor, side: int, voxel_size: float, jitter: bool) -> Cells:
        """The members' cells, with each proposal shrunk into its own cube of `side` cells."""
        points = gather_points(positions, self.voxels)
        owner = self.proposal_of_member
        low, high = fit_boxes(points, self.starts).split(3, dim=1)
        longest = (high - low).amax(dim=1, keepdim=True)
        # The paper's margin of 0.01 would swallow the whole scale of a proposal kilometres long.
        scale = torch.maximum(side / longest - 0.01, (side - 1) / longest).clamp(max=1 / voxel_size)
        cells = (points - low.index_select(0, owner)) * scale.index_select(0, owner)
        if jitter:
            room = (side - scale * (high - low) - 0.001).clamp(min=0)
            cells += (room * torch.rand(3).to(room.device)).index_select(0, owner)
        return Cells.of_keys(encode(cells) | owner << 3 * PROPOSAL_LEVELS)


def rows_of(sizes: Tensor, chosen: Tensor) -> tuple[Tensor, Tensor]:
    """In a table of consecutive groups with these sizes: the rows of the `chosen` groups, in turn,
    and for each row its place in `chosen`.
    """
    chosen_sizes = sizes[chosen].long()
    place = torch.repeat_interleave(chosen_sizes)
    shifts = sizes.cumsum(0)[chosen] - chosen_sizes.cumsum(0)
    return torch.arange(len(place), device=place.device) + shifts.index_select(0, place), place
