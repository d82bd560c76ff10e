"""Building instances for files that have only ASPRS classes."""

import numpy as np

from octoseg.formats.asprs import BUILDING
from octoseg.labels.instances import Floats, Ints

GAP = 1.0  # metres


def building_instances(points: Floats, codes: Ints) -> Ints:
    """An id for each group of building points linked within `GAP`; 0 elsewhere."""
    from octoseg.ops import radius_components  # and with it torch, which other scoring does without

    instance = np.zeros(len(points), dtype=np.int32)
    is_building = (codes == BUILDING) & np.isfinite(points).all(axis=1)
    instance[is_building] = 1 + radius_components(points[is_building], GAP)
    return instance
