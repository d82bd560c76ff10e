"""Where the click network looks and how closely, and the mask that it finds there."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from octoseg.ops.cells import bounds
from octoseg.ops.morton import cell_keys
from octoseg.pipeline.picking.sites import OUTWARDS, Box, Sites

# In voxels:
FIRST_REACH = 21  # from a first click to the edge of its view
OBJECT_DIAGONAL = 34
MARGIN = 9  # around the object
LEAST_REACH = 14
GRID_CORNER = torch.full((3,), -1024.0)

MAX_LOOKS = 3  # for one click
# Logits:
SURE = 8.0
DOUBTFUL = -1.0  # a closer look must not lose sight of what may yet belong


class Clicks(NamedTuple):
    """Sites, in the order in which they were clicked."""

    inside: tuple[int, ...]
    outside: tuple[int, ...] = ()


@dataclass(frozen=True)
class View:
    box: Box
    voxel_size: float
    axes: Tensor = field(default_factory=lambda: torch.eye(3))  # turns the grid about z

    def in_voxels(self, positions: Tensor) -> Tensor:
        """(n, 3) metres to voxels from the middle of the view."""
        middle = torch.from_numpy(self.box.mean(axis=0)).float()
        return (positions - middle) @ (self.axes / self.voxel_size)

    def shows(self, wanted: "View") -> bool:
        """Whether looking again from `wanted` would add little."""
        beyond = ((wanted.box - self.box) * OUTWARDS).max() / self.voxel_size
        return bool(beyond < MARGIN * 0.7 and 0.75 < wanted.voxel_size / self.voxel_size < 1.4)


@dataclass(frozen=True)
class Mask:
    """A logit that varies linearly within each voxel, so that a border can pass through one."""

    view: View
    keys: Tensor  # (voxels,) sorted
    centres: Tensor  # (voxels, 3) as `View.in_voxels` gives them
    planes: Tensor  # (voxels, 4): the logit at the centre, and its gradient

    def logits(self, positions: Tensor) -> Tensor:
        """At (n, 3) positions in metres."""
        places = self.view.in_voxels(positions)
        keys = cell_keys(places, GRID_CORNER, 1.0)
        voxels = torch.from_numpy(np.searchsorted(self.keys[:-1].numpy(), keys.numpy()))
        planes = self.planes.index_select(0, voxels)
        steps = places - self.centres.index_select(0, voxels)
        logits = planes[:, 0] + torch.einsum("ij,ij->i", steps, planes[:, 1:])
        return logits.masked_fill(self.keys.index_select(0, voxels) != keys, -SURE)

    @cached_property
    def members(self) -> Tensor:
        """(n, 3) metres: the centres of the voxels that it takes, or nearly does."""
        view = self.view
        middle = torch.from_numpy(view.box.mean(axis=0)).float()
        return self.centres[self.planes[:, 0] > DOUBTFUL] @ (view.axes.T * view.voxel_size) + middle

    @property
    def diagonal(self) -> float:
        """Metres; 0 if it takes nothing."""
        return float(bounds(self.members).diff(dim=0).norm()) if len(self.members) else 0.0

    @property
    def reaches_edge(self) -> bool:
        """Of its view, as the ground does."""
        return bool((self.box == self.view.box).any())

    @property
    def box(self) -> Box:
        """Around all that it takes."""
        if len(self.members) == 0:
            return np.array([self.view.box.mean(axis=0)] * 2)
        around = bounds(self.members).numpy() + 2 * self.view.voxel_size * OUTWARDS
        return np.asarray(around.clip(*self.view.box))


def next_view(sites: Sites, clicks: Clicks, last: Mask | None, spacing: float) -> View:
    """Around the clicks and the last mask, with voxels that suit their extent."""
    clicked = sites.positions[list(clicks.inside)].double().numpy()
    spots = clicked
    if last is not None and len(last.members):
        # A few stray voxels must not decide the scale.
        spots = np.vstack([clicked, np.quantile(last.members.numpy(), [0.005, 0.995], axis=0)])
    extent = np.array([spots.min(axis=0), spots.max(axis=0)])
    fitting = float(np.linalg.norm(extent[1] - extent[0])) / OBJECT_DIAGONAL
    if last is None:
        size = max(fitting, spacing, sites.voxel_size)
        reach = FIRST_REACH
    else:
        size = max(fitting, 0.9 * spacing, 1.2 * sites.size, last.view.voxel_size / 2.5)
        reach = LEAST_REACH
    half_sides = np.maximum((extent[1] - extent[0]) / 2 + MARGIN * size, reach * size)
    return View(box=extent.mean(axis=0) + half_sides * OUTWARDS, voxel_size=size)
