"""The SoftGroup authors' networks, with the classes, input and settings that they were made for."""

import math
from dataclasses import replace

from octoseg.formats.datasets import s3dis, scannet, stpls3d
from octoseg.models.spec import ClassSpec, ModelSpec


def _classes(
    names: tuple[str, ...], mean_sizes: list[int], whole: int = 0
) -> tuple[ClassSpec, ...]:
    """A mean size of 0 marks a class without instances. The first `whole` are one instance each."""
    return tuple(
        ClassSpec(name, is_object=size > 0, mean_voxels=float(size), is_whole=index < whole)
        for index, (name, size) in enumerate(zip(names, mean_sizes, strict=True))
    )


SCANNET = ModelSpec(
    name="scannet",
    classes=_classes(
        scannet.CLASSES,
        [0, 0, 3917, 12056, 2303, 8331, 3948, 3166, 5629, 11719,
         1003, 3317, 4912, 10221, 3889, 4136, 2120, 945, 3967, 2589],
    ),
    voxel_size=0.02,
    features=("color", "position"),
    method="softgroup",
    channels=32,
    levels=7,
    blocks=2,
    attention_width=128,
    origin="mean",
    rotation=0.35 * math.pi,
    settings={"cap_levels": False},
)  # fmt: skip
S3DIS = replace(
    SCANNET,
    name="s3dis",
    classes=_classes(
        s3dis.CLASSES,
        [34229, 39796, 12210, 7457, 5439, 10225, 6016, 1724, 5092, 7424, 5279, 6189, 1823],
        whole=2,
    ),
    origin="file",
)
STPLS3D = replace(
    SCANNET,
    name="stpls3d",
    classes=_classes(
        stpls3d.CLASSES, [0, 10408, 58, 124, 1351, 162, 430, 1090, 451, 26, 43, 61, 39, 109, 1239]
    ),
    voxel_size=1 / 3,
    features=("color",),
    channels=16,
    settings={
        "radius": 0.9,
        "base_size": 1 / 3,
        "min_size": 10,
        "min_share": 0.01,
        "cap_levels": False,
    },
)
SPECS = {spec.name: spec for spec in (SCANNET, S3DIS, STPLS3D)}
# Plain SoftGroup's S3DIS weights have the same shapes, but take a quarter of the points at a time.
S3DIS_VARIANTS = {
    "softgroup++": S3DIS,
    "softgroup": replace(S3DIS, parts=4, settings={"scaling": "none"}),
}
