"""Which objects an inventory lists."""

import numpy as np

from octoseg.errors import OctosegError
from octoseg.inventory.inventory import Inventory
from octoseg.inventory.options import InventoryOptions
from octoseg.labels.labels import Instance, Labels


def check_scope(labels: Labels, options: InventoryOptions) -> None:
    if unknown := [name for name in options.classes if name not in labels.classes]:
        raise OctosegError(
            f"there is no class {unknown[0]!r}; choose from {', '.join(labels.classes[1:])}"
        )


def in_scope(inventory: Inventory, options: InventoryOptions) -> list[Instance]:
    """By id. An object is in a box if its position is, and any of its height."""
    labels = inventory.labels
    chosen = [
        instance
        for instance in labels.instances
        if instance.id in inventory.measurements
        and (not options.classes or labels.classes[instance.semantic] in options.classes)
    ]
    if options.reviewed_only:
        reviewed = reviewed_ids(labels)
        chosen = [instance for instance in chosen if instance.id in reviewed]
    if options.box is None:
        return chosen
    low, high = np.sort(np.reshape(options.box, (2, 3)), axis=0).tolist()
    return [
        instance
        for instance in chosen
        for row in [inventory.measurements[instance.id]]
        if low[0] <= row.x <= high[0] and low[1] <= row.y <= high[1]
        if row.bottom <= high[2] and row.top >= low[2]
    ]


def reviewed_ids(labels: Labels) -> set[int]:
    if labels.reviewed is None:
        return set()
    return set(np.flatnonzero(np.bincount(labels.instance[labels.reviewed > 0])).tolist()) - {0}
