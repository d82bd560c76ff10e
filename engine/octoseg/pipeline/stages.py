"""The whole algorithm, in the order of the SoftGroup++ paper (arXiv 2209.08263).

The comments give the paper's name for each step. DyCo3D (arXiv 2011.13328) takes the same way, and
differs only in what the model does.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from typing import Any

from torch import nn

from octoseg.models.base import Model
from octoseg.models.outputs import Unrefined
from octoseg.ops.placement import Placement
from octoseg.pipeline.cache import StageRunner
from octoseg.pipeline.completion import completed
from octoseg.pipeline.devoxelization import point_labels, point_masks
from octoseg.pipeline.flattening import PanopticLabels, flatten
from octoseg.pipeline.grouping import group
from octoseg.pipeline.instance_head import candidate_masks, run_instance_head
from octoseg.pipeline.result import Result
from octoseg.pipeline.rotations import ThinnedScan, rotation_count
from octoseg.pipeline.selection import select_elements
from octoseg.pipeline.tiling import run_backbone
from octoseg.pipeline.voxels import Framed, Voxels, voxelize
from octoseg.progress import Tick, part_of
from octoseg.settings import CONFIDENCE_FLOOR


class Goal(Enum):
    """Where a pass ends, and what it returns."""

    LABELS = auto()  # a `Result`
    PREVIEW = auto()  # a `Result` of the unrefined proposals
    MASKS = auto()  # overlapping `Instances`
    VOXEL_LABELS = auto()  # the `Elements` and their `PanopticLabels`
    RUN_COUNT = auto()  # how many rotations `LABELS` would take


def run_stages(
    frame: Callable[[], Framed],
    model: Model,
    *,
    point_count: int,
    placement: Placement,
    stage: StageRunner,
    goal: Goal,
) -> Any:
    """`stage` runs each step, unless its cache already has the answer for these settings."""
    spec = model.spec
    settings = stage.settings
    backend = placement.backend
    budget = settings.memory_budget * 2**30 * placement.memory_share

    # Voxelization.
    framed = stage("frame", lambda _: frame())
    voxels = stage("voxelize", lambda _: voxelize(framed.to(placement.device), spec))
    if goal is Goal.RUN_COUNT:
        return rotation_count(settings, len(voxels))
    run_count = rotation_count(settings, len(voxels)) if goal is Goal.LABELS else 1
    stage.expect_runs(run_count)

    # The point-wise prediction network: semantic scores, and offsets to the instance centres.
    by_voxel = stage("backbone", lambda tick: run_backbone(model, voxels, budget, backend, tick))
    voxels = by_voxel.voxels  # now without the input features
    stage.keep_only("voxelize", voxels)

    # Soft grouping: the score threshold and pyramid scaling, then the neighbour search.
    elements, votes = stage("select", lambda _: select_elements(model, by_voxel, framed, settings))
    sized = elements.sized(settings)
    proposals = stage("group", lambda tick: group(votes, spec, sized, tick))

    if goal is Goal.PREVIEW:
        unrefined = Unrefined(proposals).masks(spec, sized, floor=0)
        panoptic = flatten(unrefined, len(elements), roughly=True)
    else:
        # Top-down refinement, or in DyCo3D dynamic convolution.
        refined = stage(
            "refine",
            lambda tick: run_instance_head(
                model,
                elements,
                proposals,
                earlier=stage.cache.earlier_head_outputs(elements),
                backend=backend,
                tick=tick,
            ),
        )
        stage.cache.last_refined = (elements, refined)
        if goal is Goal.MASKS:
            masks = candidate_masks(refined, elements, sized, floor=0)
            return point_masks(masks, elements.voxels, point_count)

        # Panoptic fusion: one instance a voxel.
        def fuse(_: Tick) -> PanopticLabels:
            masks = candidate_masks(refined, elements, sized, floor=CONFIDENCE_FLOOR)
            return completed(flatten(masks, len(elements)), elements, sized)

        panoptic = stage("flatten", fuse)
        if goal is Goal.VOXEL_LABELS:
            return elements, panoptic

        # Not in the papers: all of the above on other rotations, and what the runs agree on.
        def agree(tick: Tick, first: PanopticLabels = panoptic) -> PanopticLabels:
            if run_count == 1:
                return first
            from octoseg.pipeline.consensus import agreed_masks  # and SciPy, which is slow to load

            others = _rotated_runs(framed, voxels, model, placement, stage, run_count, tick)
            masks = agreed_masks([first, *others])
            masks = masks.only(masks.sizes >= sized.min_size)
            return completed(flatten(masks, len(elements)), elements, sized)

        panoptic = stage("consensus", agree)

    # Late devoxelization.
    threshold = 0 if goal is Goal.PREVIEW else settings.min_confidence
    instance, semantic, confidence = stage(
        "devoxelize",
        lambda _: point_labels(
            panoptic, elements, min_confidence=threshold, point_count=point_count
        ),
        keep=False,  # the caller owns these arrays and may change them
    )
    return Result(
        instance=instance,
        semantic=semantic,
        confidence=confidence,
        classes=spec.class_names,
        model=spec.name,
        method=spec.method,
        device=str(placement),
        settings=settings,
        seconds=stage.seconds,
        scaling=tuple(entry.summary(spec, settings) for entry in votes),
    )


def _rotated_runs(
    framed: Framed,
    voxels: Voxels,
    model: Model,
    placement: Placement,
    stage: StageRunner,
    run_count: int,
    tick: Tick,
) -> Iterator[PanopticLabels]:
    """The labels of each run after the first, for the first's voxels."""
    cache = stage.cache
    thinned = cache.thinned = cache.thinned or ThinnedScan.of(framed, voxels, model.spec.voxel_size)
    for index in range(1, run_count):
        run_tick = part_of(tick, (index - 1) / (run_count - 1), index / (run_count - 1))
        elements, panoptic = run_stages(
            partial(thinned.rotated, index),
            model,
            point_count=len(thinned.framed.points),
            placement=placement,
            stage=stage.for_rotation(index, run_tick),
            goal=Goal.VOXEL_LABELS,
        )
        # A point that turns out of a key's reach has no voxel, and so no instance.
        owner = nn.functional.pad(panoptic.owner, (0, 1), value=len(panoptic.classes) - 1)
        rows = elements.voxels.voxel_of_point[thinned.point_of_voxel]
        yield replace(panoptic, owner=owner[rows])
