"""The networks and default settings that new models start from."""

from typing import Any

from octoseg.models import published
from octoseg.models.spec import ModelSpec
from octoseg.scenes import aerial, indoor

PRESETS = {
    "indoor": ModelSpec(
        name="indoor",
        classes=indoor.CLASSES,
        voxel_size=0.05,
        # No height above the floor: floors slope, and a file may hold several storeys.
        features=("constant", "place_in_voxel"),
        settings={
            "radius": 0.06,
            "base_size": 0.05,
            "pyramid_thresholds": [20_000, 200_000],
            "min_size": 25,
            "min_share": 0.03,
        },
    ),
    "aerial": ModelSpec(
        name="aerial",
        classes=aerial.CLASSES,
        voxel_size=0.5,
        features=("constant", "place_in_voxel", "roughness", "heights"),
        offset_unit=5.0,
        settings={
            "radius": 0.5,
            "base_size": 0.5,
            "pyramid_thresholds": [100_000, 1_000_000],
            "min_size": 8,
            "min_share": 0.01,
        },
    ),
    "scannet": published.SCANNET,
    "s3dis": published.S3DIS,
    "stpls3d": published.STPLS3D,
}

# Where DyCo3D's paper differs from SoftGroup's.
DYCO3D_CHANGES: dict[str, dict[str, Any]] = {
    "scannet": {
        "channels": 16,
        "settings": {"radius": 0.03, "min_size": 50, "min_share": 0, "scaling": "none"},
    },
    "s3dis": {
        "channels": 16,
        "voxel_size": 0.05,
        "settings": {
            "radius": 0.075,
            "base_size": 0.05,
            "min_size": 50,
            "min_share": 0,
            "scaling": "none",
        },
    },
}
