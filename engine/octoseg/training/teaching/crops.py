"""What the user has reviewed in a scan, cut into crops that a training step can take."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.labels.labels import Labels
from octoseg.models.spec import ModelSpec
from octoseg.scenes.rng import Rng
from octoseg.scenes.world import Scene
from octoseg.training.examples import training_points
from octoseg.training.teaching.labelled_scan import LabelledScan

HALF_SIDE = 52  # voxels, of a crop in plan
MAX_SEEDS = 400_000
MOST_POINTS_A_VOXEL = 12  # more would only slow the steps
HELD_BACK_EVERY = 5  # of a class's instances
FEWEST_TO_HOLD_BACK = 4
HELD_BACK_CELL = 24  # voxels; labels without an instance are held back by squares


@dataclass(frozen=True, kw_only=True)
class Crop:
    """A square of a labelled scan, with that scan's labels, whether reviewed or not."""

    scene: Scene
    classes: tuple[str, ...]
    is_truth: NDArray[np.bool_]
    is_held_back: NDArray[np.bool_]  # truth that is kept for scoring
    source: int  # which labelled scan
    middle: NDArray[np.float32]  # where in it the scene has its origin


class PseudoLabelled(NamedTuple):
    crop: Crop
    pseudo_labels: Labels  # what the model made of it before teaching


def crops_of(labelled: LabelledScan, spec: ModelSpec, *, source: int, most: int) -> Iterator[Crop]:
    """Around what is true, the rarest classes first."""
    scan, labels = labelled
    rng = Rng(source)
    size = spec.voxel_size
    points, colors, owner, is_used = training_points(scan, spec)
    is_truth = (labels.semantic if labels.reviewed is None else labels.reviewed) > 0
    # With nothing reviewed there may still be a new name to learn.
    seeds = np.flatnonzero((is_truth if is_truth.any() else labels.instance > 0)[owner] & is_used)
    if len(seeds) > MAX_SEEDS:
        seeds = seeds[rng.integers(len(seeds), size=MAX_SEEDS)]
    seed_classes = labels.semantic[owner[seeds]]
    held_ids = held_back_ids(labels, is_truth)
    x, y = np.ascontiguousarray(points[:, :2].T)
    is_open = np.ones(len(seeds), dtype=bool)
    taken = np.zeros(len(labels.classes))

    for _ in range(most):
        if not is_open.any():
            return
        waiting = np.bincount(seed_classes[is_open], minlength=len(taken))
        rarest = np.where(waiting > 0, (taken + 1) * waiting**0.25, np.inf).argmin()
        taken[rarest] += 1
        seed = rng.pick(seeds[is_open & (seed_classes == rarest)])
        number = labels.instance[owner[seed]]
        is_member = labels.instance[owner[seeds]] == number if number else seeds == seed
        low = points[seeds[is_member]].min(axis=0)
        high = points[seeds[is_member]].max(axis=0)
        middle = (low + high) / 2
        half = np.clip((high - low)[:2].max() * 0.7, HALF_SIDE * size, 2 * HALF_SIDE * size)
        away = np.maximum(np.abs(x[seeds] - middle[0]), np.abs(y[seeds] - middle[1]))
        is_open &= (away > 0.8 * half) & ~is_member

        near = np.flatnonzero((x > middle[0] - half) & (x < middle[0] + half))
        near = near[(np.abs(y[near] - middle[1]) < half) & is_used[near]]
        near = thinned(rng, near, points, size)
        if len(near) == 0:
            continue
        rows = owner[near]
        scene = Scene(
            points=points[near] - middle,
            semantic=labels.semantic[rows],
            instance=labels.instance[rows],
            colors=None if colors is None else colors[near],
        )
        squares = np.floor(points[near, :2] / (HELD_BACK_CELL * size)).astype(np.int64) @ (1, 2)
        is_held = np.where(
            scene.instance > 0, np.isin(scene.instance, held_ids), squares % HELD_BACK_EVERY == 3
        )
        yield Crop(
            scene=scene,
            classes=labels.classes,
            is_truth=is_truth[rows],
            is_held_back=is_held & is_truth[rows],
            source=source,
            middle=middle,
        )


def held_back_ids(labels: Labels, is_truth: NDArray[np.bool_]) -> list[int]:
    reviewed = set(np.unique(labels.instance[is_truth]).tolist())
    held = []
    for semantic in range(len(labels.classes)):
        of_class = (instance.id for instance in labels.instances if instance.semantic == semantic)
        ids = [number for number in of_class if number in reviewed]
        if len(ids) >= FEWEST_TO_HOLD_BACK:
            held += Rng(semantic).permutation(ids)[: max(len(ids) // HELD_BACK_EVERY, 1)].tolist()
    return held


def thinned(
    rng: Rng, indices: NDArray[np.intp], points: NDArray[np.float32], size: float
) -> NDArray[np.intp]:
    cells = np.floor(points[indices] / size).astype(np.int64) @ (1, 2**20, 2**40)
    _, cell, counts = np.unique(cells, return_inverse=True, return_counts=True)
    return indices[rng.random(len(indices)) * counts[cell] < MOST_POINTS_A_VOXEL]


def instance_members(instance: NDArray[np.int32]) -> dict[int, NDArray[np.intp]]:
    """The points of each id above 0."""
    points = np.flatnonzero(instance > 0)
    points = points[instance[points].argsort(kind="stable")]
    ids, starts = np.unique(instance[points], return_index=True)
    return dict(zip(ids.tolist(), np.split(points, starts[1:]), strict=False))
