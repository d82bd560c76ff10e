"""The click network. It knows no classes, so it serves with every model."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from octoseg.data import RESOURCES
from octoseg.errors import ModelError
from octoseg.models.files import HALF_PRECISION_FROM
from octoseg.models.layers import output_layer
from octoseg.models.unet import SUBMANIFOLD_TAPS, UNet, convolution_weight
from octoseg.models.without_weights import without_weights
from octoseg.ops.convolution import build_levels
from octoseg.pipeline.picking.crops import INPUT_WIDTH, Crop
from octoseg.pipeline.voxels import SCENE_SHIFT
from octoseg.safe_write import replacing

SHIPPED = RESOURCES / "models" / "clicks.safetensors"
CHANNELS = 16
LEVELS = 5
HEAD_WIDTH = 32


class ClickNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = convolution_weight(SUBMANIFOLD_TAPS, in_width=INPUT_WIDTH, out_width=CHANNELS)
        self.unet = UNet(CHANNELS, levels=LEVELS, blocks=1)
        self.head = nn.Sequential(
            nn.Linear(CHANNELS + INPUT_WIDTH, HEAD_WIDTH), nn.ReLU(), output_layer(HEAD_WIDTH, 4)
        )

    def forward(self, crops: Sequence[Crop]) -> tuple[Tensor, ...]:
        """Each crop's `Mask.planes`."""
        keys = torch.cat([crop.keys | index << SCENE_SHIFT for index, crop in enumerate(crops)])
        inputs = torch.cat([crop.inputs for crop in crops])
        levels = build_levels(keys, LEVELS)
        features = self.unet(levels[0].same.convolve(inputs, self.stem), levels)
        planes = self.head(torch.cat([features, inputs], dim=1))
        return planes.split([len(crop.keys) for crop in crops])


@cache
def load_network(path: Path = SHIPPED) -> ClickNetwork:
    with without_weights():
        network = ClickNetwork()
    network.load_state_dict(load_file(path), assign=True)
    return network.float().eval().requires_grad_(False)


def save_network(network: ClickNetwork, path: Path) -> None:
    tensors = {
        name: tensor.half() if tensor.numel() >= HALF_PRECISION_FROM else tensor
        for name, tensor in network.state_dict().items()
    }
    with replacing(path, ModelError) as stream:
        stream.write(save(tensors))
