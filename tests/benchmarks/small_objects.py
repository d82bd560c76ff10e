"""Small objects on the real ground of SCANS/aerial/drone.laz."""

from dataclasses import replace

import numpy as np

import octoseg
from octoseg.labels.labels import UNLABELLED, Labels
from tests.training.novelties import with_heaps

# Model-labelled from a view of the scan from above: the x, y and radius of each, in metres. They
# are those that line the roads: first the roundabout's, then the north row, then the south-west's.
BOULDERS = np.array([
    (17.2, 12.7, 0.3), (19.5, 11.5, 0.48), (13.9, 11.7, 0.36), (9.9, 9.0, 0.45),
    (8.3, 7.1, 0.28), (7.6, 4.6, 0.46), (7.7, 2.6, 0.38), (8.2, 0.2, 0.36),
    (10.2, -1.7, 0.32), (12.1, -1.9, 0.48), (24.2, 9.6, 0.27), (15.6, 12.5, 0.25),
    (12.5, 11.2, 0.27), (10.7, 9.7, 0.28), (14.9, -1.9, 0.3), (21.9, 46.5, 0.48),
    (20.2, 44.9, 0.55), (18.3, 42.9, 0.38), (16.2, 41.0, 0.42), (14.6, 39.1, 0.42),
    (12.4, 36.9, 0.42), (11.2, 35.3, 0.42), (-26.9, -5.9, 0.55), (-28.1, -9.7, 0.48),
    (-29.1, -12.1, 0.42), (-30.4, -13.9, 0.38), (-32.0, -15.6, 0.45), (-33.9, -17.4, 0.35),
    (-35.5, -19.0, 0.32), (-37.2, -20.4, 0.38),
])  # fmt: skip


def drone_scan(scans):
    return octoseg.read(scans / "aerial" / "drone.laz")


def boulders(scan):
    points = scan.local_points
    instance = np.zeros(len(scan), np.int32)
    for number, (x, y, radius) in enumerate(BOULDERS, start=1):
        disc = np.flatnonzero(np.hypot(points[:, 0] - x, points[:, 1] - y) < radius)
        instance[disc[points[disc, 2] < np.quantile(points[disc, 2], 0.1) + 1]] = number
    semantic = instance.clip(max=1)
    return Labels(instance, semantic, np.ones(len(scan), np.float32), (UNLABELLED, "boulder"))


def heaps(scan, side):
    """The western or the eastern half, with 30 red-brown heaps among 60 of other colours."""
    is_kept = (scan.local_points[:, 0] < 5) == (side == "west")
    return with_heaps(
        scan.local_points[is_kept], scan.colors[is_kept], count=30, seed=int(side == "west")
    )


def only(truth, ids):
    """As a project in which the user has labelled these objects and nothing else."""
    return replace(truth, reviewed=np.isin(truth.instance, ids).astype(np.uint8)).only_reviewed()


def matches(proposals, instance):
    """For each set of points, the id that it matches at an IoU over 0.5, or 0."""
    sizes = np.bincount(instance)
    found = []
    for points in proposals:
        shared = np.bincount(instance[points], minlength=len(sizes))
        ious = (shared / (sizes + len(points) - shared))[1:]
        found.append(int(ious.argmax() + 1) * (ious.max() > 0.5))
    return np.array(found, dtype=int)
