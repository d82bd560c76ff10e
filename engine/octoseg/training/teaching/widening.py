"""A trained network, given outputs for more classes."""

import torch
from torch import Tensor

from octoseg.models.base import Network
from octoseg.models.files import NETWORKS
from octoseg.training.teaching.syllabus import Syllabus


def widened(base: Network, syllabus: Syllabus, handicap: float) -> Network:
    """Each new class starts as the one that it was most taken for, less `handicap` logits."""
    spec, old, weights = syllabus.spec, base.spec, base.state_dict()
    names, count = [entry.name for entry in spec.classes], len(old.classes)
    taken_for = [syllabus.taken_for[name].most_common() for name in names[count:]]
    likenesses = [[names.index(name) for name, _ in own] for own in taken_for]

    def extend(layer: str, rows: list[int], first_new: int, added: int, handicap: float) -> None:
        weights[f"{layer}.weight"] = weights[f"{layer}.weight"][rows]
        bias: Tensor = weights[f"{layer}.bias"][rows]
        bias[first_new : first_new + added] -= handicap
        weights[f"{layer}.bias"] = bias

    last = f"semantic_head.{len(base.semantic_head) - 1}"
    extend(last, [*range(count), *(own[0] for own in likenesses)], count, len(likenesses), handicap)
    if spec.method == "softgroup":  # a column for each class of objects, then one for background
        objects = old.object_classes
        columns = [
            next((objects.index(index) for index in own if index in objects), 0)
            for own, entry in zip(likenesses, spec.classes[count:], strict=True)
            if entry.is_object
        ]
        rows = [*range(len(objects)), *columns, len(objects)]
        for layer, own in (("class_head", handicap), ("iou_head", 0), ("mask_head.2", 0)):
            extend(layer, rows, len(objects), len(columns), own)
    with torch.device("meta"):
        network = NETWORKS[spec.method](spec)
    network.load_state_dict({name: own.clone() for name, own in weights.items()}, assign=True)
    return network.eval()
