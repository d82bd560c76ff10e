"""The whole job for one scan."""

import copy
import os
from pathlib import Path
from typing import Any

import torch

from octoseg.models.catalogue import choose_model
from octoseg.models.files import load_model
from octoseg.models.softgroup import SoftGroup
from octoseg.ops.placement import choose_placement
from octoseg.pipeline.cache import Cache, Run
from octoseg.pipeline.flattening import VoxelLabels, candidate_masks, flatten
from octoseg.pipeline.grouping import group
from octoseg.pipeline.refinement import refine
from octoseg.pipeline.result import Result
from octoseg.pipeline.selection import select
from octoseg.pipeline.settings import Settings
from octoseg.pipeline.tiling import run_backbone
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
        self.placement = choose_placement(device, backend)
        self.network = model
        self.defaults = Settings().changed(model.spec.settings)
        self._cache: Cache = {}

    def run(self, *, progress: Progress = no_progress, **changes: Any) -> Result:
        """Keywords are `Settings`, and hold for this call only."""
        settings = self.defaults.changed(changes)
        while True:
            try:
                return self._run(settings, progress)
            except torch.OutOfMemoryError:
                self._cache.clear()
            # Outside the handler, whose traceback still holds the tensors.
            self.placement = self.placement.with_less_memory()

    @torch.inference_mode()
    def _run(self, settings: Settings, progress: Progress) -> Result:
        placement = self.placement
        if self.network.device != placement.device:  # a copy: the caller may still use the first
            self.network = copy.deepcopy(self.network).to(placement.device)
        network, spec, backend = self.network, self.network.spec, placement.backend
        budget = settings.memory_budget * 2**30 * placement.memory_share

        run = Run(self._cache, settings, progress, placement.wait)
        points = run.stage("frame", lambda _: torch.from_numpy(self.scan.local_points))
        voxels = run.stage("voxelize", lambda _: voxelize(points.to(placement.device), spec))
        out = run.stage(
            "backbone", lambda tick: run_backbone(network, voxels, budget, backend, tick)
        )
        votes = run.stage(
            "select", lambda _: select(voxels.positions, out.logits, out.offsets, spec, settings)
        )
        proposals = run.stage("group", lambda tick: group(votes, spec, settings, tick))
        refined = run.stage(
            "refine",
            lambda tick: refine(network, voxels.positions, out.features, proposals, backend, tick),
        )
        labels = run.stage(
            "flatten", lambda _: flatten(candidate_masks(refined, spec, settings), out.logits)
        )
        # Not kept: the caller owns these arrays and may change them.
        arrays = run.stage("devoxelize", lambda _: _devoxelize(labels, voxels), keep=False)
        return Result(
            *arrays,
            classes=spec.class_names,
            model=spec.name,
            method=spec.method,
            device=str(placement),
            settings=settings,
            seconds=run.seconds,
        )


def _devoxelize(labels: VoxelLabels, voxels: Voxels) -> tuple[Any, Any, Any]:
    instance, semantic, confidence = (
        voxels.to_points(values).cpu().numpy()
        for values in (labels.instance, labels.semantic, labels.confidence)
    )
    return instance, semantic, confidence
