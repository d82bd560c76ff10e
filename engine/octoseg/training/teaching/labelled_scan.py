"""What the user has vouched for in a scan, cut into pieces that a training step can take."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import ModelError
from octoseg.formats.files import read
from octoseg.labels.labels import Labels, stored_labels
from octoseg.metrics.truth import imported_labels
from octoseg.models.spec import ModelSpec
from octoseg.pipeline.voxels import REACH, frame
from octoseg.project.project import Project
from octoseg.project.store import SUFFIX
from octoseg.scan.scan import Scan
from octoseg.scenes.rng import Rng
from octoseg.scenes.world import Scene

HALF_SIDE = 52  # voxels, of a piece in plan
MOST_POINTS_A_VOXEL = 12  # more would only slow the steps
HELD_BACK_EVERY, FEWEST_TO_HOLD_BACK = 5, 4  # of a class's instances
HELD_BACK_CELL = 24  # voxels; labels without an instance are held back by squares


class LabelledScan(NamedTuple):
    scan: Scan
    labels: Labels

    @classmethod
    def of_file(cls, path: Path) -> "LabelledScan":
        """A project, a scan that Octoseg labelled, or one with ASPRS classes."""
        if path.suffix.lower() == SUFFIX:
            with Project.open(path) as project:
                return cls(project.scan, project.live_labels)
        scan = read(path)
        labels = stored_labels(scan) or imported_labels(scan, None, scan.find("classification"))
        if labels is None:
            raise ModelError(f"{path}: has neither Octoseg's labels nor ASPRS classes")
        if field := scan.find("reviewed"):  # whoever wrote it
            labels = replace(labels, reviewed=(scan.fields[field] > 0).astype(np.uint8))
        return cls(scan, labels)


@dataclass(frozen=True)
class Piece:
    """A square of a lesson, with the lesson's own labels, whether vouched for or not."""

    scene: Scene
    classes: tuple[str, ...]
    is_truth: NDArray[np.bool_]
    is_held_back: NDArray[np.bool_]  # truth that is kept for scoring
    source: int  # which lesson
    middle: NDArray[np.float32]  # where in it the scene has its origin


def pieces_of(lesson: LabelledScan, spec: ModelSpec, source: int, most: int) -> Iterator[Piece]:
    """Around what is true, the rarest classes first."""
    (scan, labels), rng, size = lesson, Rng(source), spec.voxel_size
    framed = frame(scan, replace(spec, rotation=0))
    points, corners = framed.points.numpy(), scan.filling.vertices
    owner = np.concatenate([np.arange(len(scan), dtype=np.int32), corners])
    is_used = (np.abs(points) < REACH * size / 2).all(axis=1)
    is_used &= True if framed.is_used is None else framed.is_used.numpy()
    is_truth = (labels.semantic if labels.reviewed is None else labels.reviewed) > 0
    # With nothing vouched for there may still be a new name to learn.
    seeds = np.flatnonzero((is_truth if is_truth.any() else labels.instance > 0)[owner] & is_used)
    seeds = seeds[rng.integers(len(seeds), size=400_000)] if len(seeds) > 400_000 else seeds
    kinds, held_ids = labels.semantic[owner[seeds]], _held_back_ids(labels, is_truth)
    x, y = np.ascontiguousarray(points[:, :2].T)
    is_open, taken = np.ones(len(seeds), dtype=bool), np.zeros(len(labels.classes))

    for _ in range(most):
        if not is_open.any():
            return
        waiting = np.bincount(kinds[is_open], minlength=len(taken))
        kind = np.where(waiting > 0, (taken + 1) * waiting**0.25, np.inf).argmin()
        taken[kind] += 1
        seed = rng.pick(seeds[is_open & (kinds == kind)])
        number = labels.instance[owner[seed]]
        is_own = labels.instance[owner[seeds]] == number if number else seeds == seed
        low, high = points[seeds[is_own]].min(axis=0), points[seeds[is_own]].max(axis=0)
        middle = (low + high) / 2
        half = np.clip((high - low)[:2].max() * 0.7, HALF_SIDE * size, 2 * HALF_SIDE * size)
        away = np.maximum(np.abs(x[seeds] - middle[0]), np.abs(y[seeds] - middle[1]))
        is_open &= (away > 0.8 * half) & ~is_own

        near = np.flatnonzero((x > middle[0] - half) & (x < middle[0] + half))
        near = near[(np.abs(y[near] - middle[1]) < half) & is_used[near]]
        if len(near := _thinned(rng, near, points, size)) == 0:
            continue
        own, colors = owner[near], None if framed.colors is None else framed.colors.numpy()[near]
        scene = Scene(points[near] - middle, labels.semantic[own], labels.instance[own], colors)
        squares = np.floor(points[near, :2] / (HELD_BACK_CELL * size)).astype(np.int64) @ (1, 2)
        is_held = np.where(
            scene.instance > 0, np.isin(scene.instance, held_ids), squares % HELD_BACK_EVERY == 3
        )
        yield Piece(scene, labels.classes, is_truth[own], is_held & is_truth[own], source, middle)


def _held_back_ids(labels: Labels, is_truth: NDArray[np.bool_]) -> list[int]:
    vouched, held = set(np.unique(labels.instance[is_truth]).tolist()), []
    for semantic in range(len(labels.classes)):
        ids = [own.id for own in labels.instances if own.semantic == semantic and own.id in vouched]
        if len(ids) >= FEWEST_TO_HOLD_BACK:
            held += Rng(semantic).permutation(ids)[: max(len(ids) // HELD_BACK_EVERY, 1)].tolist()
    return held


def _thinned(
    rng: Rng, indices: NDArray[np.intp], points: NDArray[np.float32], size: float
) -> NDArray[np.intp]:
    cells = np.floor(points[indices] / size).astype(np.int64) @ (1, 2**20, 2**40)
    _, cell, counts = np.unique(cells, return_inverse=True, return_counts=True)
    return indices[rng.random(len(indices)) * counts[cell] < MOST_POINTS_A_VOXEL]
