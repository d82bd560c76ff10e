"""What a model makes of the scan, as hints to the click network, which also does without.

They only compare voxels with the clicked ones, so they mean the same whatever the model's classes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import normalize

from octoseg.models.base import Model
from octoseg.models.features import needed_field
from octoseg.models.spec import ModelSpec
from octoseg.ops.cells import voxelize
from octoseg.ops.morton import find_runs
from octoseg.ops.placement import Placement
from octoseg.pipeline.cache import StageCache, StageRunner
from octoseg.pipeline.elements import Elements
from octoseg.pipeline.flattening import PanopticLabels
from octoseg.pipeline.picking.sites import OUTWARDS, Indices, Sites
from octoseg.pipeline.picking.views import Clicks
from octoseg.pipeline.stages import Goal, run_stages
from octoseg.pipeline.voxels import Framed
from octoseg.progress import no_progress
from octoseg.registry import METHODS
from octoseg.settings import Settings

BACKDROPS = ("floor", "wall", "ceiling", "ground", "plane")  # what objects stand on or against
HINT_WIDTH = 12
LEAST_CONFIDENCE = 0.08
QUICK_VOXELS = 400_000
# Of a run around one click:
LOCAL_REACH = 44  # voxels
LOCAL_VOXELS = 14_000
LOCAL_SITES = 150_000

VoxelLabels = tuple[Elements, PanopticLabels]


@dataclass(frozen=True)
class Hints:
    elements: Elements
    panoptic: PanopticLabels
    voxel_of_site: NDArray[np.int32]  # counted from 1; 0 where the model has not looked

    @classmethod
    def of_scan(cls, sites: Sites, labels: VoxelLabels) -> "Hints":
        """From a run on the points that the sites were made of."""
        voxels = labels[0].voxels
        found = voxels.voxel_of_point.cpu().index_select(0, sites.cells.first_items).numpy()
        return cls(*labels, voxel_of_site=(found + 1) % (len(voxels) + 1))

    @classmethod
    def around(cls, sites: Sites, site: int, run: Callable[[Tensor], VoxelLabels]) -> "Hints":
        """From a run on so few points that a click need not wait for it."""
        middle = sites.positions[site].numpy()
        reach = LOCAL_REACH * sites.voxel_size
        while True:
            near = sites.inside(middle + reach * OUTWARDS)
            sample = sites.positions_of(near[:: len(near) // LOCAL_SITES + 1])
            cells = voxelize(sample, sites.voxel_size)
            if len(cells) <= LOCAL_VOXELS:
                break
            reach *= (0.9 * LOCAL_VOXELS / len(cells)) ** 0.5
        labels = run(sites.positions_of(near))
        voxels = labels[0].voxels
        voxel_of_site = np.zeros(len(sites), np.int32)  # its untouched pages cost nothing
        voxel_of_site[near] = (voxels.voxel_of_point.cpu().numpy() + 1) % (len(voxels) + 1)
        return cls(*labels, voxel_of_site=voxel_of_site)

    def inputs(self, sites: Indices, clicks: Clicks) -> Tensor:
        """(sites, HINT_WIDTH), with zeros where the model has not looked."""
        spec = self.elements.spec
        count = len(sites)
        found = torch.from_numpy(self.voxel_of_site[[*clicks.inside, *clicks.outside]])
        found = torch.cat([torch.from_numpy(self.voxel_of_site[sites]), found])
        is_known = found > 0
        voxels = (found - 1).clamp(min=0).to(self.panoptic.owner.device)
        predictions = self.elements.predictions[voxels]
        positions = self.elements.voxels.positions[voxels]
        votes = (positions + predictions.offsets).cpu() / spec.voxel_size
        scores = predictions.logits.float().cpu().T.contiguous().softmax(dim=0)
        features = predictions.features.float().cpu()
        features = normalize(features - features.mean(dim=0))
        owner = self.panoptic.owner[voxels]
        confidence = self.panoptic.confidences[owner].cpu()
        is_owned = confidence > LEAST_CONFIDENCE
        owner = owner.cpu()

        def likeness(rows: Sequence[int]) -> list[Tensor]:
            """To the most alike of some clicks, in instance, vote, features and class."""
            clicked = [row for row in rows if is_known[row]]
            if not clicked:
                return [torch.zeros(len(found))] * 4
            apart = (votes - votes[clicked][:, None]).norm(dim=2).amin(dim=0)
            return [
                (torch.isin(owner, owner[clicked]) & is_owned).float(),
                2 * (-apart / 5).exp(),
                (features[clicked] @ features.T).amax(dim=0),
                (scores[:, clicked].T @ scores).amax(dim=0),
            ]

        first_outside = count + len(clicks.inside)
        like_inside = likeness(range(count, first_outside))
        like_outside = likeness(range(first_outside, len(found)))
        is_backdrop = torch.tensor([entry.name in BACKDROPS for entry in spec.classes]).float()
        columns = [
            torch.ones(len(found)),
            is_backdrop @ scores,
            confidence * is_owned * like_inside[0],
            confidence * is_owned * (1 - like_inside[0]),
            *like_inside,
            *like_outside,
        ]
        return (torch.stack(columns, dim=1) * is_known[:, None])[:count]

    def likeliest_class(self, sites: Indices) -> str | None:
        """A class of objects that the model gives to most of them."""
        found = self.voxel_of_site[sites]
        logits = self.elements.predictions.logits[torch.from_numpy(found[found > 0] - 1)]
        counts = np.bincount(logits.argmax(dim=1).cpu(), minlength=1)
        entry = self.elements.spec.classes[counts.argmax()]
        return entry.name if entry.is_object and 2 * counts.max() > len(sites) else None


def is_quick(sites: Sites, spec: ModelSpec) -> bool:
    """Whether a run on all of them would take no more than about a second."""
    cubes = find_runs(sites.cells.keys, levels_up=2)  # nearly the model's voxels
    return len(cubes) * (spec.channels / 16) ** 2 <= QUICK_VOXELS


def runs_locally(spec: ModelSpec) -> bool:
    """Whether a model can run on bare points from anywhere in a scan."""
    return spec.origin == "median" and spec.method in METHODS and not needed_field(spec.features)


@torch.inference_mode()
def voxel_labels(
    points: Tensor, *, model: Model, placement: Placement, settings: Settings
) -> VoxelLabels:
    return run_stages(
        lambda: Framed(points),
        model,
        point_count=len(points),
        placement=placement,
        stage=StageRunner(StageCache(), settings, no_progress, device=placement.device),
        goal=Goal.VOXEL_LABELS,
    )
