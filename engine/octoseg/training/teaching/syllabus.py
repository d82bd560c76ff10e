"""How the user's classes relate to the model's: which are new, and which only have a new name."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from scipy.spatial import KDTree

from octoseg.labels.labels import Labels
from octoseg.metrics.classes import confusion
from octoseg.models.spec import ClassSpec, ModelSpec
from octoseg.ops.cells import voxelize
from octoseg.settings import Settings
from octoseg.training.teaching.labelled_scan import HALF_SIDE, Piece

SAME_CLASS_SHARE = 0.7  # of each in the other, for a class to be only another's new name
SAME_CLASS_SIZES = 4.0  # how much their objects' sizes may differ
DISPUTED_SHARE = 0.05  # of a user's class that the model takes for another


class Reading(NamedTuple):
    """A piece, and what the model made of it before teaching."""

    piece: Piece
    opinion: Labels


class Specimen(NamedTuple):
    voxels: int
    spread: float  # mean metres from its centre
    gap: float  # to the centre of the next of its class


@dataclass(frozen=True)
class Syllabus:
    spec: ModelSpec  # the old classes in their places, then the new
    renames: dict[str, str]  # old to new
    taken_for: dict[str, Counter[str]]  # for each of the user's classes, by its points

    def disputed(self, name: str) -> tuple[str, ...]:
        """The classes that a point may have, of which only the model says that it is `name`."""
        others = (
            own
            for own, counts in self.taken_for.items()
            if counts[name] > DISPUTED_SHARE * counts.total()
        )
        return tuple(dict.fromkeys([name, *others]))


def draw_up(readings: Sequence[Reading], base: ModelSpec) -> Syllabus:
    specimens = _specimens([own.piece for own in readings], base.voxel_size)
    renames = _renames(readings, base, specimens)
    classes = [replace(own, name=renames.get(own.name, own.name)) for own in base.classes]
    taken_for: dict[str, Counter[str]] = defaultdict(Counter)
    for piece, opinion in readings:
        pairs = opinion.semantic[piece.is_truth], piece.scene.semantic[piece.is_truth]
        counts = confusion(*pairs, max(len(opinion.classes), len(piece.classes)))
        for true, said in np.argwhere(counts):
            if true and said and not is_group(piece.classes[true], base):
                taken_for[piece.classes[true]][classes[said - 1].name] += int(counts[true, said])

    settings = Settings().changed(base.settings)
    new = [name for name in taken_for if name not in {own.name for own in classes}]
    classes += [_new_class(name, specimens[name], settings.radius) for name in new]
    sizes = ([own.voxels for own in specimens[name]] for name in new if specimens[name])
    smallest = min((max(min(own), np.mean(own) / 8) for own in sizes), default=np.inf)  # no crumb
    min_size = int(max(min(settings.min_size, smallest / 2), 2))
    spec = replace(base, classes=tuple(classes), settings={**base.settings, "min_size": min_size})
    return Syllabus(spec, renames, dict(taken_for))


def is_group(name: str, spec: ModelSpec) -> bool:
    """As ASPRS's vegetation is "shrub+tree"."""
    return "+" in name and set(name.split("+")) <= set(spec.class_names)


def _new_class(name: str, specimens: list[Specimen], radius: float) -> ClassSpec:
    """Votes scatter with an object's size, and must not reach those of its neighbour."""
    if not specimens:
        return ClassSpec(name, is_object=False)
    voxels, spreads, gaps = np.array(specimens).T
    wanted = min(0.3 * np.median(spreads), 0.2 * gaps.min())
    return ClassSpec(
        name, True, float(voxels.mean().round()), float(np.clip(wanted / radius, 0.6, 4))
    )


def _specimens(pieces: Sequence[Piece], size: float) -> dict[str, list[Specimen]]:
    """The user's instances by class, each from the piece that holds most of it."""
    best: dict[tuple[int, int, str], Specimen] = {}
    for piece in pieces:
        scene = piece.scene.subset(piece.is_truth & (piece.scene.instance > 0))
        for semantic in np.unique(scene.semantic):
            ids = np.unique(scene.instance[scene.semantic == semantic])
            members = [scene.points[scene.instance == number] for number in ids]
            centres = np.array([own.mean(axis=0) for own in members])
            gaps = KDTree(centres).query(centres, k=2)[0][:, 1]
            for number, own, centre, gap in zip(ids, members, centres, gaps, strict=True):
                voxels = len(voxelize(torch.from_numpy(own), size))
                found = Specimen(voxels, float(np.linalg.norm(own - centre, axis=1).mean()), gap)
                key = piece.source, int(number), piece.classes[semantic]
                best[key] = max(best.get(key, found), found)
    by_class = defaultdict(list)
    for (_, _, name), specimen in best.items():
        by_class[name].append(specimen)
    return by_class


def _renames(
    readings: Sequence[Reading], base: ModelSpec, specimens: dict[str, list[Specimen]]
) -> dict[str, str]:
    """Where the user's new class is, it is nearly all of one of the model's, and the reverse."""
    listed = dict.fromkeys(name for own in readings for name in own.piece.classes)
    vouched: Counter[str] = Counter()
    for piece, _ in readings:
        vouched.update(
            dict(
                zip(piece.classes, np.bincount(piece.scene.semantic[piece.is_truth]), strict=False)
            )
        )
    renames: dict[str, str] = {}
    for name in (own for own in listed if own not in base.class_names and not is_group(own, base)):
        # A class that was renamed as a whole need not have been vouched for.
        both, said = _overlaps(readings, name, only_truth=bool(vouched[name]), size=base.voxel_size)
        index = both[1:].argmax() + 1
        old, sizes = base.classes[index - 1], [own.voxels for own in specimens[name]]
        # Crumbs would drag a plain mean down, and a few giants would lift a weighted one.
        means = (
            (np.mean(sizes), np.average(sizes, weights=sizes)) if sizes else (old.mean_voxels,) * 2
        )
        is_alike = means[0] / SAME_CLASS_SIZES <= old.mean_voxels <= means[1] * SAME_CLASS_SIZES
        if (
            both[index] > SAME_CLASS_SHARE * max(both.sum(), said[index])
            and (old.is_object == bool(sizes) if vouched[name] else old.name not in listed)
            and (is_alike or not old.mean_voxels)
            and vouched[old.name] <= vouched[name] / 50
        ):
            renames.setdefault(old.name, name)
    return renames


def _overlaps(readings: Sequence[Reading], name: str, only_truth: bool, size: float) -> np.ndarray:
    """By the model's classes: the points that are the user's `name`, and all around those."""
    counts = np.zeros((2, len(readings[0].opinion.classes)))
    for _, group in groupby(readings, lambda own: own.piece.source):
        parts = []
        for piece, opinion in group:
            is_own = piece.scene.semantic == (*piece.classes, name).index(name)
            is_own &= piece.is_truth | (not only_truth)
            parts.append(((piece.scene.points + piece.middle)[:, :2], is_own, opinion.semantic))
        plan, is_own, said = map(np.concatenate, zip(*parts, strict=True))
        if is_own.any():
            low, high = plan[is_own].min(axis=0), plan[is_own].max(axis=0)
            reach = np.maximum((high - low) / 2, HALF_SIDE * size)
            is_around = (np.abs(plan - (low + high) / 2) <= reach).all(axis=1)
            counts += [
                np.bincount(said[own], minlength=counts.shape[1]) for own in (is_own, is_around)
            ]
    return counts
