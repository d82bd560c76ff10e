"""The shared backbone with a transformer, and the generator of each cluster's decoder."""

from dataclasses import replace

import torch
from torch import Tensor, nn

from octoseg.methods.dyco3d import decoder, paper
from octoseg.methods.dyco3d.decoding import Decoded
from octoseg.methods.dyco3d.neighbourhoods import Voters
from octoseg.models.base import Network
from octoseg.models.class_scores import likeliest_classes
from octoseg.models.layers import head, output_layer
from octoseg.models.outputs import Predictions
from octoseg.models.proposals import PROPOSAL_LEVELS, Proposals
from octoseg.models.schedule import Schedule
from octoseg.models.spec import ModelSpec
from octoseg.models.unet import UNet
from octoseg.ops.batch_norm import NormReLU
from octoseg.ops.convolution import build_levels
from octoseg.progress import Tick, no_tick, part_of

GRID_SIDE = 14
TINY_LEVELS = 2
GENERATOR_WIDTH = 16


class DyCo3D(Network):
    """The decoder reads a voxel's place relative to the cluster (3 values) and `decoder_width`
    mask features: its offset, and the rest from the mask head. At width 8 it has 177 weights.
    """

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec, semantic_layers=2, attention_width=spec.attention_width)
        channels = spec.channels
        width = spec.decoder_width
        if width < decoder.MIN_WIDTH:
            raise ValueError(f"the decoder's width must be at least {decoder.MIN_WIDTH}")
        self.tiny_unet = UNet(channels, TINY_LEVELS, spec.blocks, channel_step=spec.channel_step)
        self.mask_features = head(
            channels, [NormReLU(channels) for _ in range(3)], outputs=width - 3, bias=False
        )
        self.summary = nn.Sequential(
            nn.Linear(channels, GENERATOR_WIDTH, bias=False), NormReLU(GENERATOR_WIDTH)
        )
        start = decoder.first_weights(width)
        self.controller = output_layer(GENERATOR_WIDTH, outputs=len(start))
        self.controller.bias = nn.Parameter(start)

    @classmethod
    def paper_spec(cls, published: ModelSpec) -> ModelSpec:
        return replace(published, **paper.SPEC_CHANGES.get(published.name, {}))

    @classmethod
    def paper_schedule(cls, dataset: str, *, is_from_scratch: bool) -> Schedule:
        return paper.SCHEDULE

    def voting_scores(self, scores: Tensor) -> Tensor:
        """A voxel votes only in its best class."""
        return (scores == scores.amax(dim=0)).float()

    def instance_head(
        self,
        positions: Tensor,
        predictions: Predictions,
        proposals: Proposals,
        *,
        backend: str = "native",
        tick: Tick = no_tick,
        scene_of_voxel: Tensor | None = None,
    ) -> Decoded:
        """Each cluster's own small network picks its mask out of the voxels near it."""
        semantic, class_scores = likeliest_classes(predictions.logits.detach())
        voters = Voters(
            self.spec, positions, predictions.offsets.detach(), semantic, scene_of_voxel
        )
        parts = []
        cluster_count = 0
        for clusters, batch_tick in proposals.batches(tick):
            weights = self._generate(
                clusters, positions, predictions.features, backend, part_of(batch_tick, 0, 0.6)
            )
            cluster, voxel, centres, scales = voters.around(clusters)
            places = positions.index_select(0, voxel) - centres.index_select(0, cluster)
            shapes = torch.cat([places, predictions.offsets.index_select(0, voxel)], dim=1)
            features = self._mask_features_of(predictions.features, voxel)
            inputs = torch.cat([shapes / scales.index_select(0, cluster), features], dim=1)
            logits = decoder.decode(weights, inputs, cluster, part_of(batch_tick, 0.7, 1))
            parts.append((cluster + cluster_count, voxel, logits, class_scores[voxel].float()))
            cluster_count += len(clusters)
        return Decoded(proposals, *map(torch.cat, zip(*parts, strict=True)))

    @torch.no_grad()
    def adapt_weights(self, source: Network) -> None:
        """A second hidden layer that `source` lacks changes nothing at first, so classes stay."""
        is_deeper = len(source.semantic_head) < len(self.semantic_head)
        if not is_deeper or source.spec.class_names != self.spec.class_names:
            return
        _, first_norm, hidden, norm, last = self.semantic_head
        assert isinstance(first_norm, NormReLU)
        typical = (torch.randn(4096, 1) * first_norm.weight + first_norm.bias).relu()
        mean = typical.mean(dim=0)
        spread = typical.std(dim=0)
        hidden.load_state_dict({"weight": torch.eye(len(mean)), "bias": torch.zeros(len(mean))})
        values = {"weight": spread, "bias": mean, "running_mean": mean, "running_var": spread**2}
        norm.load_state_dict(norm.state_dict() | values)
        last.load_state_dict(source.semantic_head[-1].state_dict())

    def _generate(
        self, clusters: Proposals, positions: Tensor, features: Tensor, backend: str, tick: Tick
    ) -> Tensor:
        """A row of decoder weights for each cluster."""
        grid, features = clusters.cell_features(
            positions,
            features,
            side=GRID_SIDE,
            voxel_size=self.spec.voxel_size,
            jitter=self.training,
        )
        features = self.tiny_unet(features, build_levels(grid.keys, TINY_LEVELS, backend), tick)
        owners = (grid.keys >> 3 * PROPOSAL_LEVELS)[:, None].expand_as(features)
        pooled = features.new_zeros(len(clusters), features.shape[1])
        return self.controller(self.summary(pooled.scatter_reduce(0, owners, features, "amax")))

    def _mask_features_of(self, features: Tensor, voxels: Tensor) -> Tensor:
        if self.training:  # the norms must see the whole scene, as they did in the paper
            return self.mask_features(features).index_select(0, voxels)
        return self.mask_features(features.index_select(0, voxels).float())
