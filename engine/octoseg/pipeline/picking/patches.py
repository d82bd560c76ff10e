"""A part of a scan as patches of a few like voxels, each linked to its neighbours."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import expit
from torch import Tensor

from octoseg.ops import knn
from octoseg.ops.cells import Cells
from octoseg.pipeline.elements import Elements
from octoseg.pipeline.flattening import PanopticLabels
from octoseg.pipeline.picking.networks import Perceptron, Table

BACKDROPS = ("floor", "wall", "ceiling", "ground", "plane")  # what objects stand on or against
NEIGHBOURS = 9
LINK_REACH = 8.0  # voxels, as all lengths here
BORDER_COST = 25.0  # voxels of path; open ground costs a fifth of its length
PROFILE_WIDTH = 8
BORDER_INPUTS = 21

# The rows of `Patches.features`. The first are five groups, each compared by distance: the place in
# plan, the height, the vote, the class scores and the backbone's features. The unary ones
# describe a patch by itself.
COMPARED = slice(22)
NORMAL = slice(22, 25)
UNARY = slice(25, 31)
INSTANCE = 31
PLACE = slice(0, 3)
BACKDROP = 25
_GROUPS = np.eye(5, dtype=np.float32).repeat([2, 1, 3, PROFILE_WIDTH, PROFILE_WIDTH], axis=1)


@dataclass(frozen=True)
class Patches:
    features: Table  # (32, patches)
    pairs: NDArray[np.integer[Any]]  # (2, links), each link once
    patch_of_voxel: NDArray[np.int32]

    @classmethod
    def of(cls, elements: Elements, panoptic: PanopticLabels, voxels: Tensor) -> "Patches":
        """Cubes of 2x2x2 `voxels`, divided wherever the model's class or instance changes."""
        spec = elements.spec
        predictions = elements.predictions[voxels]
        keys = elements.voxels.keys[voxels].cpu()
        positions = elements.voxels.positions[voxels].cpu()
        owner = panoptic.owner[voxels].cpu()
        scores = predictions.logits.cpu().float().softmax(dim=1)
        cubes = (keys >> 3).unique_consecutive(return_inverse=True)[1]
        cells = Cells.of_keys(cubes << 28 | (owner.long() * 64 + scores.argmax(dim=1)) % 2**28)
        owner = owner[cells.first_items]
        scores = cells.means(scores)
        places = cells.means(positions) / spec.voxel_size
        offsets = cells.means(predictions.offsets.cpu()) / spec.voxel_size
        places -= places.mean(dim=0)
        is_backdrop = torch.tensor([entry.name in BACKDROPS for entry in spec.classes]).float()
        is_object = torch.tensor([entry.is_object for entry in spec.classes]).float()
        objectness = scores @ is_object
        confidence = panoptic.confidences.cpu()[owner]
        offsets *= objectness[:, None]  # the other classes never learnt to vote

        neighbours = knn(places, NEIGHBOURS, LINK_REACH)[0].long()
        itself = torch.arange(len(places))[:, None].expand_as(neighbours)
        neighbours = torch.where(neighbours < 0, itself, neighbours)
        normals, bulk = _normals(places[neighbours])
        embeddings = cells.means(predictions.features.cpu().float())
        features = torch.column_stack(
            [
                places,
                places + offsets,
                _narrowed(scores),
                _narrowed(_standardised(embeddings)),
                normals,
                scores @ is_backdrop,
                objectness,
                confidence.clamp(min=0),
                offsets.norm(dim=1).log1p() / 2,
                normals[:, 2].abs(),
                bulk,
                torch.where(confidence < 0, torch.nan, owner),  # no instance equals no other
            ]
        )
        low = torch.minimum(itself, neighbours)
        high = torch.maximum(itself, neighbours)
        codes = np.sort((low << 32 | high)[low != high].numpy())
        pairs = np.array(np.divmod(codes[np.diff(codes, prepend=-1) != 0], 2**32), np.int32)
        return cls(features.T.contiguous().numpy(), pairs, cells.cell_of_item.numpy())

    def __len__(self) -> int:
        return self.features.shape[1]

    def link_inputs(self, links: slice | NDArray[np.intp]) -> Table:
        first, second = (self.features.take(side, axis=1) for side in self.pairs[:, links])
        step = first[PLACE] - second[PLACE]
        off_plane = [np.abs((step * side[NORMAL]).sum(axis=0)) for side in (first, second)]
        # The same whichever of the two comes first.
        return np.vstack(
            [
                contrasts(first, second),
                (first[UNARY] + second[UNARY]) / 2,
                np.abs(first[UNARY] - second[UNARY]),
                np.minimum(*off_plane),
                np.maximum(*off_plane),
            ]
        )

    def border_chances(self, network: Perceptron) -> Table:
        parts = (slice(begin, begin + 2**14) for begin in range(0, self.pairs.shape[1], 2**14))
        return expit(np.concatenate([np.empty(0), *(network(self.link_inputs(p)) for p in parts)]))

    def path_costs(self, border_chances: Table) -> Table:
        """Of each link, such that a path is short as long as it stays on one object."""
        first, second = self.pairs
        lengths = np.linalg.norm(self.features[PLACE, first] - self.features[PLACE, second], axis=0)
        backdrop = self.features[BACKDROP, first] + self.features[BACKDROP, second]
        return lengths * (0.2 + 0.2 * backdrop) + BORDER_COST * border_chances + 0.01

    def graph(self, weights: Table) -> Any:
        ends = tuple(np.hstack([self.pairs, self.pairs[::-1]]))
        shape = (len(self),) * 2
        return csr_array((np.tile(weights, 2), ends), shape=shape, dtype=float)


def contrasts(first: Table, second: Table) -> Table:
    """(7, n): how patches differ in plan, height, vote, class, features, instance and slope."""
    steps = first[COMPARED] - second[COMPARED]
    steps *= steps
    rows = np.empty((7, steps.shape[1]), np.float32)
    np.sqrt(_GROUPS @ steps, out=rows[:5])
    np.log1p(rows[:3], out=rows[:3])
    rows[5] = first[INSTANCE] != second[INSTANCE]
    rows[6] = 1 - np.abs((first[NORMAL] * second[NORMAL]).sum(axis=0))
    return rows


def _normals(around: Tensor) -> tuple[Tensor, Tensor]:
    """Also how far from flat each neighbourhood is, from 0 to 1."""
    around = around - around.mean(dim=1, keepdim=True)
    spreads, axes = torch.linalg.eigh(around.transpose(1, 2) @ around)
    return axes[:, :, 0], (spreads[:, 0] / (spreads[:, 1] + 1e-3)).clamp(min=0).sqrt()


def _standardised(features: Tensor) -> Tensor:
    centred = features - features.mean(dim=0)
    return centred / (centred.square().sum(dim=1).mean().sqrt() + 1e-6)


def _narrowed(values: Tensor) -> Tensor:
    """To `PROFILE_WIDTH` columns, keeping the distances between rows as well as may be."""
    if values.shape[1] <= PROFILE_WIDTH:
        return torch.nn.functional.pad(values, (0, PROFILE_WIDTH - values.shape[1]))
    centred = values - values.mean(dim=0)
    return centred @ torch.linalg.eigh(centred.T @ centred)[1][:, -PROFILE_WIDTH:]
