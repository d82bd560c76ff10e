"""An upright, oriented box around each instance, as detectors are trained on."""

import csv
import io

import numpy as np

from octoseg.inventory.boxes import Boxes, Objects
from octoseg.labels.indices import grouped
from octoseg.labels.instances import Floats, Ints
from octoseg.labels.labels import Labels
from octoseg.scan.scan import Scan

COLUMNS = ("instance", "class", "x", "y", "z", "length", "width", "height", "yaw")


def boxes_as_csv(scan: Scan, labels: Labels, points: Floats, numbers: Ints, ids: Ints) -> bytes:
    """`points` (n, 3), `numbers` and `ids` are the coordinates, classes and instances as exported.

    The centre is in those coordinates. Sizes are metres, and yaw is radians from x to y.
    """
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(COLUMNS)
    for members in grouped(labels.instance, np.arange(len(scan), dtype=np.int32)).values():
        members = members[np.isfinite(scan.local_points[members]).all(axis=1)]
        if len(members) == 0:
            continue
        local = scan.local_points[members].astype(float)
        centre, sizes, yaw = oriented_box(local)
        position = points[members[0]].astype(float)
        step = centre - local[0]
        if points is not scan.local_points:
            step = np.linalg.solve(scan.frame.matrix_at(position), step)
        measures = [f"{value:.13g}" for value in (position + step).round(9)]
        measures += [f"{value:.4f}" for value in (*sizes, yaw)]
        writer.writerow([ids[members[0]], numbers[members[0]], *measures])
    return text.getvalue().encode()


def oriented_box(points: Floats) -> tuple[Floats, Floats, float]:
    """The centre, the sizes and the yaw of the box with the least area in plan."""
    longest = Boxes.around(Objects(points, counts=np.array([len(points)])).hulls).directions[0]
    yaw = (np.arctan2(longest[1], longest[0]) + np.pi / 2) % np.pi - np.pi / 2
    axes = np.array([[np.cos(yaw), np.sin(yaw), 0], [-np.sin(yaw), np.cos(yaw), 0], [0, 0, 1]])
    along = points @ axes.T
    low = along.min(axis=0)
    high = along.max(axis=0)
    return (low + high) / 2 @ axes, high - low, float(yaw)
