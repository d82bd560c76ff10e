"""The whole job for one scan."""

import os
from pathlib import Path
from typing import Any

import torch

from octoseg.models.catalogue import choose_model
from octoseg.models.files import load_model
from octoseg.models.softgroup import SoftGroup
from octoseg.pipeline.cache import Cache, Run
from octoseg.pipeline.flattening import VoxelLabels, candidate_masks, flatten
from octoseg.pipeline.grouping import group
from octoseg.pipeline.refinement import refine
from octoseg.pipeline.result import Instance, Result
from octoseg.pipeline.selection import select
from octoseg.pipeline.settings import Settings
from octoseg.pipeline.voxels import Voxels, voxelize
from octoseg.progress import Progress, no_progress
from octoseg.scan.scan import Scan


class Segmenter:
    """Segments a scan, and again with other settings at the cost of only the stages they affect."""

    def __init__(
        self,
        scan: Scan,
        model: str | os.PathLike[str] | SoftGroup | None = None,
        method: str = "softgroup",
        device: str = "auto",
        backend: str = "auto",
    ) -> None:
        self.scan = scan
        if model is None:
            model = choose_model(scan)[0]
        if not isinstance(model, SoftGroup):
            model = load_model(model if isinstance(model, str) else Path(model), method)
        self.network, self.backend = model, backend
        self.defaults = Settings().changed(model.spec.settings)
        self._cache: Cache = {}

    @torch.inference_mode()
    def run(self, *, progress: Progress = no_progress, **changes: Any) -> Result:
        """Keywords are `Settings`, and hold for this call only."""
        settings, network, spec = self.defaults.changed(changes), self.network, self.network.spec
        run = Run(self._cache, settings, progress, lambda: None)
        points = run.stage("frame", lambda _: torch.from_numpy(self.scan.local_points))
        voxels = run.stage("voxelize", lambda _: voxelize(points.to(network.device), spec))
        out = run.stage(
            "backbone",
            lambda tick: network.predict(voxels.keys, voxels.features, self.backend, tick),
        )
        votes = run.stage(
            "select", lambda _: select(voxels.positions, out.logits, out.offsets, spec, settings)
        )
        proposals = run.stage("group", lambda tick: group(votes, spec, settings, tick))
        refined = run.stage(
            "refine",
            lambda tick: refine(
                network, voxels.positions, out.features, proposals, self.backend, tick
            ),
        )
        labels = run.stage(
            "flatten", lambda _: flatten(candidate_masks(refined, spec, settings), out.logits)
        )
        # Not kept: the caller owns these arrays and may change them.
        arrays = run.stage("devoxelize", lambda _: _devoxelize(labels, voxels), keep=False)
        return Result(
            *arrays,
            classes=spec.class_names,
            instances=_list_instances(labels, voxels),
            model=spec.name,
            method=spec.method,
            device=network.device.type,
            settings=settings,
            seconds=run.seconds,
        )


def _devoxelize(labels: VoxelLabels, voxels: Voxels) -> tuple[Any, Any, Any]:
    instance, semantic, confidence = (
        voxels.to_points(values).cpu().numpy()
        for values in (labels.instance, labels.semantic, labels.confidence)
    )
    return instance, semantic, confidence


def _list_instances(labels: VoxelLabels, voxels: Voxels) -> tuple[Instance, ...]:
    owner = labels.instance.long()
    count = int(owner.max()) + 1 if len(owner) else 1
    sizes = voxels.sizes.new_zeros(count).scatter_add_(0, owner, voxels.sizes)
    # An instance's voxels share its class and confidence, so any one of them will do.
    classes, confidences = (
        values.new_zeros(count).scatter_(0, owner, values)
        for values in (labels.semantic, labels.confidence)
    )
    rows = zip(range(count), classes.tolist(), confidences.tolist(), sizes.tolist(), strict=True)
    return tuple(Instance(*row) for row in rows)[1:]
