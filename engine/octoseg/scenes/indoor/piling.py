"""Putting things down on the furniture."""

import numpy as np

from octoseg.ops.rays import cast_rays
from octoseg.scenes.indoor import objects
from octoseg.scenes.indoor.furnisher import Furnisher
from octoseg.scenes.indoor.room import Room
from octoseg.scenes.shapes import Mesh, Points, extent, joined, moved
from octoseg.scenes.world import Part

# Tries a square metre, in the untidiest room.
DENSITIES = {
    "table": 16, "counter": 12, "cabinet": 8, "shelf": 4, "appliance": 2,
    "bed": 0.9, "sofa": 0.8, "chair": 0.45,
}  # fmt: skip
WORKTOPS = ("table", "counter")
SOFT = ("bed", "sofa", "chair")
MOST_A_PIECE = 36


def pile_things(furnisher: Furnisher, room: Room) -> None:
    rng = furnisher.rng
    for number, host in enumerate(list(room.parts)):
        if host.label not in DENSITIES:
            continue
        bounds = extent(host.mesh)
        area = np.prod(bounds[1, :2] - bounds[0, :2])
        expected = area * DENSITIES[host.label] * furnisher.disorder * rng.between(0.3, 1.25) ** 2
        if host.label == "table" and bounds[1, 2] > 0.6:
            _stow_under(furnisher, room, bounds, rng.poisson(area * furnisher.disorder * 0.6))
        count = min(rng.poisson(expected), MOST_A_PIECE)
        if not count or bounds[1, 2] > 2.1:
            continue
        for x, y, z in _resting_places(furnisher, host.mesh, bounds, count):
            if host.label in WORKTOPS and rng.chance(0.25):
                papers = moved(objects.papers(rng), x=x, y=y, z=z, angle=rng.angle())
                room.parts[number] = Part(host.label, joined([room.parts[number].mesh, papers]))
                continue
            thing = _thing_for(furnisher, host.label)
            angle = rng.angle() if rng.chance(0.5) else rng.count(0, 3) * np.pi / 2
            _put(
                room, Part(thing.label, moved(thing.mesh, x=x, y=y, z=z, angle=angle)), host=bounds
            )


def _stow_under(furnisher: Furnisher, room: Room, table: Points, count: int) -> None:
    rng = furnisher.rng
    for x, y in table[0, :2] + np.ptp(table, axis=0)[:2] * rng.uniform(0.15, 0.85, (count, 2)):
        thing = rng.pick([objects.carton, objects.bag, objects.waste_bin])(rng)
        _put(room, Part("object", moved(thing, x=x, y=y, angle=rng.around(0.3))), host=table)


def _put(room: Room, thing: Part, host: Points) -> None:
    """Add it, unless it cuts into the box of something other than its host."""
    box = extent(thing.mesh)
    is_host = (room.taken == host).all(axis=(1, 2))
    if room.holds(box) and not (room.collisions(box) & ~is_host).any():
        room.parts.append(thing)
        room.reserve(box[None])


def _thing_for(furnisher: Furnisher, host: str) -> Part:
    rng = furnisher.rng
    if host in SOFT and rng.chance(0.8):
        soft = rng.pick([objects.soft_pile, objects.soft_pile, objects.bag])(rng)
        return Part("object", soft * (0.75 if host == "chair" else 1))
    if host not in SOFT and rng.chance(0.14 if host == "counter" else 0.04):
        return Part("appliance", furnisher.small_appliance())
    if rng.chance(0.1):
        return Part("object", rng.pick([objects.carton, objects.bag])(rng) * 0.85)
    return Part("object", furnisher.small_object())


def _resting_places(furnisher: Furnisher, mesh: Mesh, bounds: Points, count: int) -> Points:
    """Up to `count` spots, (n, 3), that are level when seen from above and clear of the floor."""
    low, high = bounds
    margin = np.minimum((high - low) * 0.3, 0.14)
    spots = furnisher.rng.uniform(low + margin, high - margin, (count, 3))
    spots[:, 2] = high[2] + 0.1
    origins = (spots[:, None] + [(0, 0, 0), (0.06, 0.06, 0), (-0.06, -0.06, 0)]).reshape(-1, 3)
    down = np.tile((0, 0, -1), (len(origins), 1))
    drops, _ = cast_rays(mesh, np.zeros(len(mesh), dtype=bool), origins, down)
    drops = np.minimum(drops.reshape(count, 3), high[2] + 0.1)
    spots[:, 2] -= drops[:, 0]
    return np.asarray(spots[(np.ptp(drops, axis=1) < 0.06) & (spots[:, 2] > 0.25)])
