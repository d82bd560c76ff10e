"""SoftGroup++: the shared backbone, and a top-down refinement of each proposal."""

from dataclasses import dataclass

from torch import Tensor, nn

from octoseg.models.base import PROPOSAL_LEVELS, Network, head, output_layer
from octoseg.models.spec import ModelSpec
from octoseg.ops.cells import Cells
from octoseg.ops.convolution import build_levels
from octoseg.progress import Tick, no_tick


@dataclass(frozen=True)
class Verdicts:
    """The refinement's output, a column an object class and a last one for background."""

    class_logits: Tensor  # a row a proposal
    iou_scores: Tensor  # a row a proposal
    mask_logits: Tensor  # a row a cell


class SoftGroup(Network):
    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        width, outcomes = spec.channels, len(spec.object_classes) + 1
        self.class_head = output_layer(width, outcomes)
        self.mask_head = head(width, [nn.ReLU()], outcomes)
        self.iou_head = output_layer(width, outcomes)

    def refine(
        self, keys: Tensor, features: Tensor, backend: str = "native", tick: Tick = no_tick
    ) -> Verdicts:
        """Judge proposals from their cells, whose sorted `keys` follow `PROPOSAL_LEVELS`."""
        features = self.tiny_unet(features, build_levels(keys, 2, backend), tick)
        pooled = Cells.of_sorted_keys(keys, PROPOSAL_LEVELS).means(features)
        return Verdicts(self.class_head(pooled), self.iou_head(pooled), self.mask_head(features))
