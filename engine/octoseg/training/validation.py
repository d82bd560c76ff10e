"""Scores of a model on labelled examples, through the same `Segmenter` that users run."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from octoseg.labels.instances import Instances
from octoseg.metrics.classes import class_ious, confusion
from octoseg.metrics.overlaps import Overlaps
from octoseg.metrics.precision import average_precision
from octoseg.models.base import Network
from octoseg.models.targets import UNKNOWN_INSTANCE
from octoseg.pipeline.result import Result
from octoseg.pipeline.segmenter import Segmenter
from octoseg.scan.colors import CHANNELS
from octoseg.scan.scan import Scan
from octoseg.scenes.world import Scene
from octoseg.training.examples import Example


def scan_of(scene: Scene) -> Scan:
    colors = {} if scene.colors is None else dict(zip(CHANNELS, scene.colors.T, strict=True))
    return Scan.of_points(scene.points, **colors)


def run_on(network: Network, scene: Scene, backend: str = "auto", **changes: Any) -> Result:
    segmenter = Segmenter(scan_of(scene), network, device=network.device.type, backend=backend)
    return segmenter.run(rotations=1, **changes)  # a consensus would cost several runs


def validate(
    network: Network, examples: Sequence[Example], backend: str = "auto", min_size: int = 50
) -> dict[str, float]:
    """Mean class IoU, and AP50 pooled over objects of at least `min_size` points."""
    if not examples:
        return {}
    count = len(network.spec.class_names)
    counts = np.zeros((count, count), dtype=np.int64)
    overlaps = []
    for example in examples:
        scene = example.scene
        result = run_on(network, scene, backend)
        allowed = np.pad(example.allowed, [(0, 0), (1, 0)])
        is_right = allowed[scene.semantic, result.semantic]
        truth = np.where(is_right, result.semantic, allowed.argmax(axis=1)[scene.semantic])
        counts += confusion(result.semantic[truth > 0], truth[truth > 0], count)
        predicted = Instances.of_labels(result.instance, result.semantic, result.confidence)
        true = Instances.of_labels(scene.instance, truth)
        overlaps.append(Overlaps.between(predicted, true, scene.instance == UNKNOWN_INSTANCE))
    return {
        "mIoU": float(np.nanmean(class_ious(counts))),
        "AP50": average_precision(overlaps, range(count), 0.5, min_size=min_size),
    }
