"""DyCo3D: the shared backbone with a transformer, and a mask decoder generated for each cluster."""

import torch
from torch import Tensor, nn

from octoseg.models.base import PROPOSAL_LEVELS, Network, head, output_layer
from octoseg.models.spec import ModelSpec
from octoseg.ops.batch_norm import NormReLU
from octoseg.ops.convolution import build_levels
from octoseg.progress import Tick, no_tick

GENERATOR_WIDTH = 16
MIN_DECODER_WIDTH = 6


class DyCo3D(Network):
    """The decoder reads a voxel's place relative to the cluster (3 values) and `decoder_width`
    mask features: its offset, and the rest from the mask head. At width 8 it has 177 weights.
    """

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec, semantic_layers=2, attention_width=spec.attention_width)
        channels, width = spec.channels, spec.decoder_width
        if width < MIN_DECODER_WIDTH:
            raise ValueError(f"the decoder's width must be at least {MIN_DECODER_WIDTH}")
        self.mask_features = head(
            channels, [NormReLU(channels) for _ in range(3)], width - 3, bias=False
        )
        self.summary = nn.Sequential(
            nn.Linear(channels, GENERATOR_WIDTH, bias=False), NormReLU(GENERATOR_WIDTH)
        )
        start = _vote_distance_decoder(width)
        self._shapes = [part.shape for part in start]
        self.controller = output_layer(GENERATOR_WIDTH, sum(part.numel() for part in start))
        self.controller.bias = nn.Parameter(torch.cat([part.flatten() for part in start]))

    def generate(
        self,
        keys: Tensor,
        features: Tensor,
        count: int,
        backend: str = "native",
        tick: Tick = no_tick,
    ) -> Tensor:
        """A row of decoder weights for each of `count` clusters, from their cells."""
        features = self.tiny_unet(features, build_levels(keys, 2, backend), tick)
        owners = (keys >> 3 * PROPOSAL_LEVELS)[:, None].expand_as(features)
        pooled = features.new_zeros(count, features.shape[1]).scatter_reduce(
            0, owners, features, "amax"
        )
        return self.controller(self.summary(pooled))

    def decode(self, weights: Tensor, inputs: Tensor) -> Tensor:
        """(blocks, weights) and (blocks, rows, 3 + width) to (blocks, rows) mask logits."""
        parts = weights.split([shape.numel() for shape in self._shapes], dim=1)
        layers = [part.unflatten(1, shape) for part, shape in zip(parts, self._shapes, strict=True)]
        for index, (matrix, bias) in enumerate(zip(layers[:3], layers[3:], strict=True)):
            inputs = torch.baddbmm(
                bias[:, None], inputs.relu() if index else inputs, matrix.transpose(1, 2)
            )
        return inputs[:, :, 0]


def _vote_distance_decoder(width: int) -> list[Tensor]:
    """Three matrices and three biases that accept the voxels voting near the cluster's centre.

    Training starts from this, instead of having to discover it.
    """
    signs = torch.tensor([[1, 0, 0], [0, 1, 0], [0, 0, 1], [-1, 0, 0], [0, -1, 0], [0, 0, -1.0]])
    first = torch.empty(width, 3 + width).uniform_(-0.05, 0.05)
    first[:6, :3] = first[:6, 3:6] = signs
    second = torch.empty(width, width).uniform_(-0.05, 0.05).fill_diagonal_(1)
    last = torch.full((1, width), -4.0)
    last[:, 6:] = -0.1
    return [first, second, last, torch.zeros(width), torch.zeros(width), torch.full((1,), 4.0)]
