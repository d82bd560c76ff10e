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
from octoseg.pipeline.flattening import Flat
from octoseg.pipeline.picking.judges import Perceptron, Table

BACKDROPS = ("floor", "wall", "ceiling", "ground", "plane")  # what objects stand on or against
NEIGHBOURS, LINK_REACH = 9, 8.0  # voxels, as all lengths here
BORDER_COST = 25.0  # voxels of path; open ground costs a fifth of its length
PROFILE_WIDTH, LINK_WIDTH = 8, 21

# The rows of `Patches.traits`. The first are five groups, each compared by distance: the place in
# plan, the height, the vote, the class scores and the features.
COMPARED, NORMAL, OWN, INSTANCE = slice(22), slice(22, 25), slice(25, 31), 31
PLACE, BACKDROP = slice(0, 3), 25
_GROUPS = np.eye(5, dtype=np.float32).repeat([2, 1, 3, PROFILE_WIDTH, PROFILE_WIDTH], axis=1)


@dataclass(frozen=True)
class Patches:
    traits: Table  # (32, patches)
    pairs: NDArray[np.integer[Any]]  # (2, links), each link once
    patch_of_voxel: NDArray[np.int32]

    @classmethod
    def of(cls, elements: Elements, flat: Flat, voxels: Tensor) -> "Patches":
        """Cubes of 2x2x2 `voxels`, divided wherever the model's class or instance changes."""
        spec, out = elements.spec, elements.out
        keys, positions, offsets, logits, features, owner = (
            values[voxels].cpu()
            for values in (
                *(elements.voxels.keys, elements.voxels.positions),
                *(out.offsets, out.logits, out.features, flat.owner),
            )
        )
        scores = logits.float().softmax(dim=1)
        cubes = (keys >> 3).unique_consecutive(return_inverse=True)[1]
        cells = Cells.of_keys(cubes << 28 | (owner.long() * 64 + scores.argmax(dim=1)) % 2**28)
        owner, scores = owner[cells.first_items], cells.means(scores)
        places, offsets = (cells.means(own) / spec.voxel_size for own in (positions, offsets))
        places -= places.mean(dim=0)
        is_backdrop = torch.tensor([own.name in BACKDROPS for own in spec.classes]).float()
        is_object = torch.tensor([own.is_object for own in spec.classes]).float()
        objectness, confidence = scores @ is_object, flat.confidences.cpu()[owner]
        offsets *= objectness[:, None]  # the other classes never learnt to vote

        neighbours = knn(places, NEIGHBOURS, LINK_REACH)[0].long()
        itself = torch.arange(len(places))[:, None].expand_as(neighbours)
        neighbours = torch.where(neighbours < 0, itself, neighbours)
        normals, bulk = _normals(places[neighbours])
        own = [scores @ is_backdrop, objectness, confidence.clamp(min=0)]
        own += [offsets.norm(dim=1).log1p() / 2, normals[:, 2].abs(), bulk]
        traits = torch.column_stack(
            [
                *(places, places + offsets, _narrowed(scores)),
                *(_narrowed(_standardised(cells.means(features.float()))), normals, *own),
                torch.where(confidence < 0, torch.nan, owner),  # no instance equals no other
            ]
        )
        low, high = torch.minimum(itself, neighbours), torch.maximum(itself, neighbours)
        codes = np.sort((low << 32 | high)[low != high].numpy())
        pairs = np.array(np.divmod(codes[np.diff(codes, prepend=-1) != 0], 2**32), np.int32)
        return cls(traits.T.contiguous().numpy(), pairs, cells.cell_of_item.numpy())

    def __len__(self) -> int:
        return self.traits.shape[1]

    def link_evidence(self, links: slice | NDArray[np.intp]) -> Table:
        first, second = (self.traits.take(side, axis=1) for side in self.pairs[:, links])
        step = first[PLACE] - second[PLACE]
        off_plane = [np.abs((step * side[NORMAL]).sum(axis=0)) for side in (first, second)]
        # The same whichever of the two comes first.
        return np.vstack(
            [
                contrasts(first, second),
                (first[OWN] + second[OWN]) / 2,
                np.abs(first[OWN] - second[OWN]),
                np.minimum(*off_plane),
                np.maximum(*off_plane),
            ]
        )

    def border_chances(self, judge: Perceptron) -> Table:
        parts = (slice(begin, begin + 2**14) for begin in range(0, self.pairs.shape[1], 2**14))
        return expit(np.concatenate([np.empty(0), *(judge(self.link_evidence(p)) for p in parts)]))

    def path_costs(self, border_chances: Table) -> Table:
        """Of each link, such that a path is short as long as it stays on one object."""
        first, second = self.pairs
        lengths = np.linalg.norm(self.traits[PLACE, first] - self.traits[PLACE, second], axis=0)
        backdrop = self.traits[BACKDROP, first] + self.traits[BACKDROP, second]
        return lengths * (0.2 + 0.2 * backdrop) + BORDER_COST * border_chances + 0.01

    def graph(self, weights: Table) -> Any:
        ends, shape = tuple(np.hstack([self.pairs, self.pairs[::-1]])), (len(self),) * 2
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
