"""How much each voxel is like those of some examples, by a classifier fitted on the spot."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from octoseg.models.base import Model, Network
from octoseg.models.features import Voxelized, input_features
from octoseg.models.files import load_model
from octoseg.ops.cells import Cells, voxelize
from octoseg.ops.neighbours import neighbour_map
from octoseg.pipeline.picking.hints import runs_locally
from octoseg.pipeline.tiling import run_backbone
from octoseg.pipeline.voxels import Voxels
from octoseg.progress import Tick, no_tick
from octoseg.registry import DEFAULT_DOMAIN

FEWEST_VOXELS_ACROSS = 10  # an object's diagonal
MOST_VOXELS_ACROSS = 100
BACKBONE_BYTES = 2**30
RANDOM_FEATURES = 192
MOST_POSITIVES = 3000
MOST_NEGATIVES = 10_000
RIDGE = 0.4  # any weaker, and it learns the examples instead of their kind
ROWS_AT_ONCE = 2**15


def diagonal(points: NDArray[np.floating]) -> float:
    """Of an object's box, whichever way it is turned in plan."""
    return float(np.linalg.norm(box_sides(points)))


def box_sides(points: NDArray[np.floating]) -> NDArray[np.float64]:
    """Length, width and height, which a few stray points do not change."""
    centred = points[:: len(points) // 2000 + 1].astype(float)
    centred -= centred.mean(axis=0)
    plan = centred[:, :2]
    centred[:, :2] = plan @ np.linalg.eigh(plan.T @ plan)[1][:, ::-1]
    return np.ptp(np.quantile(centred, [0.01, 0.99], axis=0), axis=0)


def fitting_voxel_size(usual: float, *, object_diagonal: float, spacing: float) -> float:
    """The usual one, unless objects would be a blur or a landscape. Never finer than the points."""
    finest = min(0.9 * spacing, usual)
    largest = max(object_diagonal / FEWEST_VOXELS_ACROSS, finest)
    return min(max(usual, object_diagonal / MOST_VOXELS_ACROSS), largest)


def shape_backbone(model: Model) -> Network:
    """The model if it has weights and reads only shape, or else a shipped one."""
    if isinstance(model, Network) and runs_locally(model.spec):
        return model
    return load_model(DEFAULT_DOMAIN)


@dataclass(frozen=True)
class Described:
    """Points as voxels, each with numbers that describe it and its surroundings."""

    voxelized: Voxelized
    shape: Tensor  # (voxels, width)

    @classmethod
    @torch.no_grad()
    def of(
        cls, points: Tensor, backbone: Network, size: float, backend: str, tick: Tick = no_tick
    ) -> "Described":
        """The backbone sees voxels of `size`, and so a small thing as it would a larger."""
        cells = voxelize(points, size)
        voxelized = Voxelized(points, None, cells, positions=cells.means(points), size=size)
        columns = (
            cells.keys,
            voxelized.positions,
            input_features(voxelized, backbone.spec.features),
            cells.cell_of_item,
        )
        voxels = Voxels(*(column.to(backbone.device) for column in columns))
        predictions = run_backbone(backbone, voxels, BACKBONE_BYTES, backend, tick).predictions
        features = predictions.features.float().cpu()
        offsets = predictions.offsets.float().cpu() / backbone.spec.voxel_size
        shape = [
            features,
            smoothed(features, cells.keys, levels_up=1),
            input_features(voxelized, ("near_heights",)).float() * 2,
            offsets[:, :2].norm(dim=1, keepdim=True).log1p(),
            offsets[:, 2:].asinh(),
        ]
        return cls(voxelized, _balanced(torch.cat(shape, dim=1)))

    def with_colors(self, colors: Tensor | None, feature: str = "tones") -> Tensor:
        """The shape, and then each voxel's colour and that around it, which weigh as much."""
        if colors is None:
            return self.shape
        tones = input_features(replace(self.voxelized, colors=colors), (feature,)).float()
        around = smoothed(tones, self.voxelized.cells.keys, levels_up=1)
        return torch.cat([self.shape, _balanced(torch.cat([tones, around], dim=1))], dim=1)


def smoothed(values: Tensor, keys: Tensor, levels_up: int) -> Tensor:
    """Means of (voxels, width) values over 3x3x3 cells that are `levels_up` levels coarser."""
    cells = Cells.of_sorted_keys(keys, levels_up)
    sums = torch.cat([cells.means(values), values.new_ones(len(cells), 1)], dim=1)
    sums = torch.cat([sums * cells.sizes[:, None], sums.new_zeros(1, sums.shape[1])])
    total = torch.zeros_like(sums[:-1])
    for tap in neighbour_map(cells.keys):
        total += sums.index_select(0, tap % len(sums))  # -1 reads the row of zeros
    return (total[:, :-1] / total[:, -1:]).index_select(0, cells.cell_of_item)


def likeness(descriptions: Tensor, is_example: Tensor, is_other: Tensor) -> Tensor:
    """(voxels,): about 1 for what is like the examples, and 0 for what is like the others.

    Ridge regression on random features. Both sides weigh the same, so the examples' own kind may
    be among the others, as long as it is rare there.
    """
    if not is_other.any():
        return is_example.float()
    generator = torch.Generator().manual_seed(0)
    width = descriptions.shape[1]
    mixing = torch.randn(width, RANDOM_FEATURES, generator=generator)

    def sample(is_chosen: Tensor, most: int) -> Tensor:
        rows = is_chosen.nonzero()[:, 0]
        return descriptions[rows[:: len(rows) // most + 1]]

    positives = sample(is_example, MOST_POSITIVES)
    # The features bend where the examples are.
    centres = positives[torch.randint(len(positives), (RANDOM_FEATURES,), generator=generator)]
    shifts = -(centres * mixing.T).sum(dim=1)

    def lifted(rows: Tensor) -> Tensor:
        return torch.cat([torch.addmm(shifts, rows, mixing).tanh_().abs_(), rows], dim=1)

    sides = [lifted(positives), lifted(sample(is_other, MOST_NEGATIVES))]
    middle = (sides[0].mean(dim=0) + sides[1].mean(dim=0)) / 2
    gram = RIDGE * torch.eye(len(middle))
    for side in sides:
        gram += (side - middle).T @ (side - middle) / (2 * len(side))
    weights = torch.linalg.solve(gram, (sides[0].mean(dim=0) - middle) / 2)
    scores = torch.cat([lifted(rows) @ weights for rows in descriptions.split(ROWS_AT_ONCE)])
    return scores + (0.5 - middle @ weights)


def _balanced(columns: Tensor) -> Tensor:
    """Centred, and scaled as a whole so that a typical row has length 1."""
    centred = columns - columns.mean(dim=0)
    return centred / (centred.square().mean() * centred.shape[1] + 1e-9).sqrt()
