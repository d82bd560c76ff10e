"""What the status bar says about the point under the cursor."""

import numpy as np

from octoseg.scan.scan import AXES, Scan
from octoseg_app.model.labelling import Labelling


def describe_point(scan: Scan, labelling: Labelling | None, point: int) -> str:
    """In the file's own coordinates."""
    fields = scan.subset(np.array([point])).fields
    decimals = (3, 3, 3) if scan.units.horizontal else (8, 8, 3)
    place = "  ".join(
        f"{fields[axis][0]:.{digits}f}" for axis, digits in zip(AXES, decimals, strict=True)
    )
    if labelling is None:
        return place
    labels = labelling.labels
    return f"{labels.classes[labels.semantic[point]]} {labels.instance[point] or ''}   {place}"
