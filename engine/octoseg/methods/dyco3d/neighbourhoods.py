"""The voxels that a cluster's decoder looks at: those of its class that vote near it."""

from typing import NamedTuple

import torch
from torch import Tensor

from octoseg.models.proposals import Proposals
from octoseg.models.spec import ModelSpec
from octoseg.ops.cells import Cells, fit_boxes, gather_points
from octoseg.ops.launch import count_up
from octoseg.ops.octree import Octree, build_octree
from octoseg.ops.search import points_in_boxes

REACH = 1.0  # in cluster scales, beyond the box of a cluster's votes


class Neighbourhoods(NamedTuple):
    cluster_of_pair: Tensor  # (pairs,) int64, ascending
    voxel_of_pair: Tensor  # (pairs,) int64
    centres: Tensor  # (clusters, 3): the mean vote
    scales: Tensor  # (clusters, 1) metres


class Voters:
    """Finds voxels by where they vote. There an object is a knot, so few are near a cluster.

    A voxel's kind is its class and its scene together.
    """

    def __init__(
        self,
        spec: ModelSpec,
        positions: Tensor,
        offsets: Tensor,
        semantic: Tensor,
        scene_of_voxel: Tensor | None,
    ) -> None:
        self._spec = spec
        self._positions = positions
        self._offsets = offsets
        self._scenes = torch.zeros_like(semantic) if scene_of_voxel is None else scene_of_voxel
        self._kinds = semantic + self._scenes * len(spec.classes)
        self._last: tuple[int, Tensor, Octree] | None = None  # clusters come kind by kind

    def around(self, clusters: Proposals) -> Neighbourhoods:
        # Even a fragment's votes tell where its object's centre is, and their lengths its size.
        order = count_up(clusters.voxels, len(clusters.voxels))
        members = Cells(clusters.classes, clusters.starts, order)
        offsets = gather_points(self._offsets, clusters.voxels)
        votes = gather_points(self._positions, clusters.voxels) + offsets
        centres = members.means(votes)
        scales = members.means(offsets.norm(dim=1, keepdim=True)) + 2 * self._spec.voxel_size
        boxes = fit_boxes(votes, clusters.starts)
        boxes += REACH * scales * boxes.new_tensor([-1, -1, -1, 1, 1, 1])
        # Not its first voxel's class: in half precision, two classes may tie there.
        scenes = self._scenes[clusters.voxels[clusters.starts[:-1]]]
        kinds = clusters.classes + 1 + scenes * len(self._spec.classes)
        cluster, voxel = self._within(boxes, kinds)
        return Neighbourhoods(cluster, voxel, centres, scales)

    def _within(self, boxes: Tensor, kinds: Tensor) -> Tensor:
        """(2, pairs): a box and a voxel of its kind, by box."""
        pairs = [boxes.new_zeros(2, 0, dtype=torch.int64)]
        first = 0
        distinct, counts = kinds.unique_consecutive(return_counts=True)
        for kind, count in zip(distinct.tolist(), counts.tolist(), strict=True):
            voxels, octree = self._of_kind(kind)
            box, found = points_in_boxes(octree, boxes[first : first + count])
            pairs.append(torch.stack([box + first, voxels[found]]))
            first += count
        return torch.cat(pairs, dim=1)

    def _of_kind(self, kind: int) -> tuple[Tensor, Octree]:
        if self._last is None or self._last[0] != kind:
            voxels = (self._kinds == kind).nonzero()[:, 0]
            octree = build_octree(self._positions[voxels] + self._offsets[voxels])
            self._last = (kind, voxels, octree)
        return self._last[1:]
