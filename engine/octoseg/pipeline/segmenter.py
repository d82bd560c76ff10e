"""The whole job for one scan."""

import copy
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import torch

from octoseg.models.base import Model, Predictions
from octoseg.models.catalogue import GENERIC, check_method, choose_model
from octoseg.models.files import load_model
from octoseg.ops.placement import choose_placement
from octoseg.pipeline.cache import Cache, Run
from octoseg.pipeline.flattening import flatten
from octoseg.pipeline.grouping import group
from octoseg.pipeline.judging import Judged, candidate_masks, judge
from octoseg.pipeline.masks import point_masks
from octoseg.pipeline.result import Result
from octoseg.pipeline.selection import select
from octoseg.pipeline.settings import Settings
from octoseg.pipeline.tiling import run_backbone
from octoseg.pipeline.voxels import Voxels, frame, voxelize
from octoseg.progress import Progress, no_progress
from octoseg.scan.instances import Instances
from octoseg.scan.scan import Scan

T = TypeVar("T")


class Segmenter:
    """Segments a scan, and again with other settings at the cost of only the stages they affect."""

    def __init__(
        self,
        scan: Scan,
        model: str | os.PathLike[str] | Model | None = None,
        method: str | None = None,
        device: str = "auto",
        backend: str = "auto",
        variant: str | None = None,
    ) -> None:
        """`model` is a shipped model's name or a file; by default the scan's shape chooses.

        `method` is "softgroup", the default, or "dyco3d". A file has its own.
        `variant` tells the two published S3DIS checkpoints apart.
        """
        check_method(method)
        if model is None:
            model = choose_model(scan)[0]
        if model == GENERIC:
            from octoseg.models.generic import Generic

            model = Generic(scan)
        elif not isinstance(model, Model):
            model = load_model(model if isinstance(model, str) else Path(model), method, variant)
        self.scan, self.model = scan, model
        self.placement = choose_placement(device, backend)
        self.defaults = Settings().changed(model.spec.settings)
        self._cache: Cache = {}

    def run(self, *, progress: Progress = no_progress, **changes: Any) -> Result:
        """One instance a point. Keywords are `Settings`, and hold for this call only."""
        return self._attempt(self._label, changes, progress)

    def masks(self, *, progress: Progress = no_progress, **changes: Any) -> Instances:
        """Every candidate, overlapping and however doubtful, as the benchmarks score them."""
        return self._attempt(self._list_masks, {"min_confidence": 0, **changes}, progress)

    def _attempt(self, work: Callable[[Run], T], changes: dict[str, Any], progress: Progress) -> T:
        settings = self.defaults.changed(changes)
        while True:
            try:
                if self.model.device != self.placement.device:  # the caller may still use its own
                    self.model = copy.deepcopy(self.model).to(self.placement.device)
                with torch.inference_mode():
                    return work(Run(self._cache, settings, progress, self.placement.wait))
            except torch.OutOfMemoryError:
                self._cache.clear()
            # Outside the handler, whose traceback still holds the tensors.
            self.placement = self.placement.with_less_memory()

    def _judge(self, run: Run) -> tuple[Voxels, Predictions, Judged]:
        model, spec, settings, placement = self.model, self.model.spec, run.settings, self.placement
        budget, backend = settings.memory_budget * 2**30 * placement.memory_share, placement.backend
        framed = run.stage("frame", lambda _: frame(self.scan, spec))
        voxels = run.stage("voxelize", lambda _: voxelize(framed.to(placement.device), spec))
        positions = voxels.positions
        out = run.stage("backbone", lambda tick: run_backbone(model, voxels, budget, backend, tick))
        votes = run.stage(
            "select", lambda _: select(positions, out.logits, out.offsets, spec, settings)
        )
        proposals = run.stage("group", lambda tick: group(votes, spec, settings, tick))
        judged = run.stage(
            "refine", lambda tick: judge(model, positions, out, proposals, backend, tick)
        )
        return voxels, out, judged

    def _label(self, run: Run) -> Result:
        (voxels, out, judged), spec = self._judge(run), self.model.spec
        labels = run.stage(
            "flatten",
            lambda _: flatten(candidate_masks(judged, out.logits, spec, run.settings), out.logits),
        )
        # Not kept: the caller owns these arrays and may change them.
        instance, semantic, confidence = run.stage(
            "devoxelize",
            lambda _: [voxels.to_points(values).cpu().numpy() for values in labels],
            keep=False,
        )
        return Result(
            instance,
            semantic,
            confidence,
            spec.class_names,
            model=spec.name,
            method=spec.method,
            device=str(self.placement),
            settings=run.settings,
            seconds=run.seconds,
        )

    def _list_masks(self, run: Run) -> Instances:
        voxels, out, judged = self._judge(run)
        return point_masks(
            candidate_masks(judged, out.logits, self.model.spec, run.settings), voxels
        )
