"""What a method implements: a `Model` to be run, or a `Network` to be trained too.

The pipeline and the trainer know a method only through these classes.
"""

from collections.abc import Sequence
from dataclasses import replace
from pkgutil import resolve_name
from typing import ClassVar

import torch
from torch import Tensor, nn

from octoseg.errors import ModelError
from octoseg.models.features import feature_width
from octoseg.models.layers import head
from octoseg.models.outputs import HeadOutputs, Predictions, Unrefined
from octoseg.models.proposals import Proposals
from octoseg.models.schedule import Schedule
from octoseg.models.spec import ModelSpec
from octoseg.models.unet import SUBMANIFOLD_TAPS, UNet, convolution_weight
from octoseg.ops.batch_norm import NormReLU
from octoseg.ops.convolution import build_levels
from octoseg.progress import Tick, no_tick
from octoseg.registry import METHODS


class Model(nn.Module):
    def __init__(self, spec: ModelSpec) -> None:
        super().__init__()
        self.spec = spec
        self.specialists = nn.ModuleList(build_network(entry) for entry in spec.specialists)

    @property
    def device(self) -> torch.device:
        return next(self.buffers()).device

    def set_specialists(self, specialists: Sequence["Network"]) -> None:
        self.spec = replace(self.spec, specialists=tuple(entry.spec for entry in specialists))
        self.specialists = nn.ModuleList(specialists)

    def predict(
        self, keys: Tensor, features: Tensor, backend: str = "native", tick: Tick = no_tick
    ) -> Predictions:
        """For voxels with distinct, sorted Morton `keys` and the input features of the spec."""
        raise NotImplementedError

    def voting_scores(self, scores: Tensor) -> Tensor:
        """From (classes, voxels) probabilities. A voxel votes where this passes the threshold."""
        return scores

    def instance_head(
        self,
        positions: Tensor,
        predictions: Predictions,
        proposals: Proposals,
        *,
        backend: str = "native",
        tick: Tick = no_tick,
        scene_of_voxel: Tensor | None = None,
    ) -> HeadOutputs:
        """`scene_of_voxel` keeps the scenes of a training batch apart."""
        return Unrefined(proposals)


class Network(Model):
    """The backbone that the trained methods share. A subclass is built from a spec alone."""

    head_step_interval: ClassVar[int] = 1  # our schedules train the instance head this often
    # The instance head's layers with a row for each object class: those that choose the class,
    # and the rest. Teaching adds rows to them.
    class_layers: ClassVar[tuple[str, ...]] = ()
    per_class_layers: ClassVar[tuple[str, ...]] = ()

    def __init__(self, spec: ModelSpec, semantic_layers: int = 1, attention_width: int = 0) -> None:
        super().__init__(spec)
        width = spec.channels
        self.stem = convolution_weight(
            taps=SUBMANIFOLD_TAPS, in_width=feature_width(spec.features), out_width=width
        )
        self.unet = UNet(
            width,
            spec.levels,
            spec.blocks,
            attention_width=attention_width,
            coarse_blocks=spec.coarse_blocks,
            channel_step=spec.channel_step,
        )
        self.semantic_head = head(
            width, [NormReLU(width) for _ in range(semantic_layers)], outputs=len(spec.classes)
        )
        self.offset_head = head(width, [NormReLU(width)], outputs=3)

    @classmethod
    def paper_spec(cls, published: ModelSpec) -> ModelSpec:
        """A public data set's preset, with what this method's paper does differently."""
        return published

    @classmethod
    def paper_schedule(cls, dataset: str, *, is_from_scratch: bool) -> Schedule:
        raise ModelError(f"this method has no published schedule for {dataset}")

    def predict(
        self, keys: Tensor, features: Tensor, backend: str = "native", tick: Tick = no_tick
    ) -> Predictions:
        levels = build_levels(keys, self.spec.levels, backend)
        features = self.unet(levels[0].same.convolve(features, self.stem), levels, tick)
        offsets = self.offset_head(features) * self.spec.offset_unit
        return Predictions(features, self.semantic_head(features), offsets)

    def adapt_weights(self, source: "Network") -> None:
        """Called once the tensors of `source` that fit by name and shape have been loaded."""

    def freeze_backbone(self) -> None:
        """Keep the weights and statistics of what `predict` runs, until `train` is called."""
        self.stem.requires_grad_(False)
        for module in (self.unet, self.semantic_head, self.offset_head):
            module.eval().requires_grad_(False)


def network_class(method: str) -> type[Network]:
    return resolve_name(METHODS[method].model_class)


def build_network(spec: ModelSpec) -> Network:
    """With random weights."""
    return network_class(spec.method)(spec)
