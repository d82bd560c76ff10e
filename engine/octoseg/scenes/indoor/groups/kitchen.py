"""Fitted kitchens and laundries. A flush run of units is one cabinet, under one counter."""

import math
from dataclasses import dataclass

from octoseg.scenes import world
from octoseg.scenes.indoor import cases, fittings, plumbing
from octoseg.scenes.indoor.furnisher import Furnisher, backed, spread
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Mesh, Span, box, centred, extent, joined, moved, width_of
from octoseg.scenes.world import Part

BASIN_DEPTH = 0.2


@dataclass(frozen=True, kw_only=True)
class Units:
    """The measures that the units of one room share. They are built with their back at y = 0."""

    depth: float
    height: float
    worktop: float  # its thickness
    upper_depth: float
    upper_rise: Span

    @classmethod
    def random(cls, rng: Rng) -> "Units":
        low = rng.between(1.32, 1.55)
        return cls(
            depth=rng.between(0.55, 0.68),
            height=rng.between(0.84, 0.95),
            worktop=rng.between(0.035, 0.06),
            upper_depth=rng.between(0.3, 0.4),
            upper_rise=(low, min(low + rng.between(0.55, 1), 2.3)),
        )

    def base(self, rng: Rng, span: Span, has_sink: bool) -> list[Part]:
        """A cabinet, its counter, and perhaps a sink let into it."""
        left, right = span
        under = self.height - self.worktop
        body = backed(cases.closed_cabinet(rng, right - left, self.depth, under, fitted=True), left)
        across = (-self.depth - rng.between(0.01, 0.04), 0)
        rise = (under, self.height)
        top = [box(span, (-0.025, 0), (under, self.height + rng.pick([0, 0.1])))]
        if not has_sink or right - left < 0.6:
            return [Part("cabinet", body), Part("counter", joined([*top, box(span, across, rise)]))]
        width = min(rng.between(0.42, 0.85), right - left - 0.12)
        hole_x = centred(width, rng.between(left + width / 2 + 0.05, right - width / 2 - 0.05))
        hole_y = (0.06 - self.depth, -0.08)
        top += [box(x, across, rise) for x in ((left, hole_x[0]), (hole_x[1], right))]
        top += [box(hole_x, y, rise) for y in ((across[0], hole_y[0]), (hole_y[1], 0))]
        sink = plumbing.inset_sink(rng, width, depth=hole_y[1] - hole_y[0])
        is_lid = body[:, :, 2].min(axis=1) > self.height - BASIN_DEPTH
        is_lid &= body[:, :, 2].min(axis=1) == body[:, :, 2].max(axis=1)
        return [
            Part("cabinet", body[~is_lid]),
            Part("counter", joined(top)),
            Part("sink", moved(sink, x=sum(hole_x) / 2, y=sum(hole_y) / 2, z=self.height)),
        ]

    def upper(self, rng: Rng, span: Span, low: float = 0) -> Mesh:
        low = max(low, self.upper_rise[0])
        height = max(self.upper_rise[1] - low, 0.25)
        body = cases.closed_cabinet(rng, span[1] - span[0], self.upper_depth, height, foot=0)
        return backed(body, left=span[0], z=low)


def kitchen_run(furnisher: Furnisher) -> list[Part]:
    return _run(furnisher, Units.random(furnisher.rng), length=furnisher.length(1.6, 5))


def corner_kitchen(furnisher: Furnisher) -> list[Part]:
    """Two runs that meet in the corner on the right."""
    rng = furnisher.rng
    units = Units.random(rng)
    first = _run(furnisher, units, length=furnisher.length(2, 4.5))
    first = world.moved(first, x=-world.extent(first)[1, 0])
    span = (units.depth, units.depth + rng.between(0.6, 2))
    wing = world.moved(units.base(rng, span, has_sink=rng.chance(0.4)), angle=-math.pi / 2)
    # The wing carries on the last cabinet and counter of the first run.
    for part in wing[:2]:
        last = max(
            n for n, other in enumerate(first) if other.label == part.label and _is_low(other)
        )
        first[last] = Part(part.label, joined([first[last].mesh, part.mesh]))
    if rng.chance(0.6):
        upper = moved(units.upper(rng, (units.upper_depth, span[1])), angle=-math.pi / 2)
        hung = [n for n, part in enumerate(first) if part.label == "cabinet" and not _is_low(part)]
        if hung and extent(first[hung[-1]].mesh)[1, 0] > -0.1:
            upper = joined([first.pop(hung[-1]).mesh, upper])
        first.append(Part("cabinet", upper))
    return first + wing[2:]


def island(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    units = Units.random(rng)
    length = rng.between(1.1, 2.6)
    parts = units.base(rng, centred(length), has_sink=rng.chance(0.3))
    overhang = rng.between(0.05, 0.4)
    bar = rng.pick([units.height, units.height, rng.between(1, 1.15)])
    parts[0] = Part(
        "cabinet", joined([parts[0].mesh, box(centred(length), (0, 0.03), (0, bar - 0.05))])
    )
    ledge = box(centred(length), (-0.05, overhang), (bar - 0.05, bar))
    parts[1] = Part("counter", joined([parts[1].mesh, ledge]))
    if rng.chance(0.5):
        stool = furnisher.chair(office_share=0)
        for x in spread(length, pitch=0.6):
            parts += furnisher.seat(stool, x=x, y=overhang + 0.1, angle=0)
    return parts


def lone_appliance(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    return [Part("appliance", furnisher.drawn_or("appliance", lambda: fittings.fridge(rng)))]


def washers(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    washer = fittings.washer(rng)
    pitch = width_of(washer) + rng.between(0.02, 0.1)
    levels = [0, extent(washer)[1, 2]][: 1 + rng.chance(0.2)]
    columns = range(rng.pick([1, 2, 2, 3, 4]))
    return [Part("appliance", moved(washer, x=n * pitch, z=z)) for n in columns for z in levels]


def _is_low(part: Part) -> bool:
    return bool(part.mesh[..., 2].min() < 1.1)


def _run(furnisher: Furnisher, units: Units, length: float) -> list[Part]:
    """From left to right: something tall, units, a stove, units. It ends with units."""
    rng = furnisher.rng
    parts = []
    left = 0.0
    has_uppers = rng.chance(0.8)
    if length > 2.4 and rng.chance(0.15):
        left = rng.between(0.45, 0.7)
        larder = cases.closed_cabinet(rng, left, units.depth, units.upper_rise[1], fitted=True)
        parts.append(Part("cabinet", backed(larder, left=0)))
    if length - left > 1.8 and rng.chance(0.55):
        fridge = backed(fittings.fridge(rng), left=left + 0.02)
        parts.append(Part("appliance", fridge))
        right, _, top = extent(fridge)[1]
        if has_uppers and top < 1.9 and rng.chance(0.4):
            parts.append(Part("cabinet", units.upper(rng, (left, right), low=top + 0.06)))
        left = right + rng.between(0.01, 0.06)
    spans = [(left, length)]
    uppers = []
    if length - left > 1.7 and rng.chance(0.7):
        width = rng.between(0.52, 0.78)
        start = rng.between(left + 0.3, length - width - 0.62)
        spans = [(left, start), (start + width, length)]
        stove = fittings.stove(rng, width - 0.02, units.depth + rng.between(0, 0.08), units.height)
        parts.append(Part("appliance", backed(stove, left=start + 0.01)))
        low = rng.between(1.4, 1.6)
        if rng.chance(0.7):
            hood = fittings.hood(rng, width)
            parts.append(Part("appliance", backed(hood, left=start, z=low)))
            low += extent(hood)[1, 2]
        if low < 2 and rng.chance(0.7):
            uppers.append(units.upper(rng, (start, start + width), low=low))
    longest = max(spans, key=lambda span: span[1] - span[0])
    for span in spans:
        parts += units.base(rng, span, has_sink=span == longest and rng.chance(0.7))
    if has_uppers:
        is_joined = bool(uppers)
        uppers += [units.upper(rng, span) for span in spans]
        parts += [Part("cabinet", mesh) for mesh in ([joined(uppers)] if is_joined else uppers)]
    return parts
