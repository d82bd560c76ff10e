"""Which classes get a specialist, and what each is to see."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from octoseg.models.base import Network
from octoseg.models.features import FIELDS
from octoseg.models.spec import ClassSpec, ModelSpec
from octoseg.pipeline.overlay import specialist_classes
from octoseg.pipeline.picking.hints import runs_locally
from octoseg.pipeline.similar.likeness import fitting_voxel_size
from octoseg.settings import Settings
from octoseg.training.teaching.class_mapping import with_new_classes
from octoseg.training.teaching.crops import Crop
from octoseg.training.teaching.instance_sizes import InstanceSize, instance_sizes
from octoseg.training.teaching.labelled_scan import LabelledScan
from octoseg.training.teaching.specialists.appearance import helpful_appearance
from octoseg.training.teaching.specialists.surroundings import (
    BACKGROUND,
    Surroundings,
    surroundings_of,
)

SHAPE_FEATURES = ("constant", "place_in_voxel", "roughness", "near_heights")
SAME_SIZE = 1.5  # voxel sizes within this factor serve as well
# How much colour must help; more where it alone would keep a class out of the main network.
GAIN = 1.4
GAIN_TO_LEAVE = 3.0
RESET = ("rotations", "min_size", "min_confidence", "size_doubt")  # the base's are for itself
MOST_TILES = 160
FEWEST_TILES_A_SCAN = 24
SMALL_LEVELS = 4  # enough for objects of up to:
SMALL_VOXELS_ACROSS = 30

Scans = Callable[[], Iterable[LabelledScan]]  # reads them anew, one at a time


class Plan(NamedTuple):
    spec: ModelSpec
    crops: list[Crop]  # one a labelled scan, with the colours that the spec reads
    earlier: Network | None  # the specialist that it replaces


def plan_new(
    sizes: dict[str, list[InstanceSize]], base: Network, *, scans: Scans, count: int, backend: str
) -> list[Plan]:
    """For those of the new classes that the main network would not learn well."""
    if not runs_locally(base.spec):
        return []
    usual = base.spec.voxel_size
    fitting = {name: _voxel_size(usual, of_class) for name, of_class in sizes.items() if of_class}
    plans = []
    while fitting:
        size = min(fitting.values())
        names = tuple(name for name, wanted in fitting.items() if wanted < size * SAME_SIZE)
        fitting = {name: wanted for name, wanted in fitting.items() if name not in names}
        across = max(np.median([entry.diagonal for entry in sizes[name]]) for name in names)
        spec = _blank_spec(base.spec, size, is_small=bool(across < SMALL_VOXELS_ACROSS * size))
        parts = _read(scans, spec, names=names, known_names=(), count=count)
        gain = GAIN_TO_LEAVE if size == usual else GAIN
        feature = helpful_appearance(parts, base, size=size, backend=backend, gain=gain)
        if parts and (feature or size != usual):
            crops = [part.seen_with(feature) for part in parts]
            spec = replace(spec, features=(*SHAPE_FEATURES, feature) if feature else SHAPE_FEATURES)
            found = instance_sizes(crops, size)
            spec = with_new_classes(spec, {name: found[name] for name in names if found[name]})
            # Others of the kind may be far smaller than any example, and come in fine voxels.
            least = {"min_size": max(spec.settings["min_size"] // 2, 2)}
            plans.append(Plan(replace(spec, settings=spec.settings | least), crops, earlier=None))
    return plans


def plan_again(specialists: Sequence[Network], *, scans: Scans, count: int) -> list[Plan]:
    """For those of an earlier teaching's specialists whose classes the user has worked on."""
    plans = []
    for earlier in specialists:
        names = specialist_classes(earlier.spec)
        shape_only = replace(earlier.spec, features=SHAPE_FEATURES)
        parts = _read(scans, shape_only, names=names, known_names=names, count=count)
        feature = next((name for name in earlier.spec.features if name in FIELDS), None)
        usable = [part for part in parts if feature is None or feature in part.appearances]
        if usable:
            plans.append(Plan(earlier.spec, [part.seen_with(feature) for part in usable], earlier))
    return plans


def _voxel_size(usual: float, sizes: list[InstanceSize]) -> float:
    size = fitting_voxel_size(
        usual,
        object_diagonal=float(np.median([entry.diagonal for entry in sizes])),
        spacing=float(np.median([entry.spacing for entry in sizes])),
    )
    return usual if 1 / SAME_SIZE < size / usual < SAME_SIZE else float(f"{size:.2g}")


def _blank_spec(base: ModelSpec, size: float, *, is_small: bool) -> ModelSpec:
    """The base's network with all its lengths scaled, and as yet without classes to find."""
    ratio = size / base.voxel_size
    settings = Settings().changed(base.settings)
    scaled = {name: max(getattr(settings, name) * ratio, 0.001) for name in ("radius", "base_size")}
    return replace(
        base,
        classes=(ClassSpec(BACKGROUND, is_object=False),),
        voxel_size=size,
        features=SHAPE_FEATURES,
        levels=min(SMALL_LEVELS, base.levels) if is_small else base.levels,
        offset_unit=base.offset_unit * ratio,
        settings=base.settings | scaled | {name: getattr(Settings, name) for name in RESET},
        recipe={},
    )


def _read(
    scans: Scans,
    spec: ModelSpec,
    *,
    names: tuple[str, ...],
    known_names: tuple[str, ...],
    count: int,
) -> list[Surroundings]:
    tiles = max(MOST_TILES // count, FEWEST_TILES_A_SCAN)
    parts = (
        surroundings_of(scan, spec, names=names, known_names=known_names, source=index, tiles=tiles)
        for index, scan in enumerate(scans())
    )
    return [part for part in parts if part is not None]
