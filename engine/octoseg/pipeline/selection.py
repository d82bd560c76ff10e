"""Soft selection and scaling: which voxels vote for each class, and on how coarse a grid."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from octoseg.models.base import Model
from octoseg.models.class_scores import class_scores
from octoseg.models.outputs import Predictions
from octoseg.models.spec import ClassSpec, ModelSpec
from octoseg.ops.cells import gather_points, voxelize
from octoseg.ops.constants import constant
from octoseg.pipeline.elements import Elements
from octoseg.pipeline.result import ClassScaling
from octoseg.pipeline.voxels import Framed
from octoseg.settings import Settings

MIN_CELLS_ACROSS = 12


@dataclass(frozen=True)
class ClassVotes:
    class_index: int
    level: int
    voxels: Tensor  # (selected,) int32, ascending
    votes: Tensor  # (cells, 3) float32: position plus offset
    spreads: Tensor | None  # (cells,): the lengths of the offsets in plan, for an upright class
    vote_of_voxel: Tensor | None  # (selected,) int32, the inverse of the scaling, if there was any
    is_capped: bool = False  # its count asked for a higher level than its objects can bear

    def radius(self, spec: ModelSpec, settings: Settings) -> float:
        """Coarse cells and a class's own scatter each widen it; the wider serves both."""
        scale = spec.classes[self.class_index].radius_scale
        return settings.radius * (max(self.level, scale) if scale >= 1 else self.level * scale)

    def summary(self, spec: ModelSpec, settings: Settings) -> ClassScaling:
        return ClassScaling(
            semantic=self.class_index + 1,
            voxels=len(self.voxels),
            level=self.level,
            is_capped=self.is_capped,
            cells=len(self.votes),
            radius=self.radius(spec, settings),
        )


def pyramid_level(count: int, thresholds: tuple[int, ...]) -> int:
    return 1 + sum(count > threshold for threshold in thresholds)


def highest_level(mean_voxels: float, cell_in_voxels: float) -> int:
    """The level at which a typical object of a class still spans `MIN_CELLS_ACROSS` cells."""
    return max(int(mean_voxels**0.5 / cell_in_voxels / MIN_CELLS_ACROSS), 1)


def select_elements(
    model: Model, by_voxel: Elements, framed: Framed, settings: Settings
) -> tuple[Elements, list[ClassVotes]]:
    """What is to be grouped, and its votes."""
    elements = by_voxel
    if not settings.late_devoxelization:
        elements = by_voxel.as_points(framed.points.to(model.device))
    return elements, select(model, elements.voxels.positions, elements.predictions, settings)


def select(
    model: Model, positions: Tensor, predictions: Predictions, settings: Settings
) -> list[ClassVotes]:
    """An entry a grouped class. A voxel may vote in several."""
    spec = model.spec
    offsets = predictions.offsets
    parts = [
        _above(scores, settings.score_threshold, first)
        for first, scores in _voting_scores(model, predictions.logits)
    ]
    selected = [torch.cat(of_class) for of_class in zip(*parts, strict=True)]
    levels = [pyramid_level(len(voxels), settings.pyramid_thresholds) for voxels in selected]
    if settings.scaling == "naive":
        level = settings.naive_level or max([2, *levels])
        scores = torch.cat([part for _, part in _voting_scores(model, predictions.logits)], dim=1)
        return _select_naively(positions, scores, positions + offsets, level, spec, settings)
    if settings.scaling == "none":
        levels = [1] * len(levels)

    classes = []
    for class_index, voxels, asked in zip(spec.grouped_classes, selected, levels, strict=True):
        places = gather_points(positions, voxels)
        votes = gather_points(offsets, voxels).add_(places)
        level = asked
        if settings.cap_levels:
            mean_voxels = spec.classes[class_index].mean_voxels
            level = min(asked, highest_level(mean_voxels, settings.base_size / spec.voxel_size))
        size = level * settings.base_size
        is_coarser = size > spec.voxel_size or not settings.late_devoxelization
        inverse = None
        if settings.scaling == "pyramid" and is_coarser:
            grid = voxelize(places, size)
            votes = grid.means(votes)
            places = grid.means(places)
            inverse = grid.cell_of_item
        classes.append(
            ClassVotes(
                class_index=class_index,
                level=level,
                voxels=voxels,
                votes=votes,
                spreads=_spreads(votes, places, spec.classes[class_index]),
                vote_of_voxel=inverse,
                is_capped=level < asked,
            )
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
    cell_places = grid.means(positions)
    is_selected = settings.score_threshold < grid.means(scores.T).T
    classes = []
    for class_index, chosen in zip(spec.grouped_classes, is_selected, strict=True):
        voxels = chosen[grid.cell_of_item].nonzero()[:, 0].int()
        vote_of_cell = chosen.cumsum(0, dtype=torch.int32) - 1
        vote_of_voxel = vote_of_cell[grid.cell_of_item[voxels]]
        classes.append(
            ClassVotes(
                class_index=class_index,
                level=level,
                voxels=voxels,
                votes=cell_votes[chosen],
                spreads=_spreads(
                    cell_votes[chosen], cell_places[chosen], spec.classes[class_index]
                ),
                vote_of_voxel=vote_of_voxel,
            )
        )
    return classes


def _spreads(votes: Tensor, places: Tensor, entry: ClassSpec) -> Tensor | None:
    return torch.hypot(*(votes - places).T[:2]) if entry.is_upright else None


def _voting_scores(model: Model, logits: Tensor) -> Iterator[tuple[int, Tensor]]:
    grouped = constant(model.spec.grouped_classes, like=logits.new_empty(0, dtype=torch.int64))
    for rows, scores in class_scores(logits):
        yield rows.start, model.voting_scores(scores).index_select(0, grouped)


def _above(scores: Tensor, threshold: float, first: int) -> tuple[Tensor, ...]:
    """For each row, the voxels above the threshold. All at once, to wait for a GPU only twice."""
    is_above = scores > threshold
    columns = is_above.nonzero()[:, 1]
    counts = is_above.sum(dim=1)
    return (columns + first).int().split(counts.tolist())
