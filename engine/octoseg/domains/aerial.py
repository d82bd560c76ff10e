"""Landscapes, seen from the air."""

from dataclasses import replace

from octoseg.models.spec import ModelSpec
from octoseg.scenes import aerial
from octoseg.scenes.generators import Generator

RADIUS_SCALES = {"building": 1.3, "tree": 1.5, "shrub": 1.6, "pole": 2}
UPRIGHT = ("building", "tree")  # their votes must not chain along a terrace or across a canopy
MEAN_VOXELS = {"building": 350, "tree": 150}  # in real surveys

GENERATOR = Generator(
    classes=aerial.CLASSES,
    training_scene=aerial.training_scene,
    survey=aerial.survey,
    added_classes=2,  # wire and bridge
    deforms_objects=False,  # a dented roof would pass for a tree
    click_training_weight=1.3,
)
PRESET = ModelSpec(
    name="aerial",
    classes=tuple(
        replace(
            entry,
            radius_scale=RADIUS_SCALES.get(entry.name, 1.0),
            mean_voxels=MEAN_VOXELS.get(entry.name, 0),
            is_crowded=entry.name in UPRIGHT,
            is_upright=entry.name in UPRIGHT,
        )
        for entry in aerial.CLASSES
    ),
    voxel_size=0.5,
    features=("constant", "place_in_voxel", "roughness", "heights"),
    offset_unit=5.0,
    settings={
        "radius": 0.5,
        "base_size": 0.5,
        "pyramid_thresholds": [5_000, 50_000],
        "min_size": 6,
        "min_share": 0.01,
        "mask_threshold": 0,
        "size_doubt": 0.25,
    },
)
