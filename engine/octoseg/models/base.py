"""What the pipeline asks of any model, and the backbone that the networks share."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from octoseg.models.features import feature_width
from octoseg.models.spec import ModelSpec
from octoseg.models.unet import UNet, convolution_weight
from octoseg.ops.batch_norm import NormReLU
from octoseg.ops.convolution import build_levels
from octoseg.progress import Tick, no_tick

PROPOSAL_LEVELS = 5  # a proposal's cells take the low 5 levels of a key; its number takes the rest


@dataclass(frozen=True)
class Predictions:
    """The backbone's output, a row a voxel."""

    features: Tensor  # (voxels, channels)
    logits: Tensor  # (voxels, classes)
    offsets: Tensor  # (voxels, 3), metres to the centre of the voxel's object


class Model(nn.Module):
    def __init__(self, spec: ModelSpec) -> None:
        super().__init__()
        self.spec = spec

    @property
    def device(self) -> torch.device:
        return next(self.buffers()).device

    def predict(
        self, keys: Tensor, features: Tensor, backend: str = "native", tick: Tick = no_tick
    ) -> Predictions:
        """For voxels with distinct, sorted Morton `keys` and the input features of the spec."""
        raise NotImplementedError


class Network(Model):
    def __init__(self, spec: ModelSpec, semantic_layers: int = 1, attention_width: int = 0) -> None:
        super().__init__(spec)
        width = spec.channels
        self.stem = convolution_weight(27, feature_width(spec.features), width)
        self.unet = UNet(width, spec.levels, spec.blocks, attention_width)
        self.semantic_head = head(
            width, [NormReLU(width) for _ in range(semantic_layers)], len(spec.classes)
        )
        self.offset_head = head(width, [NormReLU(width)], 3)
        self.tiny_unet = UNet(width, 2, spec.blocks)

    def predict(
        self, keys: Tensor, features: Tensor, backend: str = "native", tick: Tick = no_tick
    ) -> Predictions:
        levels = build_levels(keys, self.spec.levels, backend)
        features = self.unet(levels[0].same.convolve(features, self.stem), levels, tick)
        offsets = self.offset_head(features) * self.spec.offset_unit
        return Predictions(features, self.semantic_head(features), offsets)

    def freeze_backbone(self) -> None:
        """Keep the weights and statistics of what `predict` runs, until `train` is called."""
        self.stem.requires_grad_(False)
        for module in (self.unet, self.semantic_head, self.offset_head):
            module.eval().requires_grad_(False)


def head(
    width: int, activations: list[nn.Module], outputs: int, bias: bool = True
) -> nn.Sequential:
    """A hidden layer for each activation, then an output layer."""
    layers: list[nn.Module] = []
    for activation in activations:
        hidden = nn.Linear(width, width, bias)
        nn.init.xavier_uniform_(hidden.weight)
        if bias:
            nn.init.zeros_(hidden.bias)
        layers += [hidden, activation]
    return nn.Sequential(*layers, output_layer(width, outputs))


def output_layer(width: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(width, outputs)
    # The paper's deviation of 0.01. A normal draw would import torch's compiler to load a model.
    nn.init.uniform_(layer.weight, -0.017, 0.017)
    nn.init.zeros_(layer.bias)
    return layer
