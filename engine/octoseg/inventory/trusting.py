"""Instances within the classes that the scan's producer gave."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.formats import asprs
from octoseg.inventory.ground import asprs_codes
from octoseg.inventory.regions import (
    MIN_NEW_POINTS,
    nearest_within,
    open_points,
    regrouped,
    touching,
    touching_gap,
)
from octoseg.labels.instances import Ints
from octoseg.labels.labels import Labels
from octoseg.scan.scan import Scan

ADOPTION = 2.0  # metres to the instance that a point joins when its class has changed
# Low vegetation is mostly grass, so it makes no new instances.
SEEDING_CODES = (4, 5, asprs.BUILDING, 17)


def within_file_classes[AnyLabels: Labels](scan: Scan, labels: AnyLabels) -> AnyLabels:
    """Each point takes the producer's class. Where that is none, the model's stands, unless it is
    one that the producer has given to other points and would have given here.
    """
    codes = producers_codes(scan)
    is_open = open_points(scan, labels)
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


def _with_orphans_placed[AnyLabels: Labels](
    scan: Scan, labels: AnyLabels, is_open: NDArray[np.bool_], is_seed: NDArray[np.bool_]
) -> AnyLabels:
    """Points of an object's class join an instance of it nearby, or make new ones."""
    points = scan.local_points
    for number in np.unique(labels.semantic[is_open & is_seed]).tolist():
        is_in_class = is_open & (labels.semantic == number)
        orphans = np.flatnonzero(is_in_class & is_seed & (labels.instance == 0))
        hosts = np.flatnonzero(is_in_class & (labels.instance > 0))
        distances, nearest = nearest_within(points[orphans], points[hosts], reach=4 * ADOPTION)
        piece = touching(points[orphans, :2], np.zeros(len(orphans), int), gap=touching_gap(scan))
        # A piece that lies mostly out of reach is an object that the model missed.
        sizes = np.bincount(piece)
        beyond = np.bincount(piece, distances > ADOPTION)
        is_new = ((2 * beyond > sizes) & (sizes >= MIN_NEW_POINTS))[piece]
        is_adopted = ~is_new & ((2 * beyond <= sizes)[piece] & np.isfinite(distances))
        for column in (labels.instance, labels.confidence):
            column[orphans[is_adopted]] = column[hosts[nearest[is_adopted]]]
        labels = regrouped(labels, orphans[is_new], piece[is_new])
    return labels


def has_producers_codes(scan: Scan) -> bool:
    codes = asprs_codes(scan)
    return codes is not None and bool(np.isin(codes, list(asprs.CLASS_NAMES)).any())


def producers_codes(scan: Scan) -> Ints:
    codes = asprs_codes(scan)
    if codes is None or not has_producers_codes(scan):
        raise ScanError(f"{scan.name}: has no ASPRS classes to trust")
    return codes
