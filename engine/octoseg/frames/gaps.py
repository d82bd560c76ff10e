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

Points = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]


def has_gap(points: Points) -> bool:
    """Quick, for (n, 3) metres. It may say yes where the answer is no, but not the reverse."""
    if len(points) < FEW_POINTS:
        return False
    # Reducing rows of three is slow, so most of the points go as wide rows.
    wide = len(points) // FEW_POINTS * FEW_POINTS
    rows = points[:wide].reshape(-1, 3 * FEW_POINTS)
    ends = [extreme.reduce(rows).reshape(-1, 3) for extreme in (np.fmin, np.fmax)]
    probes = np.concatenate([*ends, points[wide:], points[:: len(points) // PROBES + 1]])
    with np.errstate(invalid="ignore"):
        return bool((np.diff(np.sort(probes.T)) > LEAST_GAP).any())


def split(points: Points) -> list[Indices]:
    """Cut (n, 3) finite metres once, at the gaps along one axis. Strays are in no part."""
    for axis in (0, 1):
        if parts := _split_in_plan(points, axis):
            return parts
    return [_without_layers_of_strays(points)]


def _split_in_plan(points: Points, axis: int) -> list[Indices]:
    """Nothing, if no gap along this axis matters."""
    pieces, gaps = _pieces(points[:, axis])
    if len(pieces) == 1:
        return []
    is_stray = [_is_speck(points[piece], total=len(points)) for piece in pieces]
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
    joined = [np.concatenate(part) for part in parts if part]
    return joined if len(joined[0]) < len(points) else []


def _without_layers_of_strays(points: Points) -> Indices:
    """A layer above or below the ground's is strays if it is two of: small, far, shapeless.

    Wires are only small, the roof of a tower at most far, and a closed canopy only shapeless.
    """
    layers, _ = _pieces(points[:, 2])
    is_small = [
        len(layer) < SMALL_SHARE * len(points) or _is_one_spot(points[layer]) for layer in layers
    ]
    if len(layers) == 1 or all(is_small) or len(points) < FEW_POINTS:
        return np.arange(len(points))
    ground = layers[is_small.index(False)]
    low, high = np.quantile(points[ground, 2], [0, 1])
    kept = []
    for layer, small in zip(layers, is_small, strict=True):
        heights = points[layer, 2]
        is_far = max(heights.min() - high, low - heights.max()) > FAR_ABOVE
        if layer is ground or small + int(is_far) + _is_shapeless(points[layer]) < 2:
            kept.append(layer)
    return np.concatenate(kept)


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


def _is_speck(piece: Points, total: int) -> bool:
    return len(piece) < min(FEW_POINTS, SMALL_SHARE * total) or _is_one_spot(piece)


def _is_one_spot(piece: Points) -> bool:
    """Scanners put every missing return at the origin, however many there are."""
    return bool((piece[0] == piece[-1]).all() and (piece == piece[0]).all())


def _is_shapeless(layer: Points) -> bool:
    """Neither surfaces nor lines."""
    if len(layer) < FEW_POINTS / 2:
        return True
    ordered = layer[np.argsort(layer @ [1, 0.618, 0.414])][:: len(layer) // PROBES + 1]
    spreads = Facets.at(ordered, ordered).spreads
    return bool(np.median(spreads[:, 0] / spreads[:, 2].clip(1e-12)) > 0.03)
