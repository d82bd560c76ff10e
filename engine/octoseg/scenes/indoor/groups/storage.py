"""Cabinets and shelves, alone and in runs, and what is left on the floor."""

from octoseg.scenes.indoor import cases, objects
from octoseg.scenes.indoor.furnisher import Furnisher, backed, spread
from octoseg.scenes.indoor.shelving import shelves, wall_boards
from octoseg.scenes.shapes import box, centred, extent, joined, moved, rod, width_of
from octoseg.scenes.world import Part


def cabinets(furnisher: Furnisher) -> list[Part]:
    return _run(furnisher, shelf_share=0.12)


def shelving(furnisher: Furnisher) -> list[Part]:
    return _run(furnisher, shelf_share=0.9)


def built_in_wardrobe(furnisher: Furnisher) -> list[Part]:
    """In an alcove, so that only its front shows."""
    rng = furnisher.rng
    width = furnisher.length(1.4, 4) - 0.6
    depth = rng.between(0.5, 0.65)
    wardrobe = cases.closed_cabinet(rng, width, depth, height=rng.between(1.9, 2.29))
    reveal = (rng.between(-0.08, 0.15) - depth / 2, depth / 2)
    spans = [(-width / 2 - rng.between(0.1, 0.4), -width / 2), (width / 2, width / 2 + 0.15)]
    return [Part("cabinet", wardrobe), *(Part("wall", box(x, reveal, (0, 2.3))) for x in spans)]


def clothes_rail(furnisher: Furnisher) -> list[Part]:
    """On its own stand, or in an open closet under a shelf."""
    rng = furnisher.rng
    width = furnisher.length(0.7, 1.8)
    top = rng.between(1.4, 1.75)
    clothes = [rod((-width / 2, 0, top), (width / 2, 0, top), radius=0.015)]
    for x in spread(width * rng.between(0.6, 1), pitch=0.14):
        length = rng.between(0.6, 1.15)
        clothes.append(moved(objects.heap(rng, 0.2, 0.5, length), x=x, z=top - length))
    if rng.chance(0.4):
        posts = [rod((x, 0, 0), (x, 0, top), radius=0.015) for x in centred(width)]
        return [Part("object", joined(clothes + posts))]
    sides = [box(centred(0.1, x), centred(0.65), (0, 2.3)) for x in centred(width + 0.1)]
    board = moved(wall_boards(rng, width, depth=0.4, boards=1), y=0.12, z=top + 0.12)
    return [Part("object", joined(clothes)), Part("shelf", board), Part("wall", joined(sides))]


def floor_object(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    angle = rng.pick([0, rng.around(0.3), rng.angle()])
    return [Part("object", moved(furnisher.floor_object(), angle=angle))]


def jumble(furnisher: Furnisher) -> list[Part]:
    """Bags, boxes and clothes that lean on each other."""
    rng = furnisher.rng
    parts = []
    left = 0.0
    for _ in range(rng.count(2, 4)):
        thing = rng.pick([objects.carton, objects.bag, objects.soft_pile, objects.suitcase])(rng)
        thing = backed(moved(thing, angle=rng.around(0.4)), left)
        parts.append(Part("object", moved(thing, y=-rng.between(0, 0.15))))
        left += width_of(thing) * rng.between(0.85, 1.05)
    return parts


def box_stack(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    parts = []
    top = 0.0
    for layer in range(rng.count(2, 4)):
        carton = objects.carton(rng) * 0.9**layer
        x = rng.around(0.06)
        parts.append(Part("object", moved(carton, x=x, z=top, angle=rng.around(0.3))))
        top += extent(carton)[1, 2]
    return parts


def bin_row(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    waste_bin = objects.waste_bin(rng) * rng.between(1, 1.7)
    pitch = width_of(waste_bin) + rng.between(0.02, 0.12)
    return [Part("object", moved(waste_bin, x=n * pitch)) for n in range(rng.count(2, 3))]


def _run(furnisher: Furnisher, shelf_share: float) -> list[Part]:
    """Pieces side by side. They differ in size or kind: equal, flush units count as one."""
    rng = furnisher.rng
    parts: list[Part] = []
    left = 0.0
    for _ in range(rng.pick([1, 1, 1, 2, 2, 3])):
        piece = _piece(furnisher, is_shelf=rng.chance(shelf_share))
        if parts and left + width_of(piece.mesh) > furnisher.longest:
            break
        parts.append(Part(piece.label, backed(piece.mesh, left)))
        left += width_of(piece.mesh) + rng.log_between(0.003, 0.1)
    return parts


def _piece(furnisher: Furnisher, is_shelf: bool) -> Part:
    rng = furnisher.rng
    height = rng.between(*rng.pick([(0.45, 0.8), (0.7, 1.1), (0.8, 1.5), (1.5, 2.2), (1.7, 2.25)]))
    width = furnisher.length(0.4, 1.8) if rng.chance(0.85) else furnisher.length(1.8, 4)
    if is_shelf:
        depth = rng.log_between(0.24, 0.55)
        shelf = furnisher.drawn_or("shelf", lambda: shelves(rng, width, depth, height), share=0.15)
        return Part("shelf", shelf)
    depth = rng.between(0.35, 0.68)
    cabinet = furnisher.drawn_or(
        "cabinet", lambda: cases.closed_cabinet(rng, width, depth, height), share=0.25
    )
    return Part("cabinet", cabinet)
