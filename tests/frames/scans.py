"""Scans for the tests of frames: bare points, LAS files, and random crops of real scans."""

import laspy
import numpy as np
from pyproj import CRS
from scipy.spatial.transform import Rotation

import octoseg

# The classifier was trained on none of these.
HELD_OUT_ROOMS = (
    "apartment", "bedroom", "living_room", "lounge", "laser_office", "laser_meeting",
)  # fmt: skip
HELD_OUT_TILES = ("suburb", "oaks", "sparse_town", "amsterdam_2", "power_line_3")


def bare_scan(points, **facts):
    return octoseg.Scan(dict(zip("xyz", np.asarray(points).T, strict=True)), len(points), **facts)


def crops(path, rng, count, least_side):
    """Boxes in plan, half of them at an angle, whose points span `least_side` metres or more."""
    scan = octoseg.read(path)
    points = scan.local_points.astype(float)
    sides = np.ptp(scan.core_box, axis=0)[:2]
    while count:
        size = least_side * (sides / least_side).clip(1.1) ** rng.random(2)
        angle = rng.uniform(0, 360) * rng.integers(2)
        turned = (points - rng.choice(scan.sample)) @ turn("z", angle)
        is_inside = (np.abs(turned[:, 0]) < size[0] / 2) & (np.abs(turned[:, 1]) < size[1] / 2)
        if np.ptp(turned[is_inside, :2], axis=0).max() >= least_side:
            count -= 1
            yield turned[is_inside]


def turn(axes, *degrees):
    """For row vectors: its last row is where z goes."""
    return Rotation.from_euler(axes, degrees, degrees=True).as_matrix().reshape(3, 3).T


def save_las(path, points, crs=None, step=0.001):
    header = laspy.LasHeader(version="1.4", point_format=6)
    header.offsets = np.median(points, axis=0).round()
    header.scales = np.broadcast_to(step, 3)
    if crs:
        header.add_crs(CRS(crs))
    las = laspy.LasData(header)
    las.xyz = points
    las.write(path)
    return path
