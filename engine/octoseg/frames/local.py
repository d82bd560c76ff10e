"""The engine's coordinates: float32 metres, z up, around an origin subtracted in float64."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.frames import earth, gaps, isolation
from octoseg.frames.frame import Frame

POINTS_AT_ONCE = 2**16  # so that the float64 values never leave the cache
# A whole number of the coarsest cells of every shipped model, which then sees a site as if alone.
SITE_PITCH = 128.0
SITE_MARGIN = 50.0

type Indices = NDArray[np.intp]


class Coordinate(NamedTuple):
    """One axis as a file stores it: each value is `stored * scale + offset`."""

    stored: NDArray[Any]
    scale: float = 1.0
    offset: float = 0.0


class LocalPoints(NamedTuple):
    points: NDArray[np.float32]  # (n, 3)
    strays: Indices  # the points that lie far from all others, in order
    site_count: int = 1


def local_points(
    axes: Sequence[Coordinate], frame: Frame, crs: str | None, noise: Indices, is_mesh: bool
) -> LocalPoints:
    """The origin is the median of all but noise and strays, so that it moves with the scan.

    Sites that lie far apart are set side by side, where float32 holds them all finely.
    """
    count = len(axes[0].stored)
    noise = noise if len(noise) < count else noise[:0]
    axes = [_unwrapped(axes, frame, crs), *axes[1:]]
    points = _around_median(axes, frame, crs, without=noise)
    if is_mesh or not _may_have_strays(points):  # a mesh's faces may span any gap
        return LocalPoints(points, noise[:0])

    def sites_among(members: Indices, placed: NDArray[np.float32]) -> list[Indices]:
        parts = gaps.split(placed)
        if not parts:
            return [members]
        if 2 * len(parts[0]) > len(members) and len(parts) == 1:  # the origin still lies in it
            return sites_among(members.take(parts[0]), placed.take(parts[0], axis=0))
        # Each part is looked at again from its own origin, where its own vertical holds.
        subsets = [members.take(part) for part in parts]
        return [site for subset in subsets for site in sites_among(subset, alone(subset))]

    def without_isolated(site: Indices) -> list[Indices]:
        placed = points if len(site) == count else alone(site)
        if not isolation.has_lone_extreme(placed, gaps.extremes_of(placed)):
            return [site]
        kept = np.flatnonzero(~isolation.are_isolated(placed))
        return sites_among(site.take(kept), placed.take(kept, axis=0))  # they may have hidden gaps

    def alone(members: Indices) -> NDArray[np.float32]:
        subset = [axis._replace(stored=axis.stored.take(members)) for axis in axes]
        return _around_median(subset, frame, crs, without=noise[:0])

    is_used = np.isfinite(points[:, 0]) & np.isfinite(points[:, 1]) & np.isfinite(points[:, 2])
    is_used[noise] = False
    used = np.flatnonzero(is_used)
    sites = sites_among(used, points if len(used) == count else points.take(used, axis=0))
    sites = [part for site in sites for part in without_isolated(site)]
    if len(sites[0]) == len(used):
        return LocalPoints(points, noise[:0])
    for site in sites:
        is_used[site] = False
    is_left_out = np.ones(count, dtype=bool)
    is_left_out[max(sites, key=len)] = False
    points = _around_median(axes, frame, crs, without=np.flatnonzero(is_left_out))
    if len(sites) > 1:
        _set_side_by_side(points, sites, placed=[alone(site) for site in sites])
    return LocalPoints(points, strays=np.flatnonzero(is_used), site_count=len(sites))


def finite(values: NDArray[Any]) -> NDArray[Any]:
    """Always a new array."""
    copy = values.copy()
    is_finite = copy.dtype.kind != "f" or np.isfinite(copy)
    return copy if np.all(is_finite) else copy[is_finite]


def _may_have_strays(points: NDArray[np.float32]) -> bool:
    extremes = gaps.extremes_of(points)
    has_gaps = gaps.may_have_gaps(points, extremes).any()
    return bool(has_gaps) or isolation.has_lone_extreme(points, extremes)


def _unwrapped(axes: Sequence[Coordinate], frame: Frame, crs: str | None) -> Coordinate:
    """The x axis, running on across the map's edge, such as longitude 180."""
    stored, scale, offset = x = axes[0]
    metres = frame.units.horizontal
    if frame.up != "z" or len(stored) == 0 or scale == 0 or (metres and not crs):
        return x
    # A scan that crosses the edge has all its points near it, so one of them shows if it may.
    easting = float(stored[len(stored) // 2]) * scale + offset
    if metres and not abs(easting * metres) > earth.FAR_EAST:
        return x
    if metres and crs:
        northing = float(axes[1].stored[len(stored) // 2]) * axes[1].scale + axes[1].offset
        period = earth.map_width(crs, np.array([easting, northing]) * metres) / metres / abs(scale)
    else:
        period = 360 / frame.angle / abs(scale)
    if not float(np.fmax.reduce(stored)) - float(np.fmin.reduce(stored)) > period / 2:
        return x
    with np.errstate(invalid="ignore"):
        middle = _median(stored, without=np.zeros(0, np.intp))
        turns = np.round(np.subtract(stored, middle, dtype=np.float64) / period)
        return x._replace(stored=stored - turns * period)


def _around_median(
    axes: Sequence[Coordinate], frame: Frame, crs: str | None, without: Indices
) -> NDArray[np.float32]:
    origin = np.array([_median(axis.stored, without) for axis in axes])
    scales = np.array([axis.scale for axis in axes])
    position = origin * scales + [axis.offset for axis in axes]
    matrix = frame.matrix_at(position)
    if crs and frame.up == "z" and frame.units.horizontal:
        correction = earth.scale_correction(crs, position[:2] * frame.units.horizontal)
        matrix[:2] = correction @ matrix[:2]
    points = _transformed(axes, origin, matrix * scales)
    if np.count_nonzero(matrix) > 3:  # a median does not turn with the points
        points -= np.array([_median(column, without) for column in points.T], dtype=np.float32)
    return points


def _transformed(
    axes: Sequence[Coordinate], origin: NDArray[np.float64], matrix: NDArray[np.float64]
) -> NDArray[np.float32]:
    points = np.empty((len(axes[0].stored), 3), dtype=np.float32)
    sources = np.abs(matrix).argmax(axis=1)
    is_along_axes = np.count_nonzero(matrix) <= 3
    with np.errstate(all="ignore"):
        for begin in range(0, len(points), POINTS_AT_ONCE):
            part = slice(begin, begin + POINTS_AT_ONCE)
            shifted = [
                np.subtract(axis.stored[part], middle, dtype=np.float64)
                for axis, middle in zip(axes, origin, strict=True)
            ]
            if not is_along_axes:
                points[part] = (matrix @ shifted).T
                continue
            for index, source in enumerate(sources):
                factor = matrix[index, source]
                np.multiply(shifted[source], factor, out=points[part, index], casting="same_kind")
    return points


def _set_side_by_side(
    points: NDArray[np.float32], sites: list[Indices], placed: list[NDArray[np.float32]]
) -> None:
    """In rows, with the largest at the origin."""
    reach = max(float(np.abs(site[:, :2]).max()) for site in placed)
    pitch = math.ceil((2 * reach + SITE_MARGIN) / SITE_PITCH) * SITE_PITCH
    rows, columns = np.divmod(np.arange(len(sites)), math.ceil(math.sqrt(len(sites))))
    places = np.column_stack([columns, rows, np.zeros(len(sites))]) * pitch
    places -= places[np.argmax([len(site) for site in sites])]
    for site, site_points, place in zip(sites, placed, places, strict=True):
        points[site] = site_points + place


def _median(values: NDArray[Any], without: Indices) -> float:
    kept = finite(np.delete(values, without) if len(without) else values)
    if len(kept) == 0:
        return 0.0
    kept.partition(len(kept) // 2)
    return float(kept[len(kept) // 2])
