"""A building's traced outline as a few straight sides.

Dynamic programming divides the ring into sides, so that their squared distance from it and a price
for each side add up to the least. A side along or across the building's main direction costs
less than an oblique one, so corners are square unless the points say otherwise.
"""

import math
from typing import NamedTuple

import numpy as np

from octoseg.labels.instances import Floats, Ints

ALONG, ACROSS, OBLIQUE = range(3)
SIDE_PRICE = 14.0  # in cells cubed: a squared distance, summed along the ring
OBLIQUE_PRICE = 2.2  # times that
MAX_BREAKS = 160  # the places where a side may end
MAX_CORNER_SHIFT = 5.0  # cells from the ring; further out, a corner is a spike


class Side(NamedTuple):
    x: float  # of a point on it
    y: float
    angle: float


def main_direction(ring: Floats) -> float:
    """The angle that most of a closed ring runs along or across."""
    span = min(6, len(ring) // 8 + 1)
    chords = (np.roll(ring[:-1], -span, axis=0) - ring[:-1]) @ [1, 1j]
    quadrupled = np.exp(4j * np.angle(chords))
    trials = np.exp(2j * np.pi * np.arange(24) / 24)
    # The commonest direction, and not the mean, which an oblique wall would turn.
    is_close = (quadrupled * trials[:, None].conj()).real > 0.6
    is_main = is_close[is_close.sum(axis=1).argmax()]
    return float(np.angle(quadrupled[is_main].sum())) / 4


def straightened(ring: Floats, direction: float, cell: float) -> Floats | None:
    """The corners of a closed ring, closed too; or None if it is too small to have any."""
    points = (ring[:-1] @ [1, 1j]) * np.exp(-1j * direction) / cell
    middle = points.mean()
    points -= middle
    # Sides are counted from a place that is surely a corner.
    first = int((np.abs(points.real) + np.abs(points.imag)).argmax())
    points = np.concatenate([points[first:], points[: first + 1]])
    count = min(len(points) // (2 if len(points) < 60 else 3) + 1, MAX_BREAKS)
    breaks = np.linspace(0, len(points) - 1, count).astype(int)
    moments = _running_moments(points)[:, breaks]
    runs = _cheapest_runs(moments)
    if len(runs) < 3:
        return None
    sides = _fitted_sides(moments, runs)
    corners = [
        corner
        for index, (_, start, _) in enumerate(runs)
        for corner in _meeting(sides[index - 1], sides[index], near=points[breaks[start]])
    ]
    placed = (np.array([*corners, corners[0]]) + middle) * cell * np.exp(1j * direction)
    return np.column_stack([placed.real, placed.imag])


def _running_moments(points: np.ndarray) -> Floats:
    """Of 1, x, y, xx, yy and xy, along the ring."""
    middles = (points[1:] + points[:-1]) / 2
    x = middles.real
    y = middles.imag
    terms = np.array([np.ones(len(x)), x, y, x * x, y * y, x * y]) * np.abs(np.diff(points))
    return np.concatenate([np.zeros((6, 1)), terms.cumsum(axis=1)], axis=1)


def _spreads(sums: Floats) -> tuple[Floats, Floats, Floats]:
    """The central xx, yy and xy."""
    length, x, y, xx, yy, xy = sums
    length = np.maximum(length, 1e-9)
    return xx - x * x / length, yy - y * y / length, xy - x * y / length


def _cheapest_runs(moments: Floats) -> list[tuple[int, int, int]]:
    """Each side's kind, and the breaks that it runs between."""
    count = moments.shape[1]
    xx, yy, xy = _spreads(moments[:, :, None] - moments[:, None, :])  # by end and start
    least = (xx + yy) / 2 - np.sqrt(((xx - yy) / 2) ** 2 + xy * xy)
    costs = np.stack([yy, xx, least + SIDE_PRICE * (OBLIQUE_PRICE - 1)], axis=1) + SIDE_PRICE
    # The least cost up to each break, for a side of each kind to start from.
    entries = np.zeros((3, count))
    totals = [[0.0, 0.0, 0.0]]
    for end in range(1, count):
        along, across, oblique = (costs[end, :, :end] + entries[:, :end]).min(axis=1).tolist()
        totals.append([along, across, oblique])
        entries[:, end] = min(across, oblique), min(along, oblique), min(along, across, oblique)
    runs = []
    end = count - 1
    following = OBLIQUE
    while end > 0:
        allowed = (kind for kind in range(3) if kind != following or kind == OBLIQUE)
        following = min(allowed, key=totals[end].__getitem__)
        start = int((costs[end, following, :end] + entries[following, :end]).argmin())
        runs.append((following, start, end))
        end = start
    return runs[::-1]


def _fitted_sides(moments: Floats, runs: list[tuple[int, int, int]]) -> list[Side]:
    kinds: Ints
    kinds, starts, ends = np.array(runs).T
    # The tracing rounds the corners off, so a side's ends do not count.
    trim = (ends - starts > 3).astype(int)
    sums = moments[:, ends - trim] - moments[:, starts + trim]
    xx, yy, xy = _spreads(sums)
    # All square sides turn together, to where they fit best.
    signs = np.array([1, -1, 0])[kinds]
    turn = math.atan2(2 * signs @ xy, signs @ (xx - yy)) / 2
    angles = np.where(kinds == OBLIQUE, np.arctan2(2 * xy, xx - yy) / 2, turn + kinds * np.pi / 2)
    x, y = sums[1:3] / np.maximum(sums[0], 1e-9)
    return list(map(Side, x.tolist(), y.tolist(), angles.tolist()))


def _meeting(before: Side, after: Side, near: complex) -> list[complex]:
    """Where two sides cross; or, if that is far from the ring, the end of each."""
    origins = [complex(side.x, side.y) for side in (before, after)]
    ways = [complex(math.cos(side.angle), math.sin(side.angle)) for side in (before, after)]
    sine = math.sin(after.angle - before.angle)
    if abs(sine) > 1e-3:
        gap = origins[1] - origins[0]
        crossing = origins[0] + ways[0] * (gap.conjugate() * ways[1]).imag / sine
        if abs(crossing - near) < MAX_CORNER_SHIFT:
            return [crossing]
    return [
        origin + way * ((near - origin) * way.conjugate()).real
        for origin, way in zip(origins, ways, strict=True)
    ]
