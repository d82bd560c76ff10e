"""Dividing the user's labels between the main network and specialists."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from octoseg.errors import ModelError
from octoseg.models.base import Network
from octoseg.pipeline.overlay import specialist_classes
from octoseg.progress import Tick
from octoseg.training.recipe import LabelFields
from octoseg.training.teaching import preparation
from octoseg.training.teaching.class_mapping import ClassMapping, map_classes
from octoseg.training.teaching.crops import PseudoLabelled
from octoseg.training.teaching.instance_sizes import instance_sizes
from octoseg.training.teaching.specialists.planning import Plan, plan_again, plan_new


class Division(NamedTuple):
    samples: list[PseudoLabelled]  # for the main network
    mapping: ClassMapping  # likewise
    plans: list[Plan]
    kept: list[Network]  # earlier specialists, which stay as they are
    new_classes: tuple[str, ...]

    @property
    def needs_main(self) -> bool:
        return bool(self.mapping.renames) or any(crop.is_truth.any() for crop, _ in self.samples)


def divide(
    sources: Sequence[preparation.Source],
    base: Network,
    fields: LabelFields | None,
    *,
    backend: str,
    tick: Tick,
) -> Division:
    """Takes the specialists out of `base`."""
    earlier = [entry for entry in base.specialists if isinstance(entry, Network)]
    base.set_specialists([])
    listed = preparation.listed(sources)
    scans = partial(preparation.opened, listed, fields)
    samples = preparation.pseudo_label(listed, base, fields=fields, backend=backend, tick=tick)
    samples = _without(
        samples, [name for entry in earlier for name in specialist_classes(entry.spec)]
    )
    mapping = map_classes(samples, base.spec)
    new_classes = mapping.spec.class_names[len(base.spec.class_names) :]
    sizes = instance_sizes((crop for crop, _ in samples), base.spec.voxel_size)
    new_sizes = {name: sizes[name] for name in new_classes}
    plans = plan_new(new_sizes, base, scans=scans, count=len(listed), backend=backend)
    if plans:
        samples = _without(
            samples, [name for plan in plans for name in specialist_classes(plan.spec)]
        )
        mapping = map_classes(samples, base.spec)
    plans = plan_again(earlier, scans=scans, count=len(listed)) + plans
    kept = [entry for entry in earlier if all(plan.earlier is not entry for plan in plans)]
    division = Division(samples, mapping, plans=plans, kept=kept, new_classes=new_classes)
    if not plans and not division.needs_main:
        raise ModelError("there is nothing to learn from yet: edit or accept some instances")
    return division


def _without(samples: list[PseudoLabelled], names: Collection[str]) -> list[PseudoLabelled]:
    """As if those classes had never been labelled."""
    if not names:
        return samples
    rest = []
    for crop, pseudo in samples:
        scene = crop.scene
        is_kept = ~np.isin(crop.classes, list(names))[scene.semantic]
        scene = replace(scene, semantic=scene.semantic * is_kept, instance=scene.instance * is_kept)
        is_truth = crop.is_truth & is_kept
        changed = replace(
            crop, scene=scene, is_truth=is_truth, is_held_back=crop.is_held_back & is_kept
        )
        # The main network has nothing to learn from a crop that was cut only for them.
        if is_truth.any() or not crop.is_truth.any():
            rest.append(PseudoLabelled(changed, pseudo))
    return rest
