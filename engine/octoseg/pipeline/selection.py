"""Soft selection and scaling: which voxels vote for each class, and on how coarse a grid."""

from dataclasses import dataclass

import torch
from torch import Tensor

from octoseg.models.spec import ModelSpec
from octoseg.ops.cells import gather_points, voxelize
from octoseg.pipeline.settings import Settings


@dataclass(frozen=True)
class ClassVotes:
    class_index: int
    level: int
    voxels: Tensor  # (selected,) int32, ascending
    votes: Tensor  # (cells, 3) float32: position plus offset
    vote_of_voxel: Tensor | None  # (selected,) int32, the inverse of the scaling, if there was any


def pyramid_level(count: int, thresholds: tuple[int, ...]) -> int:
    return 1 + sum(count > threshold for threshold in thresholds)


def select(
    positions: Tensor, logits: Tensor, offsets: Tensor, spec: ModelSpec, settings: Settings
) -> list[ClassVotes]:
    """An entry a grouped class. A voxel votes in each likely one; in DyCo3D, in its best."""
    scores = logits.T.contiguous().softmax(dim=0)  # classes down the columns, which is quicker
    if spec.method == "dyco3d":
        scores = (scores == scores.amax(dim=0)).float()
    scores = scores[spec.grouped_classes]
    votes = positions + offsets
    selected = _above(scores, settings.score_threshold)
    levels = [pyramid_level(len(voxels), settings.pyramid_thresholds) for voxels in selected]
    if settings.scaling == "naive":
        level = settings.naive_level or max([2, *levels])
        return _select_naively(positions, scores, votes, level, spec, settings)

    classes = []
    for class_index, voxels, level in zip(spec.grouped_classes, selected, levels, strict=True):
        own_votes, size = gather_points(votes, voxels), level * settings.base_size
        if settings.scaling == "none":
            classes.append(ClassVotes(class_index, 1, voxels, own_votes, None))
        elif size <= spec.voxel_size:
            classes.append(ClassVotes(class_index, level, voxels, own_votes, None))
        else:
            grid = voxelize(gather_points(positions, voxels), size)
            classes.append(
                ClassVotes(class_index, level, voxels, grid.means(own_votes), grid.cell_of_item)
            )
    return classes


def _select_naively(
    positions: Tensor,
    scores: Tensor,
    votes: Tensor,
    level: int,
    spec: ModelSpec,
    settings: Settings,
) -> list[ClassVotes]:
    """Average the whole scene on one grid first, which mixes objects with what they touch."""
    grid = voxelize(positions, level * settings.base_size)
    cell_votes = grid.means(votes)
    is_selected = settings.score_threshold < grid.means(scores.T).T
    classes = []
    for class_index, chosen in zip(spec.grouped_classes, is_selected, strict=True):
        voxels = chosen[grid.cell_of_item].nonzero()[:, 0].int()
        vote_of_cell = chosen.cumsum(0, dtype=torch.int32) - 1
        vote_of_voxel = vote_of_cell[grid.cell_of_item[voxels]]
        classes.append(ClassVotes(class_index, level, voxels, cell_votes[chosen], vote_of_voxel))
    return classes


def _above(scores: Tensor, threshold: float) -> tuple[Tensor, ...]:
    """For each row, the columns above the threshold. All at once, to wait for a GPU only twice."""
    rows, columns = (scores > threshold).nonzero().T
    counts = torch.bincount(rows, minlength=len(scores))
    return columns.int().split(counts.tolist())
