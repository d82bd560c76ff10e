"""Everything about a model except its weights."""

from dataclasses import dataclass, field
from typing import Any

from octoseg.labels.labels import UNLABELLED
from octoseg.registry import DEFAULT_METHOD


@dataclass(frozen=True)
class ClassSpec:
    name: str
    is_object: bool = True  # False for surfaces such as floors, which get a class and no instances
    mean_voxels: float = 0.0  # of an instance in the training data
    radius_scale: float = 1.0  # multiplies the grouping radius
    is_whole: bool = False  # not grouped: all of it is one instance, as a floor in S3DIS
    is_crowded: bool = False  # its objects run into each other, so votes part where they thin out
    # Its objects stand side by side, never on each other, and leave nothing over, as trees do.
    # Its votes are compared in plan, and each of its voxels joins an instance.
    is_upright: bool = False


@dataclass(frozen=True)
class ModelSpec:
    name: str
    classes: tuple[ClassSpec, ...]
    voxel_size: float  # metres
    features: tuple[str, ...]  # names in `octoseg.models.features`
    method: str = DEFAULT_METHOD
    channels: int = 16
    channel_step: int = 0  # how many more each level has than the last; 0 for `channels`
    levels: int = 6
    blocks: int = 1  # residual blocks a level, each way
    coarse_blocks: int = 0  # more of them from the third level down, where they cost little
    offset_unit: float = 1.0  # metres per unit of the offset head's output
    # A refinement, if the method has one, also reads the votes and the backbone's classes.
    refines_by_votes: bool = False
    attention_width: int = 64  # of a transformer, if the method has one
    decoder_width: int = 8  # of a generated decoder, if the method has one

    # How a scan is prepared. The published networks need other values than ours.
    origin: str = "median"  # or "mean", or "file" for the file's own coordinates
    rotation: float = 0.0  # radians about z
    parts: int = 1  # the points are dealt into this many sparser scans for the backbone

    settings: dict[str, Any] = field(default_factory=dict)  # defaults for `Settings`
    recipe: dict[str, Any] = field(default_factory=dict)  # how it was trained
    # Further networks, each for taught classes that need another voxel size, colour or intensity.
    specialists: tuple["ModelSpec", ...] = ()

    @property
    def class_names(self) -> tuple[str, ...]:
        """The class list of results and exports, in which class i of the network is entry i + 1."""
        return (UNLABELLED, *(entry.name for entry in self.classes))

    @property
    def object_classes(self) -> list[int]:
        """The network's classes that have instances, in the order of the refinement heads."""
        return [index for index, entry in enumerate(self.classes) if entry.is_object]

    @property
    def grouped_classes(self) -> list[int]:
        return [index for index in self.object_classes if not self.classes[index].is_whole]
