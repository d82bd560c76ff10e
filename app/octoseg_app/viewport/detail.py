"""Which points to draw: few while the camera moves, and all that fit once it rests."""

from collections.abc import Iterator

import numpy as np

from octoseg_app.state.appearance import Appearance, Indices
from octoseg_app.viewport.orbit import Orbit

MOVING_SECONDS, RESTING_SECONDS = 0.05, 0.5  # a frame
MIN_POINTS, MAX_POINTS = 40_000, 30_000_000
POINTS_A_STEP = 500_000  # that are checked between two turns of the event loop


class Budget:
    """Points a frame, following how long frames really take."""

    def __init__(self) -> None:
        self.moving, self.resting = 120_000, 1_000_000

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


def points_in_view(
    appearance: Appearance, orbit: Orbit, budget: int
) -> Iterator[tuple[Indices, float] | None]:
    """Yields None while it searches, then a fair sample of the points in view and its share."""
    cloud, found, count, searched = appearance.cloud, [], 0, 0
    while searched < len(cloud.order) and count < budget:
        indices = appearance.shown(cloud.order[searched : searched + POINTS_A_STEP])
        found.append(indices[orbit.sees(appearance.points(indices))])
        count, searched = count + len(found[-1]), min(searched + POINTS_A_STEP, len(cloud.order))
        yield None
    yield (
        np.concatenate(found)[:budget],
        searched / len(cloud.order) * min(budget / max(count, 1), 1),
    )
