"""The SoftGroup++ network: a backbone with two voxel heads, and the top-down refinement."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from octoseg.models.features import feature_width
from octoseg.models.spec import ModelSpec
from octoseg.models.unet import UNet, convolution_weight
from octoseg.ops.batch_norm import NormReLU
from octoseg.ops.cells import Cells
from octoseg.ops.convolution import build_levels
from octoseg.progress import Tick, no_tick

PROPOSAL_LEVELS = 5  # a proposal's cells take the low 5 levels of a key; its number takes the rest


@dataclass(frozen=True)
class Predictions:
    """The backbone's output, a row a voxel."""

    features: Tensor  # (voxels, channels)
    logits: Tensor  # (voxels, classes)
    offsets: Tensor  # (voxels, 3), metres to the centre of the voxel's object


@dataclass(frozen=True)
class Verdicts:
    """The refinement's output, a column an object class and a last one for background."""

    class_logits: Tensor  # a row a proposal
    iou_scores: Tensor  # a row a proposal
    mask_logits: Tensor  # a row a cell


class SoftGroup(nn.Module):
    def __init__(self, spec: ModelSpec) -> None:
        super().__init__()
        self.spec = spec
        width, outcomes = spec.channels, len(spec.object_classes) + 1
        self.stem = convolution_weight(27, feature_width(spec.features), width)
        self.unet = UNet(width, spec.levels, spec.blocks)
        self.semantic_head = _head(width, NormReLU(width), len(spec.classes))
        self.offset_head = _head(width, NormReLU(width), 3)
        self.tiny_unet = UNet(width, 2, spec.blocks)
        self.class_head = _output_layer(width, outcomes)
        self.mask_head = _head(width, nn.ReLU(), outcomes)
        self.iou_head = _output_layer(width, outcomes)

    def predict(
        self, keys: Tensor, features: Tensor, backend: str = "native", tick: Tick = no_tick
    ) -> Predictions:
        """Run the backbone on voxels with distinct, sorted Morton `keys`."""
        levels = build_levels(keys, self.spec.levels, backend)
        features = self.unet(levels[0].same.convolve(features, self.stem), levels, tick)
        offsets = self.offset_head(features) * self.spec.offset_unit
        return Predictions(features, self.semantic_head(features), offsets)

    def refine(
        self, keys: Tensor, features: Tensor, backend: str = "native", tick: Tick = no_tick
    ) -> Verdicts:
        """Judge proposals from their cells, whose sorted `keys` follow `PROPOSAL_LEVELS`."""
        features = self.tiny_unet(features, build_levels(keys, 2, backend), tick)
        pooled = Cells.of_sorted_keys(keys, PROPOSAL_LEVELS).means(features)
        return Verdicts(self.class_head(pooled), self.iou_head(pooled), self.mask_head(features))

    @property
    def device(self) -> torch.device:
        return self.stem.device


def _head(width: int, activation: nn.Module, outputs: int) -> nn.Sequential:
    hidden = nn.Linear(width, width)
    nn.init.xavier_uniform_(hidden.weight)
    nn.init.zeros_(hidden.bias)
    return nn.Sequential(hidden, activation, _output_layer(width, outputs))


def _output_layer(width: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(width, outputs)
    # The paper's deviation of 0.01. A normal draw would import torch's compiler to load a model.
    nn.init.uniform_(layer.weight, -0.017, 0.017)
    nn.init.zeros_(layer.bias)
    return layer
