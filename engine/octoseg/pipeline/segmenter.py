"""The whole job for one scan."""

import copy
import os
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import torch
from numpy.typing import ArrayLike

from octoseg.labels.instances import Instances
from octoseg.models.base import Model, Network
from octoseg.models.choice import choose_model
from octoseg.models.files import load_model
from octoseg.ops.placement import choose_placement
from octoseg.pipeline.cache import StageCache, StageRunner
from octoseg.pipeline.elements import Elements
from octoseg.pipeline.overlay import SHARED_SETTINGS, joined_masks, overlaid, specialist_classes
from octoseg.pipeline.picking.hints import Hints, is_quick, runs_locally, voxel_labels
from octoseg.pipeline.picking.scan_sites import ScanSites
from octoseg.pipeline.result import BackboneOutputs, Result
from octoseg.pipeline.run_spec import RunSpec
from octoseg.pipeline.selection import ClassVotes
from octoseg.pipeline.similar.likeness import shape_backbone
from octoseg.pipeline.stages import Goal, run_stages
from octoseg.pipeline.voxels import frame
from octoseg.progress import Progress, no_progress
from octoseg.registry import WEIGHTLESS, check_method
from octoseg.scan.scan import Scan
from octoseg.settings import Settings

if TYPE_CHECKING:
    from octoseg.pipeline.picking.network import ClickNetwork
    from octoseg.pipeline.picking.picker import Picker
    from octoseg.pipeline.similar.search import Similar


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

        `method` is a name in `octoseg.registry.METHODS`. A file has its own.
        `variant` tells the two published S3DIS checkpoints apart.
        `box` limits the run: the lowest x, y, z and the highest, as in `Scan.local_points`.
        """
        check_method(method)
        if model is None:
            model = choose_model(scan)[0]
        if isinstance(model, str) and model in WEIGHTLESS:
            self.model: Model = resolve_name(WEIGHTLESS[model].model_class)(scan)
        elif isinstance(model, Model):
            self.model = model
        else:
            source = model if isinstance(model, str) else Path(model)
            self.model = load_model(source, method=method, variant=variant)
        self.scan = scan
        self.placement = choose_placement(device, backend)
        self.defaults = Settings().changed(self.model.spec.settings)
        self._box = box
        self._shift: Sequence[float] | None = None
        self._cache = StageCache()
        self._specialists = [
            Segmenter(scan, specialist, device=device, backend=backend, box=box)
            for specialist in self.model.specialists
            if isinstance(specialist, Model)
        ]

    @classmethod
    def from_spec(
        cls,
        scan: Scan,
        spec: RunSpec,
        loaded: Model | None = None,
        shift: Sequence[float] | None = None,
    ) -> "Segmenter":
        """The spec's `changes` are not kept: they are the keywords of `run`.

        `loaded` is the spec's model, if the caller has read it already.
        `shift` moves the points by so many metres, onto the voxel grid of a larger scene.
        """
        segmenter = cls(
            scan,
            model=loaded or spec.model,
            method=spec.method,
            device=spec.device,
            backend=spec.backend,
            variant=spec.variant,
            box=spec.box,
        )
        for part in (segmenter, *segmenter._specialists):
            part._shift = shift
        return segmenter

    def run(self, *, progress: Progress = no_progress, **changes: Any) -> Result:
        """One instance a point."""
        return self._labels(Goal.LABELS, changes, progress)

    def preview(self, *, progress: Progress = no_progress, **changes: Any) -> Result:
        """The raw groups, before any refinement: much sooner, and with made-up confidences."""
        return self._labels(Goal.PREVIEW, changes, progress)

    def masks(self, *, progress: Progress = no_progress, **changes: Any) -> Instances:
        """Every candidate of one run, overlapping and however doubtful, as in the papers."""
        masks = self._attempt(Goal.MASKS, changes, progress)
        class_count = len(self.model.spec.class_names)
        for specialist in self._specialists:
            found = specialist.masks(progress=progress, **_shared(changes))
            masks = joined_masks(masks, found, class_count=class_count)
            class_count += len(specialist_classes(specialist.model.spec))
        return masks

    def rotation_count(self, **changes: Any) -> int:
        """How many rotations of this scan `run` would compare."""
        if self.defaults.changed(changes).rotations == 1:
            return 1
        return int(self._attempt(Goal.RUN_COUNT, changes, no_progress))

    def picker(
        self,
        *,
        progress: Progress = no_progress,
        network: "ClickNetwork | None" = None,
        **changes: Any,
    ) -> "Picker":
        """Cuts objects out by clicks. It never waits for the model to run on a large scan."""
        from octoseg.pipeline.picking.picker import Picker  # and SciPy, which a run does without

        sites = self._sites
        hints = self._hints(changes, progress)
        spec = self.model.spec
        if hints is not None or not runs_locally(spec):
            return Picker(sites, hints_at=lambda _: hints, network=network)
        settings = self.defaults.changed(changes | {"late_devoxelization": True})
        run = partial(
            voxel_labels,
            model=self._placed(self.model),
            placement=self.placement,
            settings=settings,
        )
        return Picker(sites, hints_at=partial(Hints.around, sites.sites, run=run), network=network)

    def find_similar(
        self,
        examples: Sequence[ArrayLike],
        *,
        exclude: ArrayLike = (),
        most: int = 50,
        progress: Progress = no_progress,
    ) -> "list[Similar]":
        """Objects like the examples, the most similar first. Points are given by their indices."""
        from octoseg.pipeline.similar.search import find_similar

        return find_similar(
            self._sites,
            self._placed(shape_backbone(self.model)),
            examples,
            exclude=exclude,
            most=most,
            hints=self._hints({}, progress=lambda *_: progress("similar", 0)),
            backend=self.placement.backend,
            progress=progress,
        )

    def _hints(self, changes: dict[str, Any], progress: Progress) -> Hints | None:
        """Of the whole scan, if the model has run or soon would have."""
        sites = self._sites.sites
        # The click network learned what a network's outputs are worth, and any others mislead it.
        if len(sites) == 0 or not isinstance(self.model, Network):
            return None
        if not ("backbone" in self._cache.entries or is_quick(sites, self.model.spec)):
            return None
        changes = changes | {"late_devoxelization": True}
        return Hints.of_scan(sites, self._attempt(Goal.VOXEL_LABELS, changes, progress))

    def _placed[AnyModel: Model](self, model: AnyModel) -> AnyModel:
        """A copy if it has to move, since the caller may still use its own."""
        device = self.placement.device
        return model if model.device == device else copy.deepcopy(model).to(device)

    @cached_property
    def _sites(self) -> ScanSites:
        return ScanSites(self.scan, self.model.spec, box=self._box)

    def backbone_outputs(self) -> BackboneOutputs:
        """The backbone's own view of each point, which no setting changes. Call `run` first."""
        return self._cache.entries["backbone"].output.backbone_outputs

    def selection(self) -> tuple[Elements, list[ClassVotes]]:
        """What the last run grouped, and each class's votes. Call `run` first."""
        return self._cache.entries["select"].output

    @property
    def seconds(self) -> dict[str, float]:
        """What each stage took when it last really ran."""
        return {
            stage: entry.stopwatch.seconds
            + sum(part.seconds.get(stage, 0) for part in self._specialists)
            for stage, entry in self._cache.entries.items()
        }

    def fork(self) -> "Segmenter":
        """One that starts from the same cache and then keeps its own, for other settings."""
        twin = copy.copy(self)
        twin._cache = self._cache.copy()
        twin._specialists = [specialist.fork() for specialist in self._specialists]
        return twin

    def _labels(self, goal: Goal, changes: dict[str, Any], progress: Progress) -> Result:
        result = self._attempt(goal, changes, progress)
        for specialist in self._specialists:
            found = specialist._attempt(goal, _shared(changes), progress)
            result = overlaid(result, found, spec=specialist.model.spec)
        return result

    def _attempt(
        self,
        goal: Goal,
        changes: dict[str, Any],
        progress: Progress,
    ) -> Any:
        """Runs the stages, and again with less memory for as long as the device runs out."""
        settings = self.defaults.changed(changes)
        while True:
            try:
                self.model = self._placed(self.model)
                with torch.inference_mode():
                    return self._run_stages(goal, settings, progress)
            except torch.OutOfMemoryError:
                self._cache = StageCache()
            # Outside the handler, whose traceback still holds the tensors.
            self.placement = self.placement.with_less_memory()

    def _run_stages(self, goal: Goal, settings: Settings, progress: Progress) -> Any:
        stage = StageRunner(self._cache, settings, progress, device=self.placement.device)
        return run_stages(
            lambda: frame(self.scan, self.model.spec, self._box, self._shift),
            self.model,
            point_count=len(self.scan),
            placement=self.placement,
            stage=stage,
            goal=goal,
        )


def _shared(changes: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in changes.items() if name in SHARED_SETTINGS}
