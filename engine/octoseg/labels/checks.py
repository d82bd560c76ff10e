"""Instances that are probably wrong: scraps, and those in far-apart pieces."""

from collections import defaultdict
from typing import Literal, NamedTuple

import numpy as np

from octoseg.labels.indices import grouped
from octoseg.labels.instances import Floats
from octoseg.labels.labels import Labels
from octoseg.scan.scan import Scan

FEWEST_POINTS = 10
SCRAP_SHARE = 0.1  # of the median size in its class
CELLS_ACROSS = 16  # an instance
GAP_CELLS = 4
GAP_SPACINGS = 8


class Suspect(NamedTuple):
    instance: int
    kind: Literal["scrap", "in pieces"]


def check_instances(scan: Scan, labels: Labels) -> list[Suspect]:
    """By id."""
    sizes = defaultdict(list)
    for instance in labels.instances:
        sizes[instance.semantic].append(instance.points)
    fewest = {key: max(SCRAP_SHARE * np.median(v), FEWEST_POINTS) for key, v in sizes.items()}
    members = grouped(labels.instance, np.arange(len(scan), dtype=np.int32))
    findings = []
    for instance in labels.instances:
        if instance.points < fewest[instance.semantic]:
            findings.append(Suspect(instance.id, "scrap"))
        elif _is_in_pieces(scan.local_points[members[instance.id]], scan.spacing):
            findings.append(Suspect(instance.id, "in pieces"))
    return findings


def _is_in_pieces(points: Floats, spacing: float) -> bool:
    """With a gap of over a quarter of its length, which is more than a shadow leaves."""
    from scipy import ndimage  # slow to import, and the window starts without it

    points = points[np.isfinite(points).all(axis=1)]
    if len(points) == 0:
        return False
    side = max(
        np.ptp(points, axis=0).max() / CELLS_ACROSS, GAP_SPACINGS * spacing / GAP_CELLS, 1e-9
    )
    cells = ((points - points.min(axis=0)) / side).astype(np.intp)
    is_filled = np.zeros(cells.max(axis=0) + 1, dtype=bool)
    is_filled[tuple(cells.T)] = True
    grown = ndimage.maximum_filter(is_filled, size=GAP_CELLS + 1)
    return bool(ndimage.label(grown, structure=np.ones((3, 3, 3)))[1] > 1)
