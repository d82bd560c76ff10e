"""A simulated user, who clicks on one object until its mask is good enough."""

from dataclasses import replace

import numpy as np
import torch
from scipy.spatial import KDTree

from octoseg.ops import radius_components
from octoseg.pipeline.picking.crops import Crop, crop_of
from octoseg.pipeline.picking.hints import LOCAL_REACH, Hints
from octoseg.pipeline.picking.sites import OUTWARDS, Indices
from octoseg.pipeline.picking.views import MAX_LOOKS, Clicks, Mask, next_view
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import turn
from octoseg.training.clicks.scenes import ClickScene

MAX_CLICKS = 9
ERROR_SAMPLE = 500
SURROUNDINGS_SAMPLE = 5000


class Episode:
    """Its crops are those that a picker would make, given the network's answers so far."""

    def __init__(self, rng: Rng, scene: ClickScene) -> None:
        self.scene = scene
        self.is_wanted = scene.owner == rng.choice(len(scene.odds), p=scene.odds)
        if rng.chance(0.1):  # to this user, a shelf and what is on it are one thing
            self._add_neighbours(rng)
        elif rng.chance(0.04):  # and to this one, a worktop and the cupboard under it are two
            self._keep_a_part(rng)
        self._wanted = np.flatnonzero(self.is_wanted)
        self.clicks = Clicks(inside=(self._click_in(rng, self._wanted),))
        self._spacing = scene.sites.spacing_at(self.clicks.inside[0])
        self._view = next_view(scene.sites, self.clicks, None, self._spacing)
        self._last: Mask | None = None
        self._hints = self._draw_hints(rng)
        self._looks = 0
        self.ious: list[float] = []  # after each click

    def crop(self, rng: Rng) -> Crop:
        self._view = view = next_view(self.scene.sites, self.clicks, self._last, self._spacing)
        axes = turn(rng.angle() if rng.chance(0.7) else 0) * (rng.pick([-1, 1]), 1, 1)
        view = replace(
            view,
            box=view.box + rng.uniform(-1, 1, 3) * view.voxel_size,
            voxel_size=view.voxel_size * rng.log_between(0.92, 1.12),
            axes=torch.from_numpy(axes).float(),
        )
        return crop_of(self.scene.sites, view, self.clicks, last=self._last, hints=self._hints)

    def advance(self, rng: Rng, crop: Crop, mask: Mask) -> bool:
        """Takes the network's answer, and clicks again if it is final. False at the end."""
        sites = self.scene.sites
        if rng.chance(0.1):  # so that it learns to get over a bad answer
            shift = torch.tensor([rng.pick([-6, -4, -2.5, 2]), 0, 0, 0])
            mask = replace(mask, planes=mask.planes + shift)
        self._last = mask
        self._looks += 1
        is_settled = self._view.shows(next_view(sites, self.clicks, mask, self._spacing))
        if not is_settled and self._looks < MAX_LOOKS:
            return True
        self._looks = 0
        others = crop.sites[~self.is_wanted[crop.sites]]
        extra = others[mask.logits(sites.positions_of(others)).numpy() > 0]
        missed = self._wanted[mask.logits(sites.positions_of(self._wanted)).numpy() <= 0]
        iou = (len(self._wanted) - len(missed)) / (len(self._wanted) + len(extra))
        self.ious.append(iou)
        if iou > rng.between(0.86, 0.99) or len(self.ious) == MAX_CLICKS or rng.chance(0.1):
            return False
        link = 1.5 * max(mask.view.voxel_size, self._spacing)
        error = max((self._largest_part(wrong, link) for wrong in (missed, extra)), key=len)
        click = self._click_in(rng, error)
        inside, outside = self.clicks
        if self.is_wanted[click]:
            self.clicks = Clicks((*inside, click), outside)
        else:
            self.clicks = Clicks(inside, (*outside, click))
        if rng.chance(0.04):  # a program may give all its clicks at once
            self._last = None
        return True

    def _draw_hints(self, rng: Rng) -> Hints | None:
        """At times none, or only those near the click, as in a large scan."""
        hints = self.scene.hints
        if rng.chance(0.9):
            return hints if rng.chance(0.9) else None
        sites = self.scene.sites
        reach = rng.between(20, LOCAL_REACH) * sites.voxel_size
        near = sites.inside(sites.positions[self.clicks.inside[0]].numpy() + reach * OUTWARDS)
        voxel_of_site = np.zeros_like(hints.voxel_of_site)
        voxel_of_site[near] = hints.voxel_of_site[near]
        return replace(hints, voxel_of_site=voxel_of_site)

    def _largest_part(self, wrong: Indices, link: float) -> Indices:
        if len(wrong) == 0:
            return wrong
        parts = radius_components(self.scene.sites.positions_of(wrong).numpy(), link)
        return wrong[parts == np.bincount(parts).argmax()]

    def _click_in(self, rng: Rng, error: Indices) -> int:
        """Mostly where it is furthest from all else, but users also aim at its middle, or badly."""
        sites = self.scene.sites
        sample = error[:: len(error) // ERROR_SAMPLE + 1]
        spots = sites.positions_of(sample).numpy()
        if rng.chance(0.22):
            return int(rng.choice(sample))
        others = self._around(error, margin=3 * sites.voxel_size)
        if rng.chance(0.15) or len(others) == 0:
            return int(sample[np.square(spots - spots.mean(axis=0)).sum(axis=1).argmin()])
        tree = KDTree(sites.positions_of(others).numpy(), balanced_tree=False, compact_nodes=False)
        return int(sample[tree.query(spots, eps=0.2)[0].argmax()])

    def _around(self, members: Indices, margin: float) -> Indices:
        sites = self.scene.sites
        spots = sites.positions_of(members[:: len(members) // ERROR_SAMPLE + 1]).numpy()
        box = np.array([spots.min(axis=0), spots.max(axis=0)]) + margin * OUTWARDS
        near = sites.inside(box, most=SURROUNDINGS_SAMPLE)
        return near[~np.isin(near, members)]

    def _keep_a_part(self, rng: Rng) -> None:
        """The top of the object, or one end of it."""
        wanted = np.flatnonzero(self.is_wanted)
        spots = self.scene.sites.positions_of(wanted).numpy()
        plan = spots[:, :2] - spots[:, :2].mean(axis=0)
        length = plan @ np.linalg.eigh(plan.T @ plan)[1][:, 1] * rng.pick([-1, 1])
        along = spots[:, 2] if rng.chance(0.5) else length
        self.is_wanted[wanted[along < np.quantile(along, rng.between(0.35, 0.8))]] = False

    def _add_neighbours(self, rng: Rng) -> None:
        """Some smaller objects that touch the wanted one."""
        scene = self.scene
        wanted = np.flatnonzero(self.is_wanted)
        near = self._around(wanted, margin=scene.sites.voxel_size)
        tree = KDTree(scene.sites.positions_of(wanted[:: len(wanted) // 3000 + 1]).numpy())
        gaps, _ = tree.query(
            scene.sites.positions_of(near).numpy(), distance_upper_bound=scene.sites.voxel_size
        )
        touching = np.unique(scene.owner[near[np.isfinite(gaps)]])
        touching = touching[(touching > 0) & (np.bincount(scene.owner)[touching] < len(wanted))]
        self.is_wanted |= np.isin(scene.owner, rng.permutation(touching)[: rng.count(1, 6)])
