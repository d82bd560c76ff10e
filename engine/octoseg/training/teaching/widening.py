"""A trained network, given outputs for more classes."""

import torch

from octoseg.models.base import Network
from octoseg.models.files import NETWORKS
from octoseg.training.teaching.syllabus import Syllabus


def widened(base: Network, syllabus: Syllabus, handicap: float) -> Network:
    """Each new class starts as the one that it was most taken for, less `handicap` logits."""
    spec, old, weights = syllabus.spec, base.spec, base.state_dict()
    names, count = [entry.name for entry in spec.classes], len(old.classes)
    likenesses = [names.index(syllabus.taken_for[n].most_common(1)[0][0]) for n in names[count:]]

    def insert(layer: str, at: int, blends: list[list[int]], handicap: float) -> None:
        for name, less in ((f"{layer}.weight", 0), (f"{layer}.bias", handicap)):
            rows = weights[name]
            added = (rows[blend].mean(dim=0, keepdim=True) - less for blend in blends)
            weights[name] = torch.cat([rows[:at], *added, rows[at:]])

    last = f"semantic_head.{len(base.semantic_head) - 1}"
    insert(last, count, [[own] for own in likenesses], handicap)
    if spec.method == "softgroup":  # a row for each class of objects, then one for background
        objects = old.object_classes
        # What was taken for no object starts as their mean: a copy of one would steal from it.
        blends = [
            [objects.index(own)] if own in objects else list(range(len(objects)))
            for own, entry in zip(likenesses, spec.classes[count:], strict=True)
            if entry.is_object
        ]
        for layer, own in (("class_head", handicap), ("iou_head", 0), ("mask_head.2", 0)):
            insert(layer, len(objects), blends, own)
    with torch.device("meta"):
        network = NETWORKS[spec.method](spec)
    network.load_state_dict({name: own.clone() for name, own in weights.items()}, assign=True)
    return network.eval()
