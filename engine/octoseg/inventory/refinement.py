"""Labels improved with what the surveyor already has: the producer's classes, and outlines.

Neither changes a point that the user has reviewed.
"""

from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.formats import asprs
from octoseg.inventory.ground import asprs_codes, usable_points
from octoseg.inventory.kinds import Kind, kinds_of, points_of
from octoseg.inventory.options import InventoryOptions
from octoseg.inventory.polygons import NONE, Polygons, read_polygons
from octoseg.inventory.regions import nearest_within, touching
from octoseg.labels.instances import Ints
from octoseg.labels.labels import Labels
from octoseg.scan.scan import Scan

AnyLabels = TypeVar("AnyLabels", bound=Labels)

EAVES = 1.5  # metres that a roof may reach beyond its outline
MIN_OUTBUILDING = 6.0  # m² beyond the eaves, for what has no outline to be a building of its own
ADOPTION = 2.0  # metres to the instance that a point joins when its class has changed
MIN_NEW_POINTS = 20
UNSURE = 0.5  # the confidence of an instance that no model found
# Low vegetation is mostly grass, so it makes no new instances.
SEEDING_CODES = (4, 5, asprs.BUILDING, 17)


def check_inputs(scan: Scan, options: InventoryOptions) -> None:
    """Refuse now what `refined` would refuse after a long run."""
    if options.trust_classes:
        _producers_codes(scan)
    if options.polygons:
        read_polygons(scan, options)


def refined(scan: Scan, labels: AnyLabels, options: InventoryOptions) -> AnyLabels:
    if options.trust_classes:
        labels = within_file_classes(scan, labels)
    if options.polygons:
        labels = cut_along(scan, labels, read_polygons(scan, options))
    return labels


def cut_along(scan: Scan, labels: AnyLabels, polygons: Polygons) -> AnyLabels:
    """The building points in each polygon become one instance, or several if they stand apart."""
    if Kind.BUILDING not in kinds_of(labels):
        raise ScanError(
            f"{scan.name}: its labels have no class building to cut along outlines; "
            "use the aerial model, or trust the file's classes"
        )
    members = np.flatnonzero(points_of(labels, [Kind.BUILDING]) & _is_open(scan, labels))
    plan = scan.local_points[members, :2]
    before = labels.instance[members]
    polygon = polygons.holding(plan)
    inside = np.flatnonzero(polygon != NONE)
    outside = np.flatnonzero(polygon == NONE)
    if not len(inside):
        return labels
    # What lies outside is eaves, unless it belongs to something that reaches well beyond them.
    distances, nearest = nearest_within(plan[outside], plan[inside], reach=4 * EAVES)
    piece = touching(plan[outside], before[outside], gap=_gap(scan))
    beyond = np.bincount(piece, distances > EAVES) * scan.spacing**2
    is_joined = np.bincount(piece, distances < _gap(scan)) > 0
    is_eaves = (is_joined & (beyond < MIN_OUTBUILDING))[piece] & np.isfinite(distances)
    polygon[outside[is_eaves]] = polygon[inside[nearest[is_eaves]]]

    taken = np.flatnonzero(polygon != NONE)
    house = touching(plan[taken], polygon[taken], gap=_gap(scan))
    # A few points astray in a polygon go with its largest part.
    sizes = np.bincount(house)
    by_size = np.argsort(sizes[house], kind="stable")
    largest = np.zeros(len(polygons.names), dtype=house.dtype)
    largest[polygon[taken][by_size]] = house[by_size]
    house = np.where(sizes[house] < MIN_NEW_POINTS, largest[polygon[taken]], house)
    return _regrouped(labels, members[taken], house)


def within_file_classes(scan: Scan, labels: AnyLabels) -> AnyLabels:
    """Each point takes the producer's class. Where that is none, the model's stands, unless it is
    one that the producer has given to other points and would have given here.
    """
    codes = _producers_codes(scan)
    is_open = _is_open(scan, labels)
    classes = list(labels.classes)
    semantic = labels.semantic.copy()
    other = classes.index("clutter") if "clutter" in classes else 0
    names_of = {code: (name,) for name, code in asprs.STANDARD_CODES.items()} | asprs.CLASS_NAMES
    for code in np.unique(codes[is_open]).tolist():
        if code <= asprs.UNCLASSIFIED:
            continue
        names = names_of.get(code, ())
        allowed = [index for index, known in enumerate(labels.all_names) if set(known) & set(names)]
        names = names if allowed or not labels.numbers else ()  # a schema takes no new class
        if names and names[0] not in classes and not allowed:
            classes.append(names[0])
        allowed.sort(key=lambda index: names[0] not in labels.all_names[index])
        usual = allowed[0] if allowed else classes.index(names[0]) if names else 0
        is_coded = is_open & (codes == code)
        semantic[is_coded & ~np.isin(labels.semantic, allowed)] = usual
        if code in (asprs.GROUND, asprs.BUILDING):
            semantic[is_open & (codes <= asprs.UNCLASSIFIED) & (labels.semantic == usual)] = other

    is_changed = semantic != labels.semantic
    instance = np.where(is_changed, 0, labels.instance).astype(np.int32)
    confidence = np.where(is_changed, 1, labels.confidence).astype(np.float32)
    # What is left of an instance that the producer mostly denies is only crumbs.
    is_crumb = 4 * np.bincount(instance, minlength=labels.instance.max() + 1) < np.bincount(
        labels.instance
    )
    instance[is_crumb[instance] & is_open] = 0
    added = ((),) * (len(classes) - len(labels.classes))
    labels = replace(
        labels,
        instance=instance,
        semantic=semantic,
        confidence=confidence,
        classes=tuple(classes),
        former_names=labels.former_names and labels.former_names + added,
    )
    return _with_orphans_placed(scan, labels, is_open, is_seed=np.isin(codes, SEEDING_CODES))


def _with_orphans_placed(
    scan: Scan, labels: AnyLabels, is_open: NDArray[np.bool_], is_seed: NDArray[np.bool_]
) -> AnyLabels:
    """Points of an object's class join an instance of it nearby, or make new ones."""
    points = scan.local_points
    for number in np.unique(labels.semantic[is_open & is_seed]).tolist():
        is_in_class = is_open & (labels.semantic == number)
        orphans = np.flatnonzero(is_in_class & is_seed & (labels.instance == 0))
        hosts = np.flatnonzero(is_in_class & (labels.instance > 0))
        distances, nearest = nearest_within(points[orphans], points[hosts], reach=4 * ADOPTION)
        piece = touching(points[orphans, :2], np.zeros(len(orphans), int), gap=_gap(scan))
        # A piece that lies mostly out of reach is an object that the model missed.
        sizes = np.bincount(piece)
        beyond = np.bincount(piece, distances > ADOPTION)
        is_new = ((2 * beyond > sizes) & (sizes >= MIN_NEW_POINTS))[piece]
        is_adopted = ~is_new & ((2 * beyond <= sizes)[piece] & np.isfinite(distances))
        for column in (labels.instance, labels.confidence):
            column[orphans[is_adopted]] = column[hosts[nearest[is_adopted]]]
        labels = _regrouped(labels, orphans[is_new], piece[is_new])
    return labels


def _regrouped(labels: AnyLabels, points: Ints, groups: Ints) -> AnyLabels:
    """Each group of the points becomes an instance. One that is an instance already stays so."""
    if not len(points):
        return labels
    _, firsts, groups = np.unique(groups, return_index=True, return_inverse=True)
    sizes = np.bincount(groups)
    before = labels.instance[points]
    old_ids = before[firsts]
    is_same = np.bincount(groups, before != old_ids[groups]) == 0
    is_same &= (old_ids > 0) & (np.bincount(labels.instance)[old_ids] == sizes)
    ids = np.where(is_same, old_ids, labels.instance.max() + np.cumsum(~is_same))
    confidences = np.bincount(groups, np.where(before > 0, labels.confidence[points], UNSURE))
    instance = labels.instance.copy()
    semantic = labels.semantic.copy()
    confidence = labels.confidence.copy()
    instance[points] = ids[groups]
    semantic[points] = semantic[points[firsts]][groups]
    confidence[points] = (confidences / sizes)[groups]
    return replace(labels, instance=instance, semantic=semantic, confidence=confidence)


def _producers_codes(scan: Scan) -> Ints:
    codes = asprs_codes(scan)
    if codes is None or not np.isin(codes, list(asprs.CLASS_NAMES)).any():
        raise ScanError(f"{scan.name}: has no ASPRS classes to trust")
    return codes


def _is_open(scan: Scan, labels: Labels) -> NDArray[np.bool_]:
    is_usable = usable_points(scan)
    return is_usable if labels.reviewed is None else is_usable & (labels.reviewed == 0)


def _gap(scan: Scan) -> float:
    """Metres between points that still touch."""
    return max(1.0, 2 * scan.spacing)
