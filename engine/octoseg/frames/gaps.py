"""Empty space that parts a scan into sites, and sets strays apart: clouds, birds, false returns.

A gap is a slab across the whole scan, square to an axis, that holds no point. Gaps are found among
all the points, so neither their order nor a sample shows in the result.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from octoseg.frames.facets import Facets

LEAST_GAP = 20.0  # metres
FAR_ABOVE = 100.0
SITE_GAP = 1000.0
FEW_POINTS = 50
SMALL_SHARE = 0.05
PROBES = 4096
ROW = 48  # points

type Points = NDArray[np.floating[Any]]
type Indices = NDArray[np.intp]


def extremes_of(points: Points) -> Points:
    """(2, `ROW`, 3): the least and greatest coordinates in each of `ROW` shares of (n, 3)."""
    # Reducing rows of three is slow, so the points go as wide rows.
    wide = len(points) // ROW * ROW
    rows = points[:wide].reshape(-1, 3 * ROW)
    last = np.full((ROW, 3), np.nan, dtype=points.dtype)
    last[: len(points) - wide] = points[wide:]
    return np.array(
        [
            extreme(extreme.reduce(rows, initial=np.nan).reshape(ROW, 3), last)
            for extreme in (np.fmin, np.fmax)
        ]
    )


def may_have_gaps(points: Points, extremes: Points | None = None) -> NDArray[np.bool_]:
    """For each axis of (n, 3) metres. Quick, and never wrong when it says no."""
    if len(points) < FEW_POINTS:
        return np.zeros(3, dtype=bool)
    extremes = extremes_of(points) if extremes is None else extremes
    probes = np.concatenate([*extremes, points[:: len(points) // PROBES + 1]])
    with np.errstate(invalid="ignore"):
        return np.asarray((np.diff(np.sort(probes.T)) > LEAST_GAP).any(axis=1))


def split(points: Points) -> list[Indices]:
    """Cut (n, 3) finite metres at the gaps along one axis, if any matters. No part has strays."""
    for axis in np.flatnonzero(may_have_gaps(points)).tolist():
        parts = _split_in_plan(points, axis) if axis < 2 else _without_layers_of_strays(points)
        if parts and len(parts[0]) < len(points):
            return parts
    return []


def _split_in_plan(points: Points, axis: int) -> list[Indices]:
    pieces, gaps = _pieces(points[:, axis])
    if len(pieces) == 1:
        return []
    is_stray = [_is_speck(points, piece) for piece in pieces]
    kept = [piece for piece, stray in zip(pieces, is_stray, strict=True) if not stray]
    if max(map(len, kept), default=0) < FEW_POINTS:
        return []  # all of it is that sparse
    # A few points just across a river are no strays.
    width = float(np.ptp(points[max(kept, key=len), axis]))
    clearances = np.minimum(np.append(np.inf, gaps), np.append(gaps, np.inf))
    parts: list[list[Indices]] = [[]]
    for index, piece in enumerate(pieces):
        if index and gaps[index - 1] > SITE_GAP:
            parts.append([])
        if not (is_stray[index] and clearances[index] > min(width, SITE_GAP)):
            parts[-1].append(piece)
    return [np.concatenate(part) for part in parts if part]


def _without_layers_of_strays(points: Points) -> list[Indices]:
    """A layer above or below the ground's is strays if it is two of: small, far, shapeless.

    Wires are only small, the roof of a tower at most far, and a closed canopy only shapeless.
    """
    layers, _ = _pieces(points[:, 2])
    is_small = [
        len(layer) < SMALL_SHARE * len(points) or _is_one_spot(points, layer) for layer in layers
    ]
    if len(layers) == 1 or all(is_small):
        return []
    ground = layers[is_small.index(False)]
    ground_heights = points[:, 2].take(ground)
    low = ground_heights.min()
    high = ground_heights.max()
    kept = [ground]
    for layer, small in zip(layers, is_small, strict=True):
        if layer is not ground:
            members = points.take(layer, axis=0)
            is_far = max(members[:, 2].min() - high, low - members[:, 2].max()) > FAR_ABOVE
            kept += [layer] if small + int(is_far) + _is_shapeless(members) < 2 else []
    return [np.concatenate(kept)]


def _pieces(values: Points) -> tuple[list[Indices], NDArray[np.float64]]:
    """The points between each gap and the next, and the gaps' widths."""
    values = np.ascontiguousarray(values)
    probes = np.sort(np.append(values[:: len(values) // PROBES + 1], [values.min(), values.max()]))
    wide = np.flatnonzero(np.diff(probes) > LEAST_GAP)
    if len(wide):  # only the points between probes that far apart can close a gap
        between = values[(values > probes[wide[0]]) & (values < probes[wide[-1] + 1])]
        probes = np.sort(np.concatenate([probes, between]))
        wide = np.flatnonzero(np.diff(probes) > LEAST_GAP)
    if len(wide) == 0:
        return [np.arange(len(values))], np.zeros(0)
    piece = np.searchsorted(probes[wide], values).astype(np.min_scalar_type(len(wide)))
    starts = np.bincount(piece).cumsum()[:-1]
    return np.split(piece.argsort(kind="stable"), starts), np.diff(probes)[wide].astype(float)


def _is_speck(points: Points, piece: Indices) -> bool:
    return len(piece) < min(FEW_POINTS, SMALL_SHARE * len(points)) or _is_one_spot(points, piece)


def _is_one_spot(points: Points, piece: Indices) -> bool:
    """Scanners put every missing return at the origin, however many there are."""
    first = points[piece[0]]
    return bool((first == points[piece[-1]]).all() and (first == points[piece]).all())


def _is_shapeless(layer: Points) -> bool:
    """Neither surfaces nor lines."""
    if len(layer) < FEW_POINTS / 2:
        return True
    ordered = layer[np.argsort(layer @ [1, 0.618, 0.414])][:: len(layer) // PROBES + 1]
    spreads = Facets.at(ordered, ordered).spreads
    return bool(np.median(spreads[:, 0] / spreads[:, 2].clip(1e-12)) > 0.03)
