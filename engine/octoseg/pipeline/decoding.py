"""DyCo3D's decoding: each cluster's own small network picks its mask out of the voxels near it."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.sparse import csr_array, triu
from torch import Tensor

from octoseg.models.base import Predictions
from octoseg.models.dyco3d import DyCo3D
from octoseg.models.spec import ModelSpec
from octoseg.ops.cells import fit_boxes, gather_points
from octoseg.ops.search import points_in_boxes
from octoseg.pipeline.masks import Masks, sum_by
from octoseg.pipeline.proposals import Proposals, rows_of
from octoseg.pipeline.settings import Settings
from octoseg.progress import Tick, no_tick, part_of

GRID_SIDE = 14
REACH = 1.0  # in cluster scales, beyond the box of a cluster's votes
BLOCK_ROWS = 32  # voxels that share one copy of their cluster's weights
BLOCKS_AT_ONCE = 2**13


@dataclass(frozen=True)
class Decoded:
    """Pairs of a cluster and a voxel of its class that votes near it."""

    proposals: Proposals  # the clusters
    cluster_of_pair: Tensor  # (pairs,) int64
    voxel_of_pair: Tensor  # (pairs,) int64
    logits: Tensor  # (pairs,)
    class_scores: Tensor  # (pairs,): the voxel's probability of the class

    def masks(self, spec: ModelSpec, settings: Settings, floor: float) -> Masks:
        inside = (self.logits > settings.mask_threshold).nonzero()[:, 0]
        cluster, count = self.cluster_of_pair[inside], len(self.proposals)
        sizes = sum_by(cluster, torch.ones_like(cluster), count)
        sureness = (self.logits[inside].sigmoid() * self.class_scores[inside]).double()
        # A mask no larger than the smallest allowed is more often a fragment than an object.
        confidences = (sum_by(cluster, sureness, count) / (sizes + settings.min_size)).float()
        masks = Masks.ranked(
            self.proposals.classes, confidences, cluster, self.voxel_of_pair[inside]
        )
        masks = masks.only((masks.sizes >= settings.min_size) & (masks.confidences >= floor))
        return masks.only(_survivors(masks, settings.nms_iou))

    def combined(self, fresh: "Decoded", rows: Tensor, proposals: Proposals) -> "Decoded":
        """For `proposals`, which are these `rows` of ours followed by `fresh`'s."""
        both = self, fresh
        sizes = torch.cat(
            [torch.bincount(part.cluster_of_pair, minlength=len(part.proposals)) for part in both]
        )
        pairs, cluster = rows_of(sizes, rows)
        columns = zip(
            *((part.voxel_of_pair, part.logits, part.class_scores) for part in both), strict=True
        )
        return Decoded(
            proposals, cluster, *(torch.cat(column).index_select(0, pairs) for column in columns)
        )


def decode(
    network: DyCo3D,
    positions: Tensor,
    out: Predictions,
    clusters: Proposals,
    backend: str = "native",
    tick: Tick = no_tick,
    scene_of_voxel: Tensor | None = None,
) -> Decoded:
    size = network.spec.voxel_size
    grid = clusters.grid(positions, GRID_SIDE, size, jitter=network.training)
    cell_features = grid.means(out.features.index_select(0, clusters.voxels.long()))
    weights = network.generate(
        grid.keys, cell_features, len(clusters), backend, part_of(tick, 0, 0.6)
    )

    # Even a fragment's votes tell where its object's centre is, and their lengths how large it is.
    votes = positions + out.offsets.detach()
    centres = clusters.means(votes)
    scales = clusters.means(out.offsets.norm(dim=1, keepdim=True)) + 2 * size
    scores, classes = out.logits.detach().T.contiguous().softmax(dim=0).max(dim=0)
    kinds = classes if scene_of_voxel is None else classes + scene_of_voxel * out.logits.shape[1]
    cluster, voxel = _nearby_pairs(votes, kinds, clusters, scales)

    shapes = torch.cat(
        [
            positions.index_select(0, voxel) - centres.index_select(0, cluster),
            out.offsets.index_select(0, voxel),
        ],
        1,
    )
    inputs = torch.cat(
        [
            shapes / scales.index_select(0, cluster),
            network.mask_features(out.features).index_select(0, voxel),
        ],
        1,
    )
    logits = _decode_in_blocks(network, weights, inputs, cluster, part_of(tick, 0.7, 1))
    return Decoded(clusters, cluster, voxel, logits, scores[voxel])


def _nearby_pairs(
    votes: Tensor, kinds: Tensor, clusters: Proposals, scales: Tensor
) -> tuple[Tensor, Tensor]:
    """By cluster. Nearness is among the votes, where an object is a knot, so pairs are few."""
    boxes = fit_boxes(gather_points(votes, clusters.voxels), clusters.starts)
    boxes += REACH * scales * boxes.new_tensor([-1, -1, -1, 1, 1, 1])
    scene_and_class = kinds[clusters.voxels[clusters.starts[:-1]]]
    pairs, first = [kinds.new_zeros(2, 0)], 0
    for kind, count in zip(
        *(v.tolist() for v in scene_and_class.unique_consecutive(return_counts=True)), strict=True
    ):
        candidates = (kinds == kind).nonzero()[:, 0]
        box, found = points_in_boxes(votes[candidates], boxes[first : first + count])
        pairs.append(torch.stack([box + first, candidates[found]]))
        first += count
    cluster, voxel = torch.cat(pairs, dim=1)
    return cluster, voxel


def _decode_in_blocks(
    network: DyCo3D, weights: Tensor, inputs: Tensor, cluster: Tensor, tick: Tick
) -> Tensor:
    """Clusters differ in size, so each is padded to whole blocks, which multiply as one batch."""
    sizes = sum_by(cluster, torch.ones_like(cluster), len(weights))
    blocks = (sizes + BLOCK_ROWS - 1) // BLOCK_ROWS
    padding = blocks * BLOCK_ROWS - sizes
    rows = (
        torch.arange(len(cluster), device=cluster.device) + (padding.cumsum(0) - padding)[cluster]
    )
    owner, width = torch.repeat_interleave(blocks), inputs.shape[1]
    padded = (
        inputs.new_zeros(len(owner) * BLOCK_ROWS, width)
        .index_copy(0, rows, inputs)
        .view(-1, BLOCK_ROWS, width)
    )
    logits = [inputs.new_zeros(0, BLOCK_ROWS)]
    for begin in range(0, len(owner), BLOCKS_AT_ONCE):
        tick(begin / len(owner))
        part = slice(begin, begin + BLOCKS_AT_ONCE)
        logits.append(network.decode(weights.index_select(0, owner[part]), padded[part]))
    return torch.cat(logits).flatten().index_select(0, rows)


def _survivors(masks: Masks, max_iou: float) -> Tensor:
    """Greedy non-maximum suppression, visiting only the masks that overlap."""
    owners, voxels, sizes = (
        values.cpu().numpy() for values in (masks.mask_of_pair, masks.voxel_of_pair, masks.sizes)
    )
    members = csr_array(
        (np.ones(len(owners), np.int32), (owners, voxels)),
        shape=(len(masks), voxels.max(initial=0) + 1),
    )
    shared = triu(members @ members.T, 1).tocsr().tocoo()
    is_close = shared.data > max_iou * (sizes[shared.row] + sizes[shared.col] - shared.data)
    survives = [True] * len(masks)
    for better, worse in zip(
        shared.row[is_close].tolist(), shared.col[is_close].tolist(), strict=True
    ):
        survives[worse] &= not survives[better]
    return masks.classes.new_tensor(survives, dtype=torch.bool)
