"""The things in a room that are not furniture. Each stands on the origin and faces -y."""

import numpy as np

from octoseg.scenes.catalogue import Catalogue
from octoseg.scenes.indoor.supports import pedestal
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import (
    Mesh,
    box,
    centred,
    crumpled,
    cushion,
    directions,
    flakes,
    joined,
    moved,
    rod,
    sheet,
    slab,
)


def small_thing(rng: Rng, catalogue: Catalogue) -> Mesh:
    if (mesh := catalogue.draw(rng, "small", 0.25)) is not None:
        return mesh
    width = rng.log_between(0.08, 0.45)
    depth = rng.log_between(0.08, 0.35)
    height = rng.log_between(0.03, 0.4)
    kind = rng.weighted({"box": 4, "pot": 2, "heap": 3, "lamp": 0.7, "plant": 0.6, "screen": 0.7})
    if kind == "box":
        return box(centred(width), centred(depth), (0, height))
    if kind == "pot":
        return slab(depth * 0.7, depth * 0.7, (0, height), taper=rng.between(0.5, 1.4))
    if kind == "heap":
        return heap(rng, width + 0.1, depth + 0.1, height * 0.6 + 0.04)
    if kind == "screen":
        return screen(rng, rng.between(0.3, 0.6))
    return (lamp if kind == "lamp" else plant)(rng, rng.between(0.3, 0.7))


def floor_thing(rng: Rng, catalogue: Catalogue) -> Mesh:
    if (mesh := catalogue.draw(rng, "large", 0.3)) is not None:
        return mesh
    width = rng.between(0.22, 0.6)
    depth = rng.between(0.18, 0.45)
    height = rng.between(0.2, 0.65)
    kind = rng.weighted(
        {"boxes": 2.5, "bin": 3, "heap": 3, "lamp": 1.2, "plant": 1.2, "board": 0.6}
    )
    if kind == "boxes":
        carton = box(centred(width), centred(depth), (0, height * 0.7))
        layers = range(rng.pick([1, 1, 2, 3]))
        return joined(
            [moved(carton * 0.9**n, z=n * height * 0.62, angle=rng.around(0.5)) for n in layers]
        )
    if kind == "bin":
        outside = slab(depth + 0.08, depth, (0, height), rng.pick([0.3, 1]), rng.between(0.7, 1))
        return outside if rng.chance(0.3) else outside[outside[:, :, 2].min(axis=1) < height - 0.01]
    if kind == "heap":
        return heap(rng, width + 0.1, depth + 0.1, height * 0.8)
    if kind == "board":
        return moved(box(centred(width * 2), centred(0.04), (0, height * 2.5)), angle=-0.15, axis=0)
    return (lamp if kind == "lamp" else plant)(rng, rng.between(0.8, 1.9))


def heap(rng: Rng, width: float, depth: float, height: float) -> Mesh:
    """A bag, a coat or a pile of washing."""
    lump = cushion(centred(width), centred(depth), (-0.02, height), rng.between(0.5, 1))
    return crumpled(rng, lump, rng.between(0.2, 0.5), 0.12 * min(width, depth, height * 2))


def screen(rng: Rng, width: float) -> Mesh:
    foot = rng.between(0.04, 0.2)
    panel = box(centred(width), centred(rng.between(0.02, 0.07)), (foot, foot + width * 0.58))
    return joined(
        [panel, rod((0, 0.04, 0), (0, 0.04, foot + 0.1), 0.03), slab(0.25, 0.18, (0, 0.015))]
    )


def lamp(rng: Rng, height: float) -> Mesh:
    width = rng.between(0.16, 0.3) + 0.12 * height
    shade = slab(
        width * 0.8, width * 0.8, (height - width * 0.7, height), taper=rng.between(1, 1.6)
    )
    return joined([shade, pedestal(rng, width * 0.8, width * 0.8, height - 0.1)])


def plant(rng: Rng, height: float) -> Mesh:
    reach = height * rng.between(0.18, 0.38)
    leaves = directions(rng, 120) * rng.random((120, 1)) ** 0.5 * (reach, reach, height * 0.35)
    pot = slab(0.1 + height * 0.15, 0.1 + height * 0.15, (0, height * 0.25), taper=0.75)
    return joined([pot, moved(flakes(rng, leaves, 0.03 + height * 0.025), z=height * 0.62)])


def curtain(rng: Rng, width: float, bottom: float, top: float) -> Mesh:
    x = np.linspace(*centred(width), int(width / 0.035) + 2)
    y = np.sin(x * rng.between(18, 45) + np.sin(x * 7)) * rng.between(0.015, 0.07)
    return sheet(np.array([np.stack([x, y, np.full(len(x), z)], axis=1) for z in (bottom, top)]))


def fitting(rng: Rng, catalogue: Catalogue) -> Mesh:
    """A toilet, a basin or a bath."""
    if (mesh := catalogue.draw(rng, "fitting", 0.6)) is not None:
        return mesh
    kind = rng.pick(["toilet", "basin", "bath"])
    if kind == "toilet":
        tank = cushion(centred(0.42), (0.2, 0.4), (0.36, rng.between(0.7, 0.85)), 0.25)
        return joined([slab(0.38, 0.55, (0, 0.42), 0.85, taper=0.65), tank])
    if kind == "basin":
        return joined(
            [slab(0.55, 0.45, (0.68, 0.86), 0.5, taper=0.6), rod((0, 0.1, 0), (0, 0.1, 0.7), 0.08)]
        )
    length = rng.between(1.4, 1.8)
    rim = rng.between(0.4, 0.58)
    sides = [box(centred(length), centred(0.08, y), (0, rim)) for y in (-0.33, 0.33)]
    ends = [box(centred(0.1, x), centred(0.7), (0, rim)) for x in centred(length - 0.1)]
    return joined([*sides, *ends, box(centred(length), centred(0.7), (0, 0.1))])


def resting_places(rng: Rng, mesh: Mesh, per_square_metre: float) -> Mesh:
    """Random (n, 3) spots on the level faces of a mesh, clear of the floor."""
    normals = np.cross(mesh[:, 1] - mesh[:, 0], mesh[:, 2] - mesh[:, 0])
    is_level = (normals[:, 2] ** 2 > 0.9 * (normals**2).sum(axis=1)) & (mesh[:, 0, 2] > 0.33)
    # A board has two faces, hence a quarter of the cross product.
    faces = np.repeat(
        mesh, rng.poisson(np.abs(normals[:, 2]) / 4 * is_level * per_square_metre), axis=0
    )
    return np.asarray((faces * rng.dirichlet([1.5, 1.5, 1.5], len(faces))[:, :, None]).sum(axis=1))
