"""Rooms."""

from dataclasses import replace

from octoseg.models.spec import ModelSpec
from octoseg.scenes import indoor
from octoseg.scenes.generators import Generator

# The votes of large objects scatter more.
RADIUS_SCALES = {
    "window": 1.4, "table": 1.5, "sofa": 1.5, "bed": 2, "cabinet": 1.3, "shelf": 1.3,
    "counter": 1.5, "curtain": 1.4, "bathtub": 1.5,
}  # fmt: skip
CROWDED = ("chair", "screen", "object")  # larger things would fall apart at their peaks
# Measured on generated rooms. The trainer's own sample is too small for the rare classes.
MEAN_VOXELS = {
    "door": 880, "window": 530, "chair": 300, "table": 520, "sofa": 1670, "bed": 1890,
    "cabinet": 550, "shelf": 750, "counter": 320, "curtain": 560, "screen": 170, "appliance": 470,
    "toilet": 220, "sink": 180, "bathtub": 990, "object": 110,
}  # fmt: skip

GENERATOR = Generator(
    classes=indoor.CLASSES,
    training_scene=indoor.training_scene,
    survey=indoor.survey,
    added_classes=len(indoor.ADDED_OBJECTS),
    deforms_objects=True,
    click_training_weight=10,
)
PRESET = ModelSpec(
    name="indoor",
    classes=tuple(
        replace(
            entry,
            radius_scale=RADIUS_SCALES.get(entry.name, 1.0),
            mean_voxels=MEAN_VOXELS.get(entry.name, 0),
            is_crowded=entry.name in CROWDED,
        )
        for entry in indoor.CLASSES
    ),
    voxel_size=0.05,
    # No height above the floor: floors slope, and a file may hold several storeys.
    features=("constant", "place_in_voxel"),
    coarse_blocks=1,
    refines_by_votes=True,
    settings={
        "radius": 0.06,
        "base_size": 0.05,
        "pyramid_thresholds": [3_000, 30_000],
        "min_size": 25,
        "min_share": 0.03,
        "size_doubt": 0.25,
        "rotations": 0,
        # A doubtful instance is quicker to correct than points that are in none.
        "min_confidence": 0.05,
    },
)
