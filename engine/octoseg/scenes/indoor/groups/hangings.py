"""What hangs on a wall. Each has its back at y = 0."""

from octoseg.scenes.indoor import fittings, objects, shelving
from octoseg.scenes.indoor.furnisher import Furnisher, backed
from octoseg.scenes.indoor.groups.kitchen import Units
from octoseg.scenes.shapes import box, centred, joined, moved, rod
from octoseg.scenes.world import Part

# A board that stands out less than this is lost in a sensor's noise, and counts as wall.
LEAST_RELIEF = 0.025


def picture(furnisher: Furnisher) -> list[Part]:
    """Or a mirror, or a whiteboard with its tray."""
    rng = furnisher.rng
    width = rng.log_between(0.3, 2.4)
    low = rng.between(0.85, 1.5)
    relief = rng.log_between(0.015, 0.07)
    height = min(width * rng.between(0.5, 1.4), 1.25)
    board = [box(centred(width), (-relief, 0), (low, low + height))]
    if width > 1.1 and relief > LEAST_RELIEF and rng.chance(0.5):
        board.append(box(centred(width), (-relief - 0.06, 0), (low, low + 0.025)))
    return [Part("object" if relief > LEAST_RELIEF else "wall", joined(board))]


def wall_screen(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    width = rng.between(0.7, 1.7)
    low = rng.between(0.85, 1.4)
    reach = rng.between(0.07, 0.2)
    panel = box(centred(width), (-reach, 0.05 - reach), (low, low + 0.58 * width))
    bracket = box(centred(0.3), (0.01 - reach, 0), centred(0.2, low + 0.3 * width))
    return [Part("screen", joined([panel, bracket]))]


def wall_shelves(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    width = rng.log_between(0.5, 2.4)
    depth = rng.between(0.2, 0.35)
    if rng.chance(0.5):
        shelves = shelving.wall_boards(rng, width, depth, boards=rng.count(1, 3))
    else:
        shelves = shelving.shelves(rng, width, depth, height=rng.between(0.35, 1))
    return [Part("shelf", backed(shelves, left=0, z=rng.between(1.05, 1.5)))]


def wall_units(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    return [Part("cabinet", Units.random(rng).upper(rng, (0, furnisher.length(0.6, 2.6))))]


def hung_clothes(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    height = rng.between(0.6, 1.1)
    coat = objects.heap(rng, rng.between(0.3, 0.9), rng.between(0.16, 0.32), height)
    return [Part("object", backed(coat, left=0, z=rng.between(1.55, 1.85) - height))]


def towels(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    top = rng.between(0.9, 1.6)
    width = rng.between(0.25, 0.5)
    parts = []
    for n in range(rng.count(1, 2)):
        towel = fittings.curtain(rng, width, bottom=top - rng.between(0.3, 0.75), top=top)
        towel = moved(towel * (1, 0.3, 1), x=n * (width + 0.08), y=-0.09)
        rail = rod((n * (width + 0.08), -0.08, top), (n * (width + 0.08), 0, top), radius=0.015)
        parts.append(Part("object", joined([towel, rail])))
    return parts


def wall_box(furnisher: Furnisher) -> list[Part]:
    """A dispenser, a fuse box, a lamp or an air conditioner."""
    rng = furnisher.rng
    low = rng.between(0.6, 1.9)
    across = (-rng.between(0.08, 0.25), 0)
    rise = (low, low + rng.between(0.12, 0.45))
    return [Part("object", box(centred(rng.log_between(0.12, 0.8)), across, rise))]


def radiator(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    mesh = objects.radiator(rng, width=rng.between(0.5, 1.8), top=rng.between(0.5, 0.95))
    return [Part("object", mesh)]


def pipe(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    radius = rng.log_between(0.015, 0.06)
    if rng.chance(0.5):
        return [Part("clutter", rod((0, 0, 0), (0, 0, 2.3), radius))]
    z = rng.pick([0.15, rng.between(0.8, 2.2)])
    return [Part("clutter", rod((0, 0, z), (furnisher.length(1, 4), 0, z), radius))]
