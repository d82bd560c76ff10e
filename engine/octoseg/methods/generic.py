"""The model without weights: takes out the ground and large planes, and lets the rest vote."""

import numpy as np
import torch
from torch import Tensor

from octoseg.methods import geometry
from octoseg.models.base import Model
from octoseg.models.outputs import Predictions
from octoseg.models.spec import ClassSpec, ModelSpec
from octoseg.progress import Tick, no_tick
from octoseg.registry import GENERIC
from octoseg.scan.scan import Scan

CLASSES = (
    ClassSpec("ground", is_object=False),
    ClassSpec("plane", is_object=False),
    ClassSpec("object"),
)
GROUND, PLANE, OBJECT = range(3)
SURE = 20.0  # a logit


class Generic(Model):
    def __init__(self, scan: Scan) -> None:
        size = _voxel_size(scan)
        settings = {
            "radius": 2 * size,
            "base_size": size,
            "scaling": "none",
            "min_size": 50,
            "min_share": 0,
        }
        super().__init__(
            ModelSpec(
                name=GENERIC,
                classes=CLASSES,
                voxel_size=size,
                features=("position",),
                method=GENERIC,
                settings=settings,
            )
        )
        self.register_buffer("sure", torch.eye(len(CLASSES)) * SURE)

    def predict(
        self, keys: Tensor, features: Tensor, backend: str = "native", tick: Tick = no_tick
    ) -> Predictions:
        size = self.spec.voxel_size
        points = features.cpu().numpy()
        classes = np.full(len(points), OBJECT)
        votes = points.copy()
        if len(points):
            heights = geometry.heights_above_ground(points, size)
            classes[heights < 1.5 * size] = GROUND
            tick(0.2)
            rest = np.flatnonzero(classes == OBJECT)
            classes[rest[geometry.on_large_planes(points[rest], size)]] = PLANE
            tick(0.6)
            rest = np.flatnonzero(classes == OBJECT)
            votes[rest] = points[rest[geometry.supports(points[rest], heights[rest], size)]]
        logits = self.get_buffer("sure")[torch.from_numpy(classes).to(keys.device)]
        return Predictions(
            features.new_zeros(len(keys), self.spec.channels),
            logits,
            features.new_tensor(votes - points),
        )


def _voxel_size(scan: Scan) -> float:
    """A 200th of the scan, at most 10 cm, unless the points are too far apart for that."""
    size = max(min(float(np.ptp(scan.core_box, axis=0).max()) / 200, 0.1), 1.5 * scan.spacing)
    # In half octaves, so that the sample behind these figures does not show in the labels.
    return float(2 ** (np.round(2 * np.log2(np.clip(size, 0.002, 30))) / 2))
