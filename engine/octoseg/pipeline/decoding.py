"""DyCo3D's decoding: each cluster's own small network picks its mask out of the voxels near it."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from octoseg.models.base import Predictions
from octoseg.models.dyco3d import DyCo3D
from octoseg.models.spec import ModelSpec
from octoseg.ops.cells import Cells, fit_boxes, gather_points
from octoseg.ops.launch import count_up
from octoseg.ops.octree import Octree, build_octree
from octoseg.ops.search import points_in_boxes
from octoseg.pipeline.flattening import likeliest_classes
from octoseg.pipeline.masks import Masks, sum_by
from octoseg.pipeline.proposals import Proposals, rows_of
from octoseg.progress import Tick, no_tick, part_of
from octoseg.settings import Settings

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
    size, class_count = network.spec.voxel_size, out.logits.shape[1]
    semantic, scores = likeliest_classes(out.logits.detach())
    scenes = torch.zeros_like(semantic) if scene_of_voxel is None else scene_of_voxel
    voters = _Voters(positions, out.offsets.detach(), semantic + scenes * class_count)
    parts, count = [], 0
    for batch, own_tick in clusters.batches(tick):
        grid, cell_features = batch.cell_features(
            positions, out.features, GRID_SIDE, size, jitter=network.training
        )
        weights = network.generate(
            grid.keys, cell_features, len(batch), backend, part_of(own_tick, 0, 0.6)
        )
        # Even a fragment's votes tell where its object's centre is, and their lengths its size.
        members = Cells(batch.classes, batch.starts, count_up(batch.voxels, len(batch.voxels)))
        offsets = gather_points(voters.offsets, batch.voxels)
        votes = gather_points(positions, batch.voxels) + offsets
        centres = members.means(votes)
        scales = members.means(offsets.norm(dim=1, keepdim=True)) + 2 * size
        boxes = fit_boxes(votes, batch.starts)
        boxes += REACH * scales * boxes.new_tensor([-1, -1, -1, 1, 1, 1])
        # Not its first voxel's class: in half precision, two classes may tie there.
        kinds = batch.classes + 1 + scenes[batch.voxels[batch.starts[:-1]]] * class_count
        cluster, voxel = voters.within(boxes, kinds)

        places = positions.index_select(0, voxel) - centres.index_select(0, cluster)
        shapes = torch.cat([places, out.offsets.index_select(0, voxel)], 1)
        # In training, the norms must see the whole scene, as they did in the paper.
        features = (
            network.mask_features(out.features).index_select(0, voxel)
            if network.training
            else network.mask_features(out.features.index_select(0, voxel).float())
        )
        inputs = torch.cat([shapes / scales.index_select(0, cluster), features], 1)
        logits = _decode_in_blocks(network, weights, inputs, cluster, part_of(own_tick, 0.7, 1))
        parts.append((cluster + count, voxel, logits, scores[voxel].float()))
        count += len(batch)
    return Decoded(clusters, *map(torch.cat, zip(*parts, strict=True)))


class _Voters:
    """Finds voxels by where they vote. There an object is a knot, so few are near a cluster."""

    def __init__(self, positions: Tensor, offsets: Tensor, kinds: Tensor) -> None:
        self.positions, self.offsets, self.kinds = positions, offsets, kinds
        self._last: tuple[int, Tensor, Octree] | None = None  # clusters come kind by kind

    def within(self, boxes: Tensor, kinds: Tensor) -> tuple[Tensor, Tensor]:
        """Pairs of a box and a voxel of its kind, by box."""
        pairs, first = [boxes.new_zeros(2, 0, dtype=torch.int64)], 0
        runs = (values.tolist() for values in kinds.unique_consecutive(return_counts=True))
        for kind, count in zip(*runs, strict=True):
            if self._last is None or self._last[0] != kind:
                voxels = (self.kinds == kind).nonzero()[:, 0]
                self._last = (
                    kind,
                    voxels,
                    build_octree(self.positions[voxels] + self.offsets[voxels]),
                )
            box, found = points_in_boxes(self._last[2], boxes[first : first + count])
            pairs.append(torch.stack([box + first, self._last[1][found]]))
            first += count
        box, voxel = torch.cat(pairs, dim=1)
        return box, voxel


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
    from scipy.sparse import csr_array, triu  # slow to import, and SoftGroup++ does without it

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
