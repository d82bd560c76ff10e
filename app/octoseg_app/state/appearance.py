"""How each point looks: its colour, and whether it shows."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from matplotlib import colormaps
from numpy.typing import NDArray

from octoseg.scan.labels import Labels
from octoseg_app.state.cloud import Cloud
from octoseg_app.state.palette import Colors, class_colors, instance_colors

Indices = NDArray[np.int32]
GREY_RAMP = np.linspace(50, 255, 256).astype(np.uint8)[:, None].repeat(3, axis=1)
HEIGHT_RAMP = colormaps["turbo"](np.linspace(0.08, 0.95, 256), bytes=True)[:, :3]
FADED = np.array([58, 62, 70], dtype=np.uint8)


class ColorMode(StrEnum):
    RGB = "RGB"
    INTENSITY = "Intensity"
    HEIGHT = "Height"
    CLASS = "Class"
    INSTANCE = "Instance"


@dataclass(frozen=True, eq=False)
class Labelling:
    """Labels, with what is slow to work out from them."""

    labels: Labels
    instance_colors: Colors
    class_sizes: NDArray[np.intp]

    @classmethod
    def of(cls, cloud: Cloud, labels: Labels) -> "Labelling":
        sizes = np.bincount(labels.semantic, minlength=len(labels.classes))
        return cls(labels, instance_colors(cloud, labels), sizes)


@dataclass(frozen=True, eq=False)
class Appearance:
    cloud: Cloud
    mode: ColorMode
    labelling: Labelling | None = None
    hidden_classes: frozenset[int] = frozenset()
    selected: frozenset[int] = frozenset()  # instance ids

    def offers(self, mode: ColorMode) -> bool:
        needs = {
            ColorMode.RGB: self.cloud.scan.colors,
            ColorMode.INTENSITY: self.cloud.scan.intensity,
            ColorMode.HEIGHT: True,
        }
        return needs.get(mode, self.labelling) is not None

    def shown(self, indices: Indices) -> Indices:
        if self.labelling is None or not self.hidden_classes:
            return indices
        labels = self.labelling.labels
        is_shown = ~np.isin(np.arange(len(labels.classes)), list(self.hidden_classes))
        return indices[is_shown[labels.semantic[indices]]]

    def colors(self, indices: Indices) -> Colors:
        colors = self._plain_colors(indices)
        if self.labelling is not None and self.selected:
            is_other = ~np.isin(self.labelling.labels.instance[indices], list(self.selected))
            colors = np.where(is_other[:, None], colors // 4 + FADED, colors)
        return colors

    def _plain_colors(self, indices: Indices) -> Colors:
        scan, labelling = self.cloud.scan, self.labelling
        if self.mode == ColorMode.RGB and scan.colors is not None:
            return scan.colors.take(indices, axis=0)
        if self.mode == ColorMode.INTENSITY and scan.intensity is not None:
            return self._ramp(GREY_RAMP, scan.intensity, indices)
        if self.mode == ColorMode.HEIGHT or labelling is None:
            return self._ramp(HEIGHT_RAMP, self.cloud.points[:, 2], indices)
        by_class, semantic = (
            class_colors(labelling.labels.classes),
            labelling.labels.semantic[indices],
        )
        if self.mode == ColorMode.CLASS:
            return by_class.take(semantic, axis=0)
        # What is in no instance turns grey, with just a trace of its class.
        muted = (by_class * 0.15 + by_class.mean(axis=1, keepdims=True) * 0.45 + 45).astype(
            np.uint8
        )
        instance = labelling.labels.instance[indices]
        table = np.concatenate([muted, labelling.instance_colors])
        return table.take(np.where(instance > 0, instance + len(muted), semantic), axis=0)

    def _ramp(self, ramp: Colors, values: NDArray[Any], indices: Indices) -> Colors:
        sample = np.nan_to_num(values[self.cloud.sample].astype(float))
        low, high = np.quantile(sample, [0.01, 0.99]) if len(sample) else (0, 1)
        steps = (values[indices].astype(np.float32) - np.float32(low)) * np.float32(
            255 / (high - low or 1)
        )
        return ramp.take(np.nan_to_num(steps).clip(0, 255).astype(np.uint8), axis=0)
