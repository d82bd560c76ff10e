"""The networks and default settings that new models start from."""

from dataclasses import replace
from typing import Any

from octoseg.models import published
from octoseg.models.spec import ClassSpec, ModelSpec
from octoseg.scenes import aerial, indoor


def _with_radii(classes: tuple[ClassSpec, ...], **scales: float) -> tuple[ClassSpec, ...]:
    """The votes of large objects scatter more; those of trees must not chain across a canopy."""
    return tuple(
        replace(entry, radius_scale=scales.get(entry.name, 1.0), is_crowded=entry.name == "tree")
        for entry in classes
    )


PRESETS = {
    "indoor": ModelSpec(
        name="indoor",
        classes=_with_radii(indoor.CLASSES, window=1.4, table=1.5, sofa=1.5, bed=2, cabinet=1.3),
        voxel_size=0.05,
        # No height above the floor: floors slope, and a file may hold several storeys.
        features=("constant", "place_in_voxel"),
        settings={
            "radius": 0.06,
            "base_size": 0.05,
            "pyramid_thresholds": [3_000, 30_000],
            "min_size": 25,
            "min_share": 0.03,
            "size_doubt": 0.25,
        },
    ),
    "aerial": ModelSpec(
        name="aerial",
        classes=_with_radii(aerial.CLASSES, building=2.4, tree=0.8, shrub=1.6, pole=2),
        voxel_size=0.5,
        features=("constant", "place_in_voxel", "roughness", "heights"),
        offset_unit=5.0,
        settings={
            "radius": 0.5,
            "base_size": 0.5,
            "pyramid_thresholds": [5_000, 50_000],
            "min_size": 6,
            "min_share": 0.01,
            "size_doubt": 0.25,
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
