"""How each point looks: its place, its colour, and whether it shows."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import colormaps
from numpy.typing import NDArray

from octoseg.labels.indices import Indices
from octoseg_app.model.clipping import Clip
from octoseg_app.model.cloud import Cloud
from octoseg_app.model.contents import ModelRun
from octoseg_app.model.labelling import Labelling
from octoseg_app.model.palette import Colors, rgb
from octoseg_app.model.spacing import FACTORS
from octoseg_app.model.survey import Ground

if TYPE_CHECKING:  # it imports torch
    from octoseg.pipeline.grouped_cells import GroupedCells

GREY_RAMP = np.linspace(50, 255, 256).astype(np.uint8)[:, None].repeat(3, axis=1)
HEIGHT_RAMP = colormaps["turbo"](np.linspace(0.08, 0.95, 256), bytes=True)[:, :3]
SCORE_RAMP = colormaps["RdYlBu"](np.linspace(0.05, 0.9, 256), bytes=True)[:, :3]
LEVEL_COLORS = rgb(["8a8d93", "3d8bff", "ffd43b", "ff4d4d", "c05cff"])  # not grouped, 1, 2, 3, more
DIFFERENCE_COLORS = rgb(["8a8d93", "ff3df0"])
PROGRESS_COLORS = rgb(["d9301f", "ffd21f", "4d9bff"])  # unlabelled, unreviewed, reviewed
DISC_SPACINGS = 2.3  # a disc this wide closes a surface of points that lie at random
SELECTED = np.array([255, 255, 255], dtype=np.uint8)
LIFT = np.uint8(64)  # so that a selected instance stands out even if it is dark
FADED = np.array([58, 62, 70], dtype=np.uint8)


class ColorMode(StrEnum):
    RGB = "RGB"
    INTENSITY = "Intensity"
    HEIGHT = "Height"
    CLASS = "Class"
    INSTANCE = "Instance"
    CONFIDENCE = "Confidence"
    CLASS_SCORE = "Class score"
    LEVEL = "Pyramid level"
    DIFFERENCE = "Difference"
    PROGRESS = "Left to do"
    ABOVE_GROUND = "Above ground"


@dataclass(frozen=True, kw_only=True)
class Look:
    """The user's choices that all panes share."""

    mode: ColorMode = ColorMode.HEIGHT
    is_mode_chosen: bool = False  # by the user, so that no result changes it
    shows_cells: bool = False  # those that were grouped, in place of their points
    hidden_classes: frozenset[str] = frozenset({"ceiling"})  # it would hide the whole room
    vote_shift: float = 0.0  # how far points have moved to their votes, up to 1
    hidden_ids: frozenset[int] = frozenset()
    isolated_ids: frozenset[int] = frozenset()  # if there are any, nothing else shows
    clip: Clip = Clip()  # noqa: RUF009
    point_size: float = 1.0  # times the size that closes the surfaces
    rgb_share: float = 0.0  # of the scan's own colour in the labels' colours
    ground: Ground | None = None  # once something has needed it


@dataclass(frozen=True, eq=False, kw_only=True)
class Appearance:
    cloud: Cloud
    look: Look
    labelling: Labelling | None = None
    selected: frozenset[int] = frozenset()  # instance ids
    differs: NDArray[np.bool_] | None = None  # from the other pane
    selected_points: NDArray[np.bool_] | None = None  # a mask, if there are any
    selection_revision: int = 0
    spacings: NDArray[np.uint8] | None = None  # see `local_spacings`

    def has_points_of(self, other: "Appearance") -> bool:
        """Whether the same points show, in the same places and sizes."""
        is_same = self.cloud is other.cloud and self.labelling is other.labelling
        return is_same and self.spacings is other.spacings and self._placing == other._placing

    def has_colors_of(self, other: "Appearance") -> bool:
        is_same_difference = self.differs is other.differs or self.mode != ColorMode.DIFFERENCE
        return is_same_difference and self._coloring == other._coloring

    @property
    def _placing(self) -> Look:
        return replace(self.look, mode=ColorMode.HEIGHT, is_mode_chosen=False, rgb_share=0)

    @property
    def _coloring(self) -> tuple[object, ...]:
        return self.mode, self.look.rgb_share, self.selected, self.selection_revision

    @property
    def cells(self) -> "GroupedCells | None":
        """If they are to be drawn."""
        run = self.labelling.run if isinstance(self.labelling, ModelRun) else None
        return run.cells if run and self.look.shows_cells and not self.look.vote_shift else None

    @property
    def disc(self) -> float:
        """The typical diameter, in metres, that a point is drawn with."""
        return DISC_SPACINGS * self.cloud.scan.spacing * self.look.point_size

    def discs(self, indices: Indices) -> NDArray[np.float32]:
        if self.spacings is None:
            return np.full(len(indices), self.disc, np.float32)
        return (FACTORS * np.float32(self.disc)).take(self.spacings.take(indices))

    def offers(self, mode: ColorMode) -> bool:
        run = self.labelling.run if self.labelling else None
        needs = {
            ColorMode.RGB: self.cloud.scan.colors,
            ColorMode.INTENSITY: self.cloud.scan.intensity,
            ColorMode.HEIGHT: True,
            ColorMode.ABOVE_GROUND: True,
            ColorMode.CLASS_SCORE: run,
            ColorMode.LEVEL: run if isinstance(self.labelling, ModelRun) else None,
            ColorMode.DIFFERENCE: self.differs,
        }
        return needs.get(mode, self.labelling) is not None

    @property
    def mode(self) -> ColorMode:
        return next(filter(self.offers, (self.look.mode, ColorMode.INSTANCE, ColorMode.HEIGHT)))

    def shown(self, indices: Indices) -> Indices:
        look = self.look
        if look.clip:
            indices = indices[look.clip.holds(self.cloud.points.take(indices, axis=0))]
        if self.labelling is None:
            return indices
        labels = self.labelling.labels
        is_shown = np.array([name not in look.hidden_classes for name in labels.classes])
        indices = indices if is_shown.all() else indices[is_shown[labels.semantic[indices]]]
        if look.isolated_ids:
            indices = indices[np.isin(labels.instance[indices], list(look.isolated_ids))]
        return (
            indices[~np.isin(labels.instance[indices], list(look.hidden_ids))]
            if look.hidden_ids
            else indices
        )

    def selectable(self, points: Indices, clicked: list[int]) -> Indices:
        """Of those that clicks found. What is reviewed stays out, unless it was clicked."""
        points = self.shown(points)
        if self.labelling is None:
            return points
        points = self.labelling.unlocked(points)
        reviewed = self.labelling.labels.reviewed
        if reviewed is None or reviewed[clicked].any():
            return points
        return points[reviewed[points] == 0]

    def points(self, indices: Indices) -> NDArray[np.float32]:
        points = self.cloud.points.take(indices, axis=0)
        if self.look.vote_shift and self.labelling and self.labelling.run:
            points += self.labelling.run.backbone_outputs.offsets_of(indices) * self.look.vote_shift
        return points

    def colors(self, indices: Indices) -> Colors:
        colors = self._plain_colors(indices)
        scan_colors = self.cloud.scan.colors
        if self.look.rgb_share and scan_colors is not None:
            share = np.float32(self.look.rgb_share)
            colors = (colors * (1 - share) + scan_colors.take(indices, axis=0) * share).astype(
                np.uint8
            )
        if self.labelling is not None and self.selected:
            is_other = ~np.isin(self.labelling.labels.instance[indices], list(self.selected))
            colors = np.where(is_other[:, None], colors // 3 + FADED, colors // 4 * 3 + LIFT)
        if self.selected_points is not None:
            colors[self.selected_points[indices]] = SELECTED
        return colors

    def _plain_colors(self, indices: Indices) -> Colors:
        scan = self.cloud.scan
        labelling = self.labelling
        mode = self.mode
        if mode == ColorMode.RGB and scan.colors is not None:
            return scan.colors.take(indices, axis=0)
        if mode == ColorMode.INTENSITY and scan.intensity is not None:
            return self._stretched(GREY_RAMP, scan.intensity, indices)
        if mode == ColorMode.ABOVE_GROUND and (ground := self.look.ground):
            heights = ground.terrain.heights(self.cloud.points.take(indices, axis=0))
            colors = _ramp(HEIGHT_RAMP, heights / ground.highest)
            return np.where(np.isnan(heights)[:, None], FADED, colors)
        if mode in (ColorMode.HEIGHT, ColorMode.ABOVE_GROUND) or labelling is None:
            return self._stretched(HEIGHT_RAMP, self.cloud.points[:, 2], indices)
        if mode == ColorMode.DIFFERENCE and self.differs is not None:
            return DIFFERENCE_COLORS.take(self.differs[indices], axis=0)
        labels = labelling.labels
        run = labelling.run
        if mode == ColorMode.CLASS_SCORE and run:
            return _ramp(SCORE_RAMP, run.backbone_outputs.scores_of(indices))
        by_class = labelling.class_colors
        semantic = labels.semantic[indices]
        if mode == ColorMode.CLASS:
            return by_class.take(semantic, axis=0)
        if mode == ColorMode.PROGRESS:
            is_reviewed = labels.reviewed is not None and labels.reviewed[indices] > 0
            return PROGRESS_COLORS.take((semantic > 0) * (1 + is_reviewed), axis=0)
        if mode == ColorMode.LEVEL and run:
            levels = np.zeros(len(labels.classes), dtype=int)
            levels[[row.semantic for row in run.result.scaling]] = [
                row.level for row in run.result.scaling
            ]
            return LEVEL_COLORS.take(levels, axis=0, mode="clip").take(semantic, axis=0)

        # What is in no instance turns grey, with just a trace of its class.
        muted = (by_class * 0.15 + by_class.mean(axis=1, keepdims=True) * 0.45 + 55).astype(
            np.uint8
        )
        by_id = labelling.instance_colors
        if mode == ColorMode.CONFIDENCE:
            by_id[[row.id for row in labels.instances]] = _ramp(
                SCORE_RAMP, np.array([row.confidence for row in labels.instances])
            )
        instance = labels.instance[indices]
        return np.concatenate([muted, by_id]).take(
            np.where(instance > 0, instance + len(muted), semantic), axis=0
        )

    def _stretched(self, ramp: Colors, values: NDArray[Any], indices: Indices) -> Colors:
        sample = np.nan_to_num(values[self.cloud.sample_indices[:30_000]].astype(float))
        low, high = np.quantile(sample, [0.01, 0.99]) if len(sample) else (0, 1)
        return _ramp(
            ramp,
            (values[indices].astype(np.float32) - np.float32(low)) / np.float32(high - low or 1),
        )


def _ramp(ramp: Colors, shares: NDArray[Any]) -> Colors:
    return ramp.take((np.nan_to_num(shares).clip(0, 1) * 255).astype(np.uint8), axis=0)
