"""A trained network, given outputs for more classes."""

import torch

from octoseg.models.base import Network, build_network
from octoseg.models.without_weights import without_weights
from octoseg.training.teaching.class_mapping import ClassMapping


def with_expanded_heads(base: Network, mapping: ClassMapping, *, handicap: float) -> Network:
    """Each new class starts as the one that it was most taken for, less `handicap` logits."""
    spec = mapping.spec
    weights = base.state_dict()
    names = [entry.name for entry in spec.classes]
    old_count = len(base.spec.classes)
    likenesses = [
        names.index(mapping.taken_for[name].most_common(1)[0][0]) for name in names[old_count:]
    ]

    def insert(layer: str, *, at: int, sources: list[list[int]], handicap: float) -> None:
        """A new row for each list of old ones, as their mean."""
        for name, less in ((f"{layer}.weight", 0), (f"{layer}.bias", handicap)):
            rows = weights[name]
            added = (rows[source].mean(dim=0, keepdim=True) - less for source in sources)
            weights[name] = torch.cat([rows[:at], *added, rows[at:]])

    last = f"semantic_head.{len(base.semantic_head) - 1}"
    insert(last, at=old_count, sources=[[like] for like in likenesses], handicap=handicap)
    objects = base.spec.object_classes
    # What was taken for no object starts as their mean: a copy of one would steal from it.
    sources = [
        [objects.index(like)] if like in objects else list(range(len(objects)))
        for like, entry in zip(likenesses, spec.classes[old_count:], strict=True)
        if entry.is_object
    ]
    for layer in base.class_layers:
        insert(layer, at=len(objects), sources=sources, handicap=handicap)
    for layer in base.per_class_layers:
        insert(layer, at=len(objects), sources=sources, handicap=0)
    with without_weights():
        network = build_network(spec)
    network.load_state_dict({name: tensor.clone() for name, tensor in weights.items()}, assign=True)
    return network.eval()
