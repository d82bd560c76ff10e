"""Footprints of buildings that adjoin: who gets an overlap, and the walls that they share."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from octoseg.inventory.boxes import Shapes
from octoseg.labels.instances import Floats, Ints

PARTY_GAP = 0.6  # metres, below which two buildings share a wall
MIN_PIECE = 0.6  # metres across, of what is left of a building beside its neighbour
ANNEX_FAVOUR = 1.5  # times an annex's places, which its neighbour needs to win an overlap
MAX_LOST_SHARE = 0.15  # of a building's places; with more in an overlap, both have a right to it


def blocks_of(buildings: Shapes) -> list[list[int]]:
    """The groups of two or more buildings that share walls."""
    import shapely

    pairs = shapely.STRtree(buildings).query(buildings, "dwithin", distance=PARTY_GAP)
    block_of = {index: [index] for index in range(len(buildings))}
    for first, second in pairs.T.tolist():
        smaller, larger = sorted((block_of[first], block_of[second]), key=len)
        if smaller is not larger:
            larger += smaller
            block_of |= dict.fromkeys(smaller, larger)
    return [
        sorted(block) for index, block in block_of.items() if len(block) > 1 and block[0] == index
    ]


def with_shared_walls(block: Shapes, places_of: Callable[[int], Floats]) -> Shapes:
    """An overlap goes to the building whose points are there. In a gap, the larger one grows.

    `places_of` gives a building's points in plan, evenly thinned.
    """
    import shapely

    ranks = shapely.area(block).argsort(kind="stable").argsort()
    pairs = shapely.STRtree(block).query(block, "dwithin", distance=2 * PARTY_GAP)
    smaller, larger = pairs[:, ranks[pairs[0]] < ranks[pairs[1]]]
    shapes, is_stacked = _ceded(block, smaller, larger, cache(places_of))
    for index in ranks.argsort():
        settled = smaller[(larger == index) & ~is_stacked]
        if len(settled):
            shapes[index] = _against(shapes[index], shapely.union_all(shapes[settled]))
    return shapes


def _ceded(
    block: Shapes, smaller: Ints, larger: Ints, places_of: Callable[[int], Floats]
) -> tuple[Shapes, NDArray[np.bool_]]:
    """The footprints without what larger ones have more points in; and which pairs are stacked.

    Those stand one over the other, as a wall under a roof does, and go on overlapping.
    """
    import shapely

    shapes = block.copy()
    is_stacked = np.zeros(len(smaller), dtype=bool)
    overlaps = shapely.intersection(block[smaller], block[larger])
    is_deep = ~shapely.is_empty(shapely.buffer(overlaps, -MIN_PIECE / 2, join_style="mitre"))
    is_large = shapely.area(overlaps) > MAX_LOST_SHARE * shapely.area(block[smaller])
    for pair in np.flatnonzero(is_deep | is_large):
        small = int(smaller[pair])
        pieces = shapely.get_parts(overlaps[pair])
        pieces = pieces[shapely.area(pieces) > 0]
        shapely.prepare(pieces)
        small_places = places_of(small)
        large_places = places_of(int(larger[pair]))
        small_counts = shapely.contains_xy(pieces[:, None], *small_places.T).sum(axis=1)
        large_counts = shapely.contains_xy(pieces[:, None], *large_places.T).sum(axis=1)
        # Both cover the strip where an annex runs under eaves, and the larger can better spare it.
        is_annex = small_counts.sum() < len(small_places) / 2
        is_ceded = large_counts > small_counts * (ANNEX_FAVOUR if is_annex else 1)
        small_loss = small_counts[is_ceded].sum() / len(small_places)
        large_loss = large_counts[~is_ceded].sum() / len(large_places)
        is_stacked[pair] = max(small_loss, large_loss) > MAX_LOST_SHARE
        if is_ceded.any() and not is_stacked[pair]:
            shapes[small] = _against(shapes[small], shapely.union_all(pieces[is_ceded]))
    return shapes, is_stacked


def _against(building: Any, neighbours: Any) -> Any:
    import shapely

    def grown(shape: Any, metres: float) -> Any:
        return shapely.buffer(shape, metres, join_style="mitre")

    joined = grown(grown(building.union(neighbours), PARTY_GAP / 2), -PARTY_GAP / 2)
    # A hair's breadth keeps rounding from leaving threads along the neighbours' other walls.
    rest = joined.difference(grown(neighbours, 1e-6))
    parts = shapely.get_parts(grown(grown(rest, -MIN_PIECE / 2), MIN_PIECE / 2))
    parts = parts[shapely.area(shapely.intersection(parts, building)) > shapely.area(parts) / 2]
    plain = building.difference(neighbours)
    if plain.is_empty:
        return building  # it stands wholly on or under another
    if shapely.area(parts).sum() < (1 - MAX_LOST_SHARE) * plain.area:
        return plain  # it is too thin to be tidied
    tidy = shapely.simplify(shapely.union_all(parts), 0.02)
    return tidy.difference(neighbours)
