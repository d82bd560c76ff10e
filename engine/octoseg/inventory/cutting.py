"""Buildings cut along outlines."""

from dataclasses import replace

import numpy as np

from octoseg.errors import ScanError
from octoseg.inventory.ground import terrain_of, usable_points
from octoseg.inventory.kinds import Kind, kinds_of, points_of
from octoseg.inventory.polygons import NONE, Polygons
from octoseg.inventory.regions import (
    MIN_NEW_POINTS,
    nearest_within,
    open_points,
    regrouped,
    touching,
    touching_gap,
)
from octoseg.labels.instances import Floats, Ints
from octoseg.labels.labels import Labels, count_values
from octoseg.scan.scan import Scan

EAVES = 1.5  # metres that a roof may reach beyond its outline
MIN_OUTBUILDING = 6.0  # m² beyond the eaves, for what has no outline to be a building of its own
MIN_ROOF_HEIGHT = 1.0  # metres
MAX_BARE_SHARE = 0.1  # of the points in an outline that is a building's, and not a parcel's
# The share of an object that must lie in such outlines, for it to be a roof that the model mistook.
MIN_SHARE_INSIDE = 0.8
MIN_SHED_SHARE_INSIDE = 0.3  # if it is no plant, and the outline holds little else


def cut_along[AnyLabels: Labels](
    scan: Scan, labels: AnyLabels, polygons: Polygons, *, keep_classes: bool = False
) -> AnyLabels:
    """The building points in each polygon become one instance, or several if they stand apart."""
    if Kind.BUILDING not in kinds_of(labels):
        raise ScanError(
            f"{scan.name}: its labels have no class building to cut along outlines; "
            "use the aerial model, or trust the file's classes"
        )
    usable = np.flatnonzero(usable_points(scan))
    polygon = np.full(len(scan), NONE, dtype=np.int32)
    polygon[usable] = polygons.holding(scan.local_points.take(usable, axis=0))
    labels = labels if keep_classes else _with_missed_roofs(scan, labels, polygon)
    members = np.flatnonzero(points_of(labels, [Kind.BUILDING]) & open_points(scan, labels))
    plan = scan.local_points[members, :2]
    before = labels.instance[members]
    polygon = polygon[members]
    if (polygon == NONE).all():
        return labels
    # Eaves reach from a house into its parcel, and from any outline into the open.
    levels = polygons.levels()
    level = np.where(polygon == NONE, levels.max() + 1, levels[polygon])
    for outer in np.unique(level)[1:]:
        inside = np.flatnonzero(level < outer)
        outside = np.flatnonzero(level == outer)
        eaves, roofs = _eaves(scan, plan, before, inside=inside, outside=outside)
        polygon[eaves] = polygon[roofs]

    taken = np.flatnonzero(polygon != NONE)
    house = touching(plan[taken], polygon[taken], gap=touching_gap(scan))
    # A few points astray in a polygon go with its largest part.
    sizes = np.bincount(house)
    by_size = np.argsort(sizes[house], kind="stable")
    largest = np.zeros(len(polygons.names), dtype=house.dtype)
    largest[polygon[taken][by_size]] = house[by_size]
    house = np.where(sizes[house] < MIN_NEW_POINTS, largest[polygon[taken]], house)
    return regrouped(labels, members[taken], house)


def _eaves(
    scan: Scan, plan: Floats, before: Ints, inside: Ints, outside: Ints
) -> tuple[Ints, Ints]:
    """Those of the points outside that are eaves, and for each the nearest point inside."""
    # What lies outside is eaves, unless it belongs to something that reaches well beyond them.
    distances, nearest = nearest_within(plan[outside], plan[inside], reach=4 * EAVES)
    piece = touching(plan[outside], before[outside], gap=touching_gap(scan))
    beyond = np.bincount(piece, distances > EAVES) * scan.spacing**2
    is_joined = np.bincount(piece, distances < touching_gap(scan)) > 0
    is_eaves = (is_joined & (beyond < MIN_OUTBUILDING))[piece] & np.isfinite(distances)
    return outside[is_eaves], inside[nearest[is_eaves]]


def _with_missed_roofs[AnyLabels: Labels](
    scan: Scan, labels: AnyLabels, polygon: Ints
) -> AnyLabels:
    """Where an outline is roofed over, what the model took for a van or for ground is building."""
    inside = np.flatnonzero(polygon != NONE)
    kinds = np.array(kinds_of(labels))
    kind = kinds[labels.semantic[inside]]
    owners = labels.instance[inside]
    is_raised = terrain_of(scan, labels).heights(scan.local_points[inside]) > MIN_ROOF_HEIGHT
    is_bare = (owners == 0) & (kind != Kind.BUILDING) & ~is_raised
    counts = np.bincount(polygon[inside])
    is_roofed = (np.bincount(polygon[inside], is_bare) < MAX_BARE_SHARE * counts)[polygon[inside]]
    sizes = count_values(labels.instance)
    shares = np.bincount(owners[is_roofed], minlength=len(sizes)) / sizes.clip(min=1)
    is_plant = np.isin(kind, (Kind.TREE, Kind.SHRUB))
    is_shed = is_roofed & ~is_plant & (shares[owners] * sizes[owners] > counts[polygon[inside]] / 2)
    least = np.where(is_shed, MIN_SHED_SHARE_INSIDE, MIN_SHARE_INSIDE)
    is_mistaken = np.zeros(len(sizes), dtype=bool)
    is_mistaken[owners[(shares[owners] > least) & (owners > 0) & (kind != Kind.BUILDING)]] = True
    is_roof = is_mistaken[labels.instance]
    is_roof[inside] |= is_roofed & is_raised & (owners == 0) & ~is_plant & (kind != Kind.BUILDING)
    is_roof &= open_points(scan, labels)
    building = np.int32(np.argmax(kinds == Kind.BUILDING))
    return replace(labels, semantic=np.where(is_roof, building, labels.semantic))
