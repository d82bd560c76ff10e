"""Which shipped model suits a scan. Needs no torch."""

import numpy as np

from octoseg.frames.facets import Facets
from octoseg.models.catalogue import GENERIC
from octoseg.scan.scan import Scan

MIN_ROOM_WIDTH, MIN_AERIAL_WIDTH = 1.8, 15.0  # metres


def choose_model(scan: Scan) -> tuple[str, str]:
    """The shipped model that a scan's extent, density and shape point to, and a phrase for why."""
    points = scan.sample
    width = float(np.ptp(scan.core_box, axis=0)[:2].max())
    # Only the ground that holds points counts, so that a corridor is as dense as a hall.
    side = max(width / 100, 1)
    columns = np.unique(np.floor(points[:, :2] / side) @ [1, 1e7])
    density = scan.filled_count / len(columns) / side**2
    reason = f"{width:.0f} m across, {density:,.0f} points/m²"
    if width < MIN_ROOM_WIDTH:
        return GENERIC, f"{width:.2g} m across, too small for a room"
    # Rooms are made of upright and level surfaces. From the air, few are upright.
    detail = points if width < MIN_AERIAL_WIDTH else _patches(scan)
    facets = Facets.at(detail[:2000], detail)
    upright, level = facets.are_upright().mean(), facets.are_level(least_rise=0.98).mean()
    if width > MIN_AERIAL_WIDTH and (
        density < 100 or (upright < 0.1 and (density < 1500 or width > 60))
    ):
        return "aerial", reason
    if upright + level > 0.1:
        return "indoor", reason
    return GENERIC, f"{reason}, few flat surfaces"


def _patches(scan: Scan) -> np.ndarray:
    """A few places in detail: a sample of all of a large scan is too sparse to show its walls."""
    step = scan.filled_count // 1_000_000 + 1
    points = np.concatenate([scan.local_points[::step], scan.filling.points[::step]])
    x, y = np.ascontiguousarray(points[:, :2].T)
    is_near = np.any(
        [(np.abs(x - a) < 2.5) & (np.abs(y - b) < 2.5) for a, b, _ in scan.sample[:8]], axis=0
    )
    near = np.random.default_rng(0).permutation(np.flatnonzero(is_near & np.isfinite(points[:, 2])))
    return np.concatenate([scan.sample[:8], points[near[: len(scan.sample)]]])
