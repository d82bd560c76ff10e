"""Labelled points to learn from, out of generated scenes and labelled scans."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray

from octoseg.errors import ModelError
from octoseg.metrics.buildings import building_instances
from octoseg.models.spec import ModelSpec
from octoseg.ops.cells import voxelize
from octoseg.scan import asprs
from octoseg.scan.labels import stored_labels
from octoseg.scan.scan import Scan
from octoseg.scenes.world import Scene

UNKNOWN_INSTANCE = -1
MAX_VOXELS = 60_000  # an example's; larger scans are cut up


@dataclass(frozen=True)
class Example:
    scene: Scene  # its `semantic` picks a row of `allowed`; its `instance` may be unknown
    allowed: NDArray[np.bool_]  # (labels, classes): which classes are right; none means "ignore"


def allowed_classes(labels: list[tuple[str, ...]], spec: ModelSpec) -> NDArray[np.bool_]:
    return np.array([[entry.name in names for entry in spec.classes] for names in labels])


def examples_of_scan(scan: Scan, spec: ModelSpec) -> list[Example]:
    """From Octoseg's own labels, or else from the ASPRS classes."""
    if stored := stored_labels(scan):
        scene, labels = (
            Scene(scan.local_points, stored.semantic, stored.instance),
            [(name,) for name in scan.classes],
        )
        used = {scan.classes[index] for index in np.unique(scene.semantic)}
        if unknown := sorted(used - set(spec.class_names)):
            raise ModelError(
                f"{scan.path}: the {spec.name} model has no class {', '.join(unknown)}"
            )
        allowed = allowed_classes(list(labels), spec)
    else:
        scene = _from_asprs(scan)
        allowed = allowed_classes([asprs.CLASS_NAMES.get(code, ()) for code in range(256)], spec)
    is_labelled = allowed.any(axis=1)[scene.semantic]
    if not is_labelled.any():
        raise ModelError(f"{scan.path}: no point is labelled with a class of the {spec.name} model")
    scene = replace(
        scene, instance=np.where(is_labelled, scene.instance, UNKNOWN_INSTANCE).astype(np.int32)
    )
    pieces = _cut_up(scene.subset(np.isfinite(scene.points).all(axis=1)), spec.voxel_size)
    return [Example(piece, allowed) for piece in pieces if allowed[piece.semantic].any()]


def _from_asprs(scan: Scan) -> Scene:
    field = scan.find("classification")
    if field is None:
        raise ModelError(f"{scan.path}: has neither Octoseg's labels nor a classification field")
    codes = scan.fields[field].astype(np.int32).clip(0, 255)
    instance = building_instances(scan.local_points, codes).astype(np.int32)
    instance[(instance == 0) & (codes != asprs.GROUND)] = UNKNOWN_INSTANCE
    return Scene(scan.local_points, codes, instance)


def _cut_up(scene: Scene, voxel_size: float) -> list[Scene]:
    if len(voxelize(torch.from_numpy(scene.points), voxel_size)) <= MAX_VOXELS:
        return [scene.displaced(-np.median(scene.points, axis=0))]
    along = scene.points[:, np.ptp(scene.points[:, :2], axis=0).argmax()]
    halves = np.array_split(along.argsort(kind="stable"), 2)
    return [piece for half in halves for piece in _cut_up(scene.subset(np.sort(half)), voxel_size)]
