"""S3DIS, ScanNet v2 and STPLS3D, read as they are distributed."""

from pathlib import Path
from typing import Literal, Protocol

from octoseg.formats.datasets import s3dis, scannet, stpls3d
from octoseg.scan.scan import Scan

Split = Literal["all", "train", "validation"]


class Dataset(Protocol):
    def is_scene(self, path: Path) -> bool: ...

    def scenes(self, folder: Path) -> list[Path]:
        """Empty if the folder is not of this data set."""
        ...

    def is_held_out(self, scene: Path) -> bool: ...

    def scene_name(self, scene: Path) -> str: ...

    def read_scene(self, scene: Path) -> Scan: ...


DATASETS: tuple[Dataset, ...] = (scannet, s3dis, stpls3d)


def dataset_of(path: Path) -> Dataset | None:
    """The data set that `path` is one scene of."""
    return next((dataset for dataset in DATASETS if dataset.is_scene(path)), None)


def scenes_in(folder: Path, split: Split) -> list[Path]:
    """A folder that lies wholly on one side of the split counts as both."""
    for dataset in DATASETS:
        if scenes := dataset.scenes(folder):
            wanted = [
                scene for scene in scenes if dataset.is_held_out(scene) == (split == "validation")
            ]
            return scenes if split == "all" or not wanted else wanted
    return []
