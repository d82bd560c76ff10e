"""Soft selection and scaling: which voxels vote for each class, and on how coarse a grid."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from octoseg.models.spec import ModelSpec
from octoseg.ops.cells import gather_points, voxelize
from octoseg.settings import Settings

MIN_CELLS_ACROSS = 12
ROWS_AT_ONCE = 2**17


@dataclass(frozen=True)
class ClassVotes:
    class_index: int
    level: int
    voxels: Tensor  # (selected,) int32, ascending
    votes: Tensor  # (cells, 3) float32: position plus offset
    vote_of_voxel: Tensor | None  # (selected,) int32, the inverse of the scaling, if there was any
    is_capped: bool = False  # its count asked for a higher level than its objects can bear

    def radius(self, spec: ModelSpec, settings: Settings) -> float:
        """Coarse cells and a class's own scatter each widen it; the wider serves both."""
        own = spec.classes[self.class_index].radius_scale
        return settings.radius * (max(self.level, own) if own >= 1 else self.level * own)


def pyramid_level(count: int, thresholds: tuple[int, ...]) -> int:
    return 1 + sum(count > threshold for threshold in thresholds)


def highest_level(mean_voxels: float, cell_in_voxels: float) -> int:
    """The level at which a typical object of a class still spans `MIN_CELLS_ACROSS` cells."""
    return max(int(mean_voxels**0.5 / cell_in_voxels / MIN_CELLS_ACROSS), 1)


def class_scores(logits: Tensor) -> Iterator[tuple[slice, Tensor]]:
    """In parts, the probabilities with the classes down the columns, which is quick."""
    step = max(len(logits), 1) if logits.is_cuda else ROWS_AT_ONCE
    for begin in range(0, max(len(logits), 1), step):
        rows = slice(begin, begin + step)
        yield rows, logits[rows].T.contiguous().float().softmax(dim=0)


def select(
    positions: Tensor, logits: Tensor, offsets: Tensor, spec: ModelSpec, settings: Settings
) -> list[ClassVotes]:
    """An entry a grouped class. A voxel votes in each likely one; in DyCo3D, in its best."""
    parts = [
        _above(scores, settings.score_threshold, first)
        for first, scores in _voting_scores(logits, spec)
    ]
    selected = [torch.cat(own) for own in zip(*parts, strict=True)]
    levels = [pyramid_level(len(voxels), settings.pyramid_thresholds) for voxels in selected]
    if settings.scaling == "naive":
        level = settings.naive_level or max([2, *levels])
        scores = torch.cat([own for _, own in _voting_scores(logits, spec)], dim=1)
        return _select_naively(positions, scores, positions + offsets, level, spec, settings)

    classes = []
    for class_index, voxels, asked in zip(spec.grouped_classes, selected, levels, strict=True):
        level, places, inverse = asked, gather_points(positions, voxels), None
        own_votes = gather_points(offsets, voxels).add_(places)
        if settings.scaling == "none":
            level = asked = 1
        else:
            if settings.cap_levels:
                mean_voxels = spec.classes[class_index].mean_voxels
                level = min(asked, highest_level(mean_voxels, settings.base_size / spec.voxel_size))
            size = level * settings.base_size
            if size > spec.voxel_size or not settings.late_devoxelization:
                grid = voxelize(places, size)
                own_votes, inverse = grid.means(own_votes), grid.cell_of_item
        classes.append(ClassVotes(class_index, level, voxels, own_votes, inverse, level < asked))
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


def _voting_scores(logits: Tensor, spec: ModelSpec) -> Iterator[tuple[int, Tensor]]:
    for rows, scores in class_scores(logits):
        if spec.method == "dyco3d":
            scores = (scores == scores.amax(dim=0)).float()
        yield rows.start, scores[spec.grouped_classes]


def _above(scores: Tensor, threshold: float, first: int) -> tuple[Tensor, ...]:
    """For each row, the voxels above the threshold. All at once, to wait for a GPU only twice."""
    rows, columns = (scores > threshold).nonzero().T
    counts = torch.bincount(rows, minlength=len(scores))
    return (columns + first).int().split(counts.tolist())
