"""Laying a specialist's instances over those of the model that it belongs to."""

from dataclasses import replace

import numpy as np

from octoseg.labels.instances import Instances
from octoseg.labels.labels import count_values
from octoseg.models.spec import ModelSpec
from octoseg.pipeline.result import Result

SHARED_SETTINGS = ("min_confidence", "memory_budget")  # the rest are in the model's own voxels
LOST_SHARE = 0.4  # an instance that loses more of its points was the same object


def specialist_classes(spec: ModelSpec) -> tuple[str, ...]:
    """Those that a specialist adds to the results. Its first class is all else."""
    return spec.class_names[2:]


def overlaid(result: Result, found: Result, spec: ModelSpec) -> Result:
    """Reuses the arrays of `result`. `spec` is the specialist's."""
    points = np.flatnonzero(found.instance)
    sizes = count_values(result.instance)
    is_kept = np.bincount(result.instance[points], minlength=len(sizes)) <= LOST_SHARE * sizes
    ranked = [(-entry.confidence, entry.id) for entry in result.instances if is_kept[entry.id]]
    ranked += [(-entry.confidence, entry.id + len(sizes)) for entry in found.instances]
    renumbered = np.zeros(len(sizes) + found.instance.max(initial=0) + 1, np.int32)
    renumbered[[number for _, number in sorted(ranked)]] = np.arange(1, len(ranked) + 1)
    result.instance[points] = found.instance[points] + len(sizes)
    result.semantic[points] = found.semantic[points] + len(result.classes) - 2
    result.confidence[points] = found.confidence[points]
    return replace(
        result,
        instance=renumbered[result.instance],
        classes=result.classes + specialist_classes(spec),
        seconds={name: took + found.seconds.get(name, 0) for name, took in result.seconds.items()},
    )


def joined_masks(masks: Instances, found: Instances, class_count: int) -> Instances:
    """`class_count` is the length of the class list before the specialist's."""
    return Instances(
        owners=np.concatenate([masks.owners, found.owners + len(masks)]),
        points=np.concatenate([masks.points, found.points]),
        classes=np.concatenate([masks.classes, found.classes + class_count - 2]),
        confidences=np.concatenate([masks.confidences, found.confidences]),
    )
