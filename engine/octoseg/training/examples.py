"""Labelled points to learn from, out of generated scenes and labelled scans."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from octoseg.errors import ModelError
from octoseg.formats import asprs
from octoseg.labels.labels import stored_labels
from octoseg.metrics.buildings import building_instances
from octoseg.models.spec import ModelSpec
from octoseg.models.targets import UNKNOWN_INSTANCE
from octoseg.ops.cells import voxelize
from octoseg.pipeline.voxels import REACH, frame
from octoseg.scan.scan import Scan
from octoseg.scenes.world import Scene

MAX_VOXELS = 60_000  # an example's; larger scans are cut up
MIN_HOUSE_AREA = 12  # m²
MAX_HOUSE_AREA = 160


@dataclass(frozen=True)
class Example:
    scene: Scene  # its `semantic` picks a row of `allowed`; its `instance` may be unknown
    allowed: NDArray[np.bool_]  # (labels, classes): which classes are right; none means "ignore"


class TrainingPoints(NamedTuple):
    """A scan's points and then its mesh's filling, as a model sees them but not rotated."""

    points: NDArray[np.float32]
    colors: NDArray[Any] | None
    owner: NDArray[np.integer[Any]]  # the point of the scan whose labels each has
    is_used: NDArray[np.bool_]


def training_points(scan: Scan, spec: ModelSpec) -> TrainingPoints:
    framed = frame(scan, replace(spec, rotation=0))
    points = framed.points.numpy()
    is_used = (np.abs(points) < REACH * spec.voxel_size / 2).all(axis=1)
    return TrainingPoints(
        points=points,
        colors=None if framed.colors is None else framed.colors.numpy(),
        owner=np.concatenate([np.arange(len(scan), dtype=np.int32), scan.filling.vertices]),
        is_used=is_used if framed.is_used is None else is_used & framed.is_used.numpy(),
    )


def allowed_classes(labels: list[tuple[str, ...]], spec: ModelSpec) -> NDArray[np.bool_]:
    return np.array([[entry.name in names for entry in spec.classes] for names in labels])


def examples_of_scan(scan: Scan, spec: ModelSpec, cut: bool = True) -> list[Example]:
    """From Octoseg's own labels, or else from the ASPRS classes. With `cut`, in small crops."""
    labels: list[tuple[str, ...]]
    if stored := stored_labels(scan):
        semantic = stored.semantic
        instance = stored.instance
        labels = [(name,) for name in scan.classes]
        if stored.reviewed is not None:  # the rest is only a model's opinion
            semantic = semantic * stored.reviewed
        if unknown := sorted(
            {scan.classes[i] for i in np.unique(semantic)} - set(spec.class_names)
        ):
            raise ModelError(
                f"{scan.path}: the {spec.name} model has no class {', '.join(unknown)}"
            )
    else:
        semantic, instance = _from_asprs(scan)
        labels = [asprs.CLASS_NAMES.get(code, ()) for code in range(256)]
    allowed = allowed_classes(labels, spec)
    is_label = np.asarray(allowed.any(axis=1))
    if not is_label[semantic].any():
        raise ModelError(f"{scan.path}: no point is labelled with a class of the {spec.name} model")
    # In a data set, what is unlabelled is no object of its classes. Elsewhere nobody has looked.
    instance = np.where(
        is_label[semantic], instance, 0 if scan.dataset else UNKNOWN_INSTANCE
    ).astype(np.int32)
    points, colors, owner, is_used = training_points(scan, spec)
    scene = Scene(points, semantic[owner], instance[owner], colors).subset(is_used)
    crops = _cut_up(scene, spec.voxel_size) if cut else [scene]
    return [Example(crop, allowed) for crop in crops if is_label[crop.semantic].any()]


def _from_asprs(scan: Scan) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    field = scan.find("classification")
    if field is None:
        raise ModelError(f"{scan.path}: has neither Octoseg's labels nor a classification field")
    codes = scan.fields[field].astype(np.int32).clip(0, 255)
    instance = single_houses(scan.local_points, codes)
    instance[(instance == 0) & (codes != asprs.GROUND)] = UNKNOWN_INSTANCE
    return codes, instance


def single_houses(points: NDArray[np.float32], codes: NDArray[np.int32]) -> NDArray[np.int32]:
    """Ids for the blocks of linked building points that are small enough to be one house."""
    blocks = building_instances(points, codes).astype(np.int32)
    members = np.flatnonzero(blocks)
    squares = np.column_stack([blocks[members], np.floor(points[members, :2]).astype(np.int32)])
    areas = np.bincount(np.unique(squares, axis=0)[:, 0], minlength=1)
    # A scrap is a piece of wall, or of a roof in a scan too thin to link up.
    is_house = (areas >= MIN_HOUSE_AREA) & (areas <= MAX_HOUSE_AREA)
    return np.asarray(blocks * is_house[blocks])


def _cut_up(scene: Scene, voxel_size: float) -> list[Scene]:
    if len(voxelize(torch.from_numpy(scene.points), voxel_size)) <= MAX_VOXELS:
        return [scene.displaced(-np.median(scene.points, axis=0))]
    along = scene.points[:, np.ptp(scene.points[:, :2], axis=0).argmax()]
    halves = np.array_split(along.argsort(kind="stable"), 2)
    return [crop for half in halves for crop in _cut_up(scene.subset(np.sort(half)), voxel_size)]
