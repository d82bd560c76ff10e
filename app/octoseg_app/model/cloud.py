"""A scan made ready for drawing."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.models.choice import choose_model
from octoseg.scan.scan import Scan

SAMPLE_SIZE = 100_000
PREVIEW_POINTS = 120_000
BLOCK_POINTS = 4000
MOST_BLOCKS_A_SIDE = 255  # so that a block's number sorts as 16 bits
POINTS_AT_ONCE = 2**18
MAX_REACH = 1e7  # metres; points further out, or not finite, are not drawn


class Blocks(NamedTuple):
    """The points by upright columns, each with a ball around it, so that most can be skipped."""

    members: list[NDArray[np.int32]]
    sizes: NDArray[np.intp]
    centres: NDArray[np.float32]
    radii: NDArray[np.float32]

    def members_of(self, chosen: NDArray[np.integer]) -> NDArray[np.int32]:
        return np.concatenate([np.empty(0, np.int32), *(self.members[block] for block in chosen)])


@dataclass(frozen=True, eq=False)
class Cloud:
    scan: Scan
    order: NDArray[np.int32]  # the points that can be drawn, shuffled: any prefix is a fair sample

    @classmethod
    def of(cls, scan: Scan) -> "Cloud":
        """With all that is slow worked out here, off the GUI thread."""
        cloud = cls._drawable(scan)
        _ = scan.intensity, cloud.suited_model
        return cloud

    @classmethod
    def load_preview(cls, scan: Scan) -> "Cloud":
        """A few of the points, to show while the rest are on their way."""
        chosen = np.random.default_rng(0).integers(len(scan), size=PREVIEW_POINTS)
        return cls._drawable(scan.taken(np.sort(chosen)))

    @classmethod
    def _drawable(cls, scan: Scan) -> "Cloud":
        points = scan.local_points
        order = np.arange(len(scan), dtype=np.int32)
        if not -MAX_REACH < points.min() <= points.max() < MAX_REACH:
            order = order[(np.abs(points) < MAX_REACH).all(axis=1)]
        np.random.default_rng(0).shuffle(order)
        _ = scan.colors, scan.spacing
        return cls(scan, order)

    @property
    def points(self) -> NDArray[np.float32]:
        return self.scan.local_points

    @cached_property
    def suited_model(self) -> tuple[str, str]:
        """A shipped model, and why."""
        return choose_model(self.scan)

    @property
    def has_true_instances(self) -> bool:
        """Otherwise a score is against the blocks of buildings that ASPRS classes give."""
        return self.scan.find("instance") is not None

    @property
    def sample_indices(self) -> NDArray[np.int32]:
        """A fixed sample, large enough to meet nearly every instance."""
        return self.order[: max(SAMPLE_SIZE, len(self.order) // 40)]

    @property
    def has_blocks(self) -> bool:
        return "blocks" in vars(self)

    @cached_property
    def blocks(self) -> Blocks:
        points = self.points
        (low, high) = self.scan.core_box[:, :2].astype(np.float32)
        side = min(int((len(points) / BLOCK_POINTS) ** 0.5) + 1, MOST_BLOCKS_A_SIDE)
        scales = side / np.maximum(high - low, 1e-6)
        undrawn = side * side
        block = np.empty(len(points), np.uint16)
        sizes = np.zeros(undrawn + 1, np.intp)
        corners = np.full((2, 3, undrawn + 1), np.inf, np.float32)
        corners[1] *= -1
        for begin in range(0, len(points), POINTS_AT_ONCE):
            axes = np.ascontiguousarray(points[begin : begin + POINTS_AT_ONCE].T)
            with np.errstate(all="ignore"):
                x, y = (((axes[i] - low[i]) * scales[i]).clip(0, side - 1) for i in (0, 1))
                numbers = x.astype(np.intp) * side + y.astype(np.intp)
                numbers[~(np.abs(axes) < MAX_REACH).all(axis=0)] = undrawn
                for lowest, highest, along in zip(*corners, axes, strict=True):
                    np.minimum.at(lowest, numbers, along)
                    np.maximum.at(highest, numbers, along)
            block[begin : begin + POINTS_AT_ONCE] = numbers
            sizes += np.bincount(numbers, minlength=len(sizes))
        used = np.flatnonzero(sizes[:-1])
        members = np.split(block.argsort(kind="stable").astype(np.int32), sizes[used].cumsum())
        low, high = corners[:, :, used].transpose(0, 2, 1)
        radii = np.linalg.norm(high - low, axis=1) / 2
        return Blocks(members[:-1], sizes[used], (low + high) / 2, radii)
