"""What seats and tops stand on. Each holds up a `width` by `depth` surface at `height`."""

import math

from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Mesh, box, centred, joined, moved, rod, slab


def _mirrored(mesh: Mesh) -> Mesh:
    return joined([mesh, mesh * (-1, 1, 1)])


def legs(rng: Rng, width: float, depth: float, height: float) -> Mesh:
    radius = rng.between(0.01, 0.028 if width < 0.7 else 0.05)
    inset = radius + rng.pick([0, rng.between(0, 0.15)]) * min(width, depth)
    x = width / 2 - inset
    y = depth / 2 - inset
    splay = rng.pick([0, rng.between(0, 0.16)]) * height
    side = [rod((x + splay, end * (y + splay), 0), (x, end * y, height), radius) for end in (-1, 1)]
    if rng.chance(0.25):
        side.append(rod((x, -y, height * 0.35), (x, y, height * 0.35), radius * 0.7))
    return _mirrored(joined(side))


def sled(rng: Rng, width: float, depth: float, height: float) -> Mesh:
    x = width / 2 - rng.between(0.02, 0.12) * width
    y = depth / 2 - 0.03
    radius = rng.between(0.012, 0.035)
    posts = rng.pick([[-y], [-y, y], [0.0]])
    side = [rod((x, -y, radius), (x, y, radius), radius)]
    return _mirrored(joined(side + [rod((x, at, 0), (x, at, height), radius) for at in posts]))


def pedestal(rng: Rng, width: float, depth: float, height: float) -> Mesh:
    reach = min(width, depth, 1.0) * rng.between(0.4, 0.68)
    parts = [rod((0, 0, 0.05), (0, 0, height), rng.between(0.025, 0.05 if width < 0.7 else 0.14))]
    if rng.chance(0.3):
        return joined([*parts, slab(reach * 1.5, reach * 1.5, (0, 0.04))])
    spokes = rng.count(3, 5)
    start = rng.angle()
    for angle in (start + 2 * math.pi * spoke / spokes for spoke in range(spokes)):
        parts.append(
            rod(
                (0, 0, min(0.14, height)),
                (reach * math.cos(angle), reach * math.sin(angle), 0.04),
                0.025,
            )
        )
    return joined(parts)


def castors(rng: Rng, width: float, depth: float, height: float) -> Mesh:
    """The five-armed base of an office chair, with the mechanism under the seat."""
    reach = max(width, depth) * rng.between(0.55, 0.68)
    arm = rod((0, 0, 0.15), (reach, 0, 0.08), rng.between(0.018, 0.032))
    arm = joined([arm, box(centred(0.055, reach), centred(0.055), (0, 0.08))])
    start = rng.angle()
    return joined(
        [
            rod((0, 0, 0.08), (0, 0, height), rng.between(0.025, 0.04)),
            box(centred(0.2), (-0.1, depth / 2), (height - 0.06, height)),
            *(moved(arm, angle=start + 2 * math.pi * n / 5) for n in range(5)),
        ]
    )


def crossed(rng: Rng, width: float, depth: float, height: float) -> Mesh:
    """Folding legs, or trestles."""
    x = width / 2 - rng.between(0.02, 0.15) * width
    y = depth / 2 - 0.03
    radius = rng.between(0.012, 0.03)
    top = -y if rng.chance(0.7) else 0
    side = [rod((x, end * y, 0), (x, end * top, height), radius) for end in (-1, 1)]
    return _mirrored(joined(side))


def panels(rng: Rng, width: float, depth: float, height: float) -> Mesh:
    x = width / 2 - rng.pick([0.02, rng.between(0.05, 0.25) * width])
    parts = [
        _mirrored(
            box(
                centred(rng.between(0.02, 0.07), x),
                centred(depth * rng.between(0.6, 1)),
                (0, height),
            )
        )
    ]
    if rng.chance(0.5):
        screen = centred(0.02, rng.pick([0, depth / 2 - 0.05]))
        parts.append(box((-x, x), screen, (height * rng.between(0, 0.65), height)))
    return joined(parts)
