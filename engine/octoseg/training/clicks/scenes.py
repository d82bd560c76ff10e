"""Scenes to click in: every thing in them is an object, and some have made-up colours."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray

from octoseg.models.base import Model
from octoseg.ops import radius_components
from octoseg.ops.cells import voxelize
from octoseg.ops.placement import choose_placement
from octoseg.pipeline.picking.hints import BACKDROPS, Hints, VoxelLabels, voxel_labels
from octoseg.pipeline.picking.sites import Sites
from octoseg.registry import DEFAULT_DOMAIN, DOMAINS
from octoseg.scenes.catalogue import Catalogue
from octoseg.scenes.generators import generator_of, preset_of
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Points, waves
from octoseg.scenes.world import Scene
from octoseg.settings import Settings
from octoseg.training.augmentation import augmented
from octoseg.training.surveys.sampler import SurveySampler

SURVEYS_SHARE = 0.24  # of the scenes, which are smaller than the generated ones
# Ranges, with their weights. A shrub shrunk to a quarter stands for a boulder in a drone's scan.
SCALES = {(0.8, 1.3): 76.0, (0.5, 1.8): 19.0, (0.25, 0.5): 5.0}
OUTDOOR_SCALES = {(0.8, 1.3): 60.0, (0.5, 1.8): 12.0, (0.18, 0.45): 28.0}
MIN_SCENE_POINTS = 1000
MIN_OBJECT_SITES = 30
SMALL_AREA = 50  # voxels
LARGE_AREA = 900


@dataclass(frozen=True)
class ClickScene:
    sites: Sites
    owner: NDArray[np.int32]  # (sites,): the object, or 0
    odds: NDArray[np.float64]  # of each object, that it is the one wanted
    hints: Hints


def draw_scene(
    rng: Rng,
    catalogue: Catalogue,
    surveys: SurveySampler | None,
    models: Mapping[str, Sequence[Model]],
) -> ClickScene:
    """`models` give the hints for each domain's scenes."""
    while True:
        if surveys is not None and rng.chance(SURVEYS_SHARE):
            domain = "aerial"
            scene = surveys.draw(rng, generated=lambda: _generated(rng, "aerial", catalogue))
            backdrops = np.empty(0, np.int32)
        else:
            weights = {name: generator_of(name).click_training_weight for name in DOMAINS}
            domain = rng.weighted(weights)
            scene, backdrops = _all_as_objects(_generated(rng, domain, catalogue), domain)
        size = preset_of(domain).voxel_size
        deforms = generator_of(domain).deforms_objects
        scene = augmented(
            rng,
            scene,
            size,
            deforms_objects=deforms,
            thinning_chance=0.15,
            thickening_chance=0.35 * (domain == DEFAULT_DOMAIN),
        )
        owner = scene.instance.clip(0)
        colors = _painted(rng, scene.points, owner, size) if rng.chance(0.35) else None
        # Things come in any size, and models err more on real scans than on generated ones.
        scale = rng.log_between(
            *rng.weighted(SCALES if domain == DEFAULT_DOMAIN else OUTDOOR_SCALES)
        )
        stretch = (scale * np.exp(rng.uniform(-0.15, 0.15, 3))).astype(np.float32)
        points = torch.from_numpy(scene.points * stretch)
        sites = Sites(points, voxel_size=size, colors=colors)
        owner = owner[sites.cells.first_items]
        odds = _odds(sites, owner, unit=size * scale, count=backdrops.max(initial=owner.max()) + 1)
        odds[backdrops] *= 0.08
        odds[0] = 0
        if odds.any():
            labels = _labels(rng, points, model=rng.pick(models[domain]))
            return ClickScene(sites, owner, odds / odds.sum(), Hints.of_scan(sites, labels))


def _odds(
    sites: Sites, owner: NDArray[np.int32], *, unit: float, count: int
) -> NDArray[np.float64]:
    """By area. A room has dozens of trinkets, for which a click on the table must not be taken."""
    cells = voxelize(sites.positions, unit)
    areas = np.bincount(owner[cells.first_items], minlength=count)
    sizes = np.bincount(owner, minlength=count)
    odds = (
        np.minimum(areas, LARGE_AREA) ** 0.8
        * areas
        / (areas + SMALL_AREA)
        * (sizes >= MIN_OBJECT_SITES)
    )
    heights = sites.positions[:, 2].numpy()
    means = np.bincount(owner, heights, minlength=count) / sizes.clip(1)
    is_raised = np.abs(heights - means[owner]) > 0.6 * unit
    # A sheet of paper, or what a coarse scan leaves of a keyboard, has no shape to go by.
    is_flush = np.bincount(owner, is_raised, minlength=count) < 0.15 * sizes
    return np.where(is_flush & (areas < 3 * SMALL_AREA), 0.05 * odds, odds)


def _labels(rng: Rng, points: torch.Tensor, model: Model) -> VoxelLabels:
    """On real scans a model often takes part of an object for the wall behind it."""
    leanings = [(entry.name in BACKDROPS) + rng.normal(0, 0.4) for entry in model.spec.classes]
    bias = torch.tensor(leanings) * rng.pick([0, 0, 0, 1, 2.5])
    settings = Settings().changed(model.spec.settings)
    settings = replace(settings, radius=settings.radius * rng.log_between(0.75, 1.35))
    with model.get_submodule("semantic_head").register_forward_hook(lambda *given: given[2] + bias):
        return voxel_labels(
            points, model=model, placement=choose_placement("cpu"), settings=settings
        )


def _generated(rng: Rng, domain: str, catalogue: Catalogue) -> Scene:
    while len(scene := generator_of(domain).training_scene(rng, catalogue)) < MIN_SCENE_POINTS:
        pass
    return scene


def _all_as_objects(scene: Scene, domain: str) -> tuple[Scene, NDArray[np.int32]]:
    """Also the ids that the backdrops get."""
    classes = generator_of(domain).classes
    is_backdrop = np.array([False, *(entry.name in BACKDROPS for entry in classes)])[scene.semantic]
    is_loose = (scene.instance == 0) & ~is_backdrop
    instance = scene.instance.copy()
    link = 1.2 * preset_of(domain).voxel_size
    instance[is_loose] = instance.max() + 1 + radius_components(scene.points[is_loose], link)
    instance[is_backdrop] = instance.max() + scene.semantic[is_backdrop]
    return replace(scene, instance=instance), np.unique(instance[is_backdrop])


def _painted(rng: Rng, points: Points, owner: NDArray[np.int32], size: float) -> torch.Tensor:
    """As in real scans, objects share colours, have several, and lie in uneven light."""
    count = rng.count(3, 14)
    tints = rng.normal(0, 1, (count, 3)) * rng.exponential(0.16, (count, 1))
    palette = rng.uniform(-2.2, -0.2, (count, 1)) + tints
    objects = owner.max() + 1
    coats = palette[rng.integers(count, size=(objects, 3))] + rng.normal(0, 0.04, (objects, 3, 3))
    apart = points + rng.uniform(0, 300 * size, (objects, 3)).astype(np.float32)[owner]
    pattern = waves(rng, apart, wavelength=size * rng.log_between(6, 30), height=1)
    is_patched = pattern[:, :2] > rng.uniform(0, 3, (objects, 2))[owner]
    logs = coats[owner, np.where(is_patched[:, 0], 1, 2 * is_patched[:, 1])].astype(np.float32)
    for wavelength in (4, 25):
        light = waves(rng, points, wavelength * size, height=rng.between(0.03, 0.3))
        logs += light[:, :1] + 0.12 * light
    logs += rng.standard_normal(logs.shape, dtype=np.float32) * rng.between(0, 0.08)
    # Colour bleeds across borders, since cameras and depth never quite agree.
    blur = voxelize(torch.from_numpy(points), size * rng.between(0.2, 1.2))
    colors = torch.from_numpy(np.exp(logs).clip(0, 1) * 255)
    return blur.means(colors)[blur.cell_of_item]
