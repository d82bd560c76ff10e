"""Plots of forest, scanned from the ground or from a drone."""

from dataclasses import replace

from octoseg.models.spec import ModelSpec
from octoseg.scenes import forest
from octoseg.scenes.generators import Generator

GROUND, TREE, SHRUB = forest.CLASSES

GENERATOR = Generator(
    classes=forest.CLASSES,
    training_scene=forest.training_scene,
    survey=forest.survey,
    click_training_weight=0.8,
)
PRESET = ModelSpec(
    name="forest",
    classes=(
        GROUND,
        # At this size, the pyramid never widens the radius further.
        replace(TREE, mean_voxels=800, radius_scale=2, is_crowded=True, is_upright=True),
        replace(SHRUB, radius_scale=2),
    ),
    voxel_size=0.3,
    features=("constant", "place_in_voxel", "roughness", "heights"),
    offset_unit=3.0,
    settings={
        "radius": 0.11,
        "base_size": 0.3,
        "pyramid_thresholds": [5_000, 50_000],
        "min_size": 15,
        "min_share": 0.02,
        "mask_threshold": 0,
        "size_doubt": 0.25,
    },
)
