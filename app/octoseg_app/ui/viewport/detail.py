"""Which points to draw: few while the camera moves, and all that fit once it rests."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from octoseg.labels.indices import Indices
from octoseg_app.model.appearance import Appearance
from octoseg_app.model.cloud import Blocks
from octoseg_app.ui.viewport.orbit import Orbit

MOVING_SECONDS = 0.05
RESTING_SECONDS = 0.5  # a frame
MIN_POINTS = 40_000
MAX_POINTS = 30_000_000
POINTS_A_STEP = 250_000  # that are checked between two turns of the event loop


class Budget:
    """Points a frame, following how long frames really take."""

    def __init__(self) -> None:
        self.moving = 120_000
        self.resting = 1_000_000

    def record(self, points: int, seconds: float, is_moving: bool) -> None:
        if is_moving:
            self.moving = _adapted(self.moving, points, MOVING_SECONDS / seconds)
        else:
            self.resting = _adapted(self.resting, points, RESTING_SECONDS / seconds)
        self.resting = max(self.resting, self.moving * 2)


def _adapted(budget: int, points: int, headroom: float) -> int:
    """In large steps, because each change uploads the points again."""
    if headroom < 0.6:
        return max(int(min(budget, points) / 1.5), MIN_POINTS)
    if headroom > 2 and points > budget / 3:
        return min(int(budget * 1.5), MAX_POINTS)
    return budget


def blocks_in_view(blocks: Blocks, orbit: Orbit, low: ArrayLike, high: ArrayLike) -> Indices:
    """Those that may reach into a rectangle of pixels."""
    x, y, depth = orbit.project(blocks.centres)
    # Half as much again, because perspective stretches a sphere towards the edges.
    reach = 1.5 * blocks.radii / orbit.metres_a_pixel_at(np.maximum(depth - blocks.radii, 1e-6))
    pixels = np.column_stack([x, y])
    reach = reach[:, None]
    meets = ((pixels + reach >= low) & (pixels - reach <= high)).all(axis=1)
    is_around_eye = ~orbit.is_ahead(depth - blocks.radii)
    is_seen = orbit.is_ahead(depth + blocks.radii) & (meets | is_around_eye)
    return np.flatnonzero(is_seen).astype(np.int32)


def points_in_view(
    appearance: Appearance, orbit: Orbit, budget: int
) -> Iterator[tuple[Indices, float] | None]:
    """Yields None while it searches, then a fair sample of the points in view and its share."""
    found = [np.empty(0, np.int32)]
    count = 0
    searched = 0
    total = 0
    for indices, total in _candidates(appearance, orbit):  # noqa: B007
        searched = searched + len(indices)
        indices = appearance.shown(indices)
        found.append(indices[orbit.sees(appearance.points(indices))])
        if (count := count + len(found[-1])) >= budget:
            break
        yield None
    share = searched / total * min(budget / max(count, 1), 1) if total else 1
    yield np.concatenate(found)[:budget], share


def _candidates(appearance: Appearance, orbit: Orbit) -> Iterator[tuple[Indices, int]]:
    """Fair samples, each with the number of points in all of them.

    Zoomed in, only from the blocks in view, so that the cost does not grow with the scan.
    """
    cloud = appearance.cloud
    order = appearance.cloud.order
    if cloud.has_blocks and not appearance.look.vote_shift:
        chosen = blocks_in_view(cloud.blocks, orbit, 0, (orbit.width, orbit.height))
        if cloud.blocks.sizes[chosen].sum() < len(order) / 8:
            order = cloud.blocks.members_of(chosen)
            steps = len(order) // POINTS_A_STEP * 2 + 1
            for step in np.random.default_rng(0).permutation(steps):
                yield np.random.default_rng(0).permutation(order[step::steps]), len(order)
            return
    for begin in range(0, len(order), POINTS_A_STEP):
        yield order[begin : begin + POINTS_A_STEP], len(order)
