"""The whole job for one scan."""

import copy
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import torch

from octoseg.labels.instances import Instances
from octoseg.models.base import Model
from octoseg.models.catalogue import GENERIC, check_method
from octoseg.models.choice import choose_model
from octoseg.models.files import load_model
from octoseg.ops.placement import choose_placement
from octoseg.pipeline.cache import Cache, Run
from octoseg.pipeline.elements import Elements
from octoseg.pipeline.flattening import Flat, flatten
from octoseg.pipeline.grouping import group
from octoseg.pipeline.judging import Judged, candidate_masks, judge_again
from octoseg.pipeline.masks import Masks, point_masks
from octoseg.pipeline.proposals import Proposals
from octoseg.pipeline.result import BackboneOutputs, ClassScaling, Result
from octoseg.pipeline.run_spec import RunSpec
from octoseg.pipeline.selection import ClassVotes, select
from octoseg.pipeline.tiling import run_backbone
from octoseg.pipeline.voxels import frame, voxelize
from octoseg.progress import Progress, Tick, no_progress
from octoseg.scan.scan import Scan
from octoseg.settings import CONFIDENCE_FLOOR, Settings

if TYPE_CHECKING:
    from octoseg.pipeline.picking.judges import Judges
    from octoseg.pipeline.picking.picker import Picker

T = TypeVar("T")


class Segmenter:
    """Segments a scan, and again with other settings at the cost of only the stages they affect.

    The keywords of `run`, `preview`, `masks` and `picker` are `Settings`, for that call only.
    """

    def __init__(
        self,
        scan: Scan,
        model: str | os.PathLike[str] | Model | None = None,
        method: str | None = None,
        device: str = "auto",
        backend: str = "auto",
        variant: str | None = None,
        box: Sequence[float] | None = None,
    ) -> None:
        """`model` is a shipped model's name or a file; by default the scan's shape chooses.

        `method` is "softgroup", the default, or "dyco3d". A file has its own.
        `variant` tells the two published S3DIS checkpoints apart.
        `box` limits the run: the lowest x, y, z and the highest, as in `Scan.local_points`.
        """
        check_method(method)
        if model is None:
            model = choose_model(scan)[0]
        if model == GENERIC:
            from octoseg.models.generic import Generic

            model = Generic(scan)
        elif not isinstance(model, Model):
            model = load_model(model if isinstance(model, str) else Path(model), method, variant)
        self.scan, self.model, self._box = scan, model, box
        self.placement = choose_placement(device, backend)
        self.defaults = Settings().changed(model.spec.settings)
        self._cache: Cache = {}
        self._last_judged: tuple[Elements, Judged] | None = None

    @classmethod
    def from_spec(cls, scan: Scan, spec: RunSpec) -> "Segmenter":
        """The spec's `changes` are not kept: they are the keywords of `run`."""
        return cls(
            scan,
            model=spec.model,
            method=spec.method,
            device=spec.device,
            backend=spec.backend,
            variant=spec.variant,
            box=spec.box,
        )

    def run(self, *, progress: Progress = no_progress, **changes: Any) -> Result:
        """One instance a point."""
        return self._attempt(self._label, changes, progress)

    def preview(self, *, progress: Progress = no_progress, **changes: Any) -> Result:
        """The raw groups, before any refinement: much sooner, and with made-up confidences."""
        return self._attempt(partial(self._label, is_preview=True), changes, progress)

    def masks(self, *, progress: Progress = no_progress, **changes: Any) -> Instances:
        """Every candidate, overlapping and however doubtful, as the benchmarks score them."""
        return self._attempt(self._list_masks, changes, progress)

    def picker(
        self, *, progress: Progress = no_progress, judges: "Judges | None" = None, **changes: Any
    ) -> "Picker":
        """Cuts objects out by clicks. Making one costs up to a run's time, so keep it."""
        from octoseg.pipeline.picking.picker import Picker  # and SciPy, which a run does without

        def make(run: Run) -> Picker:
            elements, _, proposals = self._propose(run)
            return Picker(elements, self._flatten(run, elements, proposals), len(self.scan), judges)

        return self._attempt(make, changes | {"late_devoxelization": True}, progress)

    def backbone_outputs(self) -> BackboneOutputs:
        """The backbone's own view of each point, which no setting changes. Call `run` first."""
        by_voxel: Elements = self._cache["backbone"][1]
        return by_voxel.backbone_outputs

    @property
    def seconds(self) -> dict[str, float]:
        """What each stage took when it last really ran."""
        return {stage: entry[2] for stage, entry in self._cache.items()}

    def fork(self) -> "Segmenter":
        """One that starts from the same cache and then keeps its own, for other settings."""
        twin = copy.copy(self)
        twin._cache, twin._last_judged = dict(self._cache), None
        return twin

    def _attempt(self, work: Callable[[Run], T], changes: dict[str, Any], progress: Progress) -> T:
        settings = self.defaults.changed(changes)
        while True:
            try:
                if self.model.device != self.placement.device:  # the caller may still use its own
                    self.model = copy.deepcopy(self.model).to(self.placement.device)
                with torch.inference_mode():
                    return work(Run(self._cache, settings, progress, self.placement.wait))
            except torch.OutOfMemoryError:
                self._cache, self._last_judged = {}, None
            # Outside the handler, whose traceback still holds the tensors.
            self.placement = self.placement.with_less_memory()

    def _propose(self, run: Run) -> tuple[Elements, list[ClassVotes], Proposals]:
        model, spec, settings, placement = self.model, self.model.spec, run.settings, self.placement
        budget = settings.memory_budget * 2**30 * placement.memory_share
        framed = run.stage("frame", lambda _: frame(self.scan, spec, self._box))
        voxels = run.stage("voxelize", lambda _: voxelize(framed.to(placement.device), spec))

        def run_network(tick: Tick) -> Elements:
            out = run_backbone(model, voxels, budget, placement.backend, tick)
            return Elements(spec, replace(voxels, features=voxels.features[:0].clone()), out)

        by_voxel = run.stage("backbone", run_network)
        run.keep_only("voxelize", voxels := by_voxel.voxels)

        def select_elements(_: Tick) -> tuple[Elements, list[ClassVotes]]:
            own = (
                by_voxel
                if settings.late_devoxelization
                else by_voxel.as_points(framed.points.to(placement.device))
            )
            return own, select(
                own.voxels.positions, own.out.logits, own.out.offsets, spec, settings
            )

        elements, votes = run.stage("select", select_elements)
        return (
            elements,
            votes,
            run.stage("group", lambda tick: group(votes, spec, elements.sized(settings), tick)),
        )

    def _candidates(
        self, run: Run, elements: Elements, proposals: Proposals
    ) -> Callable[[float], Masks]:
        def judge(tick: Tick) -> Judged:
            last = self._last_judged
            earlier = last[1] if last and last[0] is elements else None
            judged = judge_again(
                earlier,
                self.model,
                elements.voxels.positions,
                elements.out,
                proposals,
                self.placement.backend,
                tick,
            )
            self._last_judged = elements, judged
            return judged

        judged = run.stage("refine", judge)
        return partial(
            candidate_masks,
            judged,
            elements.out.logits,
            self.model.spec,
            elements.sized(run.settings),
        )

    def _flatten(self, run: Run, elements: Elements, proposals: Proposals) -> Flat:
        candidates, count = self._candidates(run, elements, proposals), len(elements.voxels)
        return run.stage("flatten", lambda _: flatten(candidates(CONFIDENCE_FLOOR), count))

    def _label(self, run: Run, is_preview: bool = False) -> Result:
        (elements, votes, proposals), spec, settings = (
            self._propose(run),
            self.model.spec,
            run.settings,
        )
        voxels = elements.voxels
        if is_preview:
            flat = flatten(
                proposals.masks(spec, elements.sized(settings), 0), len(voxels), roughly=True
            )
        else:
            flat = self._flatten(run, elements, proposals)

        def devoxelize(_: Tick) -> list[Any]:
            labels = flat.labels(elements.unclaimed, 0 if is_preview else settings.min_confidence)
            return [voxels.to_points(values)[: len(self.scan)].cpu().numpy() for values in labels]

        # Not kept: the caller owns these arrays and may change them.
        instance, semantic, confidence = run.stage("devoxelize", devoxelize, keep=False)
        scaling = (
            ClassScaling(
                own.class_index + 1,
                len(own.voxels),
                own.level,
                own.is_capped,
                len(own.votes),
                own.radius(spec, settings),
            )
            for own in votes
        )
        return Result(
            instance,
            semantic,
            confidence,
            spec.class_names,
            model=spec.name,
            method=spec.method,
            device=str(self.placement),
            settings=settings,
            seconds=run.seconds,
            scaling=tuple(scaling),
        )

    def _list_masks(self, run: Run) -> Instances:
        elements, _, proposals = self._propose(run)
        masks = self._candidates(run, elements, proposals)(0)
        return point_masks(masks, elements.voxels, len(self.scan))
