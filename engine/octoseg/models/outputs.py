"""What a model's backbone and its instance head give."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

from torch import Tensor

from octoseg.models.masks import Masks
from octoseg.models.proposals import Proposals
from octoseg.models.schedule import Schedule
from octoseg.models.spec import ModelSpec
from octoseg.models.targets import Batch
from octoseg.settings import Settings


@dataclass(frozen=True)
class Predictions:
    """The backbone's output, a row a voxel."""

    features: Tensor  # (voxels, channels)
    logits: Tensor  # (voxels, classes)
    offsets: Tensor  # (voxels, 3), metres to the centre of the voxel's object

    def __getitem__(self, rows: Tensor | slice) -> "Predictions":
        return Predictions(self.features[rows], self.logits[rows], self.offsets[rows])


@dataclass(frozen=True)
class HeadOutputs(ABC):
    """What an instance head says of each proposal, before any threshold."""

    is_reusable: ClassVar[bool] = False  # whether it has `combined`, to skip unchanged proposals

    proposals: Proposals

    @abstractmethod
    def masks(self, spec: ModelSpec, settings: Settings, floor: float) -> Masks:
        """The candidate instances. Those with a confidence under `floor` may be left out."""

    def losses(
        self, predictions: Predictions, batch: Batch, spec: ModelSpec, schedule: Schedule
    ) -> dict[str, Tensor]:
        """By name. The trainer adds them to the backbone's."""
        return {}

    def combined(self, fresh: Self, rows: Tensor, proposals: Proposals) -> "HeadOutputs":
        """For `proposals`, which are these `rows` of ours followed by `fresh`'s."""
        raise NotImplementedError


@dataclass(frozen=True)
class Unrefined(HeadOutputs):
    """The proposals just as they are: for a preview, and for a method without an instance head."""

    def masks(self, spec: ModelSpec, settings: Settings, floor: float) -> Masks:
        proposals = self.proposals
        sizes = proposals.starts.diff()
        return Masks.ranked(
            classes=proposals.classes,
            confidences=sizes / (sizes + settings.min_size),
            mask_of_pair=proposals.proposal_of_member,
            voxel_of_pair=proposals.voxels.long(),
        )
