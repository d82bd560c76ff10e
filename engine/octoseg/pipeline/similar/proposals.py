"""Objects around the voxels that are most like the examples', each with its similarity."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from octoseg.ops import radius_components
from octoseg.pipeline.picking.hints import Hints
from octoseg.pipeline.picking.network import load_network
from octoseg.pipeline.picking.picker import find_mask, members
from octoseg.pipeline.picking.sites import Indices, Sites, runs_of
from octoseg.pipeline.picking.views import Clicks
from octoseg.pipeline.similar.likeness import Described, likeness, smoothed
from octoseg.pipeline.similar.traits import Traits, traits_of, unlikeness

CLICK_VOXELS_ACROSS = 22  # an example's diagonal, at the first look
LEAST_SEED_LIKENESS = 0.35
PATCH_LIKENESSES = (0.55, 0.75)  # as shares of the examples' own
LINK = 1.8  # voxels
GOOD_SIMILARITY = 0.25


class Proposer:
    def __init__(
        self, sites: Sites, *, near: Indices, described: Described, examples: list[Indices]
    ) -> None:
        """`described` is of the sites `near`, which hold the examples and something else."""
        self._sites = sites
        self._near = near
        self._voxelized = described.voxelized
        self._site_of_voxel = near[self._voxelized.cells.first_items.numpy()]
        is_example = torch.zeros(len(self._site_of_voxel), dtype=torch.bool)
        is_example[self._voxels_of(np.concatenate(examples))] = True
        colors = sites.colors_of(near)
        descriptions = described.with_colors(None if colors is None else colors * 255)
        scores = likeness(descriptions, is_example, is_other=~is_example)
        self._scores = (scores / scores[is_example].mean()).clamp(0, 1)
        self._example_traits = [self._traits(example) for example in examples]
        # Stretches of like voxels, for objects that only their colour outlines.
        self._most_voxels = 4 * int(is_example.sum())
        self._patches = []
        for least in PATCH_LIKENESSES:
            like = (self._scores > least).nonzero()[:, 0]
            link = LINK * self._voxelized.size
            self._patches.append((like, radius_components(self._voxelized.positions[like], link)))

    def proposals(
        self, is_taken: np.ndarray, *, across: float, hints: Hints | None
    ) -> Iterator[tuple[float, Indices]]:
        """Similarities and sites, which may overlap. `across` is the examples' diagonal."""
        closer = self._sites.with_voxel_size(max(across / CLICK_VOXELS_ACROSS, self._sites.size))
        is_open = torch.from_numpy(~is_taken[self._site_of_voxel])
        for seed in self._seeds(is_open, clearance=across / 3):
            clicks = Clicks(inside=(int(self._site_of_voxel[seed]),))
            mask = find_mask(load_network(), closer, clicks, last=None, hints=hints)
            choices = [members(closer, mask, clicks), *self._patches_at(seed)]
            rated = [(self._similarity(choice), choice) for choice in choices if len(choice)]
            similarity, best = max(rated, key=lambda entry: entry[0])
            if similarity > GOOD_SIMILARITY:  # a poor mask must not hide what it overlaps
                is_open[self._voxels_of(best)] = False
            yield similarity, best

    def _seeds(self, is_open: Tensor, clearance: float) -> Iterator[int]:
        """Voxels amid like ones, the best first. The caller may close more meanwhile."""
        ranks = smoothed(self._scores[:, None], self._voxelized.cells.keys, levels_up=0)[:, 0]
        voxels = (ranks > LEAST_SEED_LIKENESS).nonzero()[:, 0]
        voxels = voxels[ranks[voxels].argsort(descending=True)]
        positions = self._voxelized.positions
        while len(voxels := voxels[is_open[voxels]]):
            yield int(voxels[0])
            voxels = voxels[(positions[voxels] - positions[voxels[0]]).norm(dim=1) > clearance]

    def _patches_at(self, seed: int) -> Iterator[Indices]:
        for like, patch in self._patches:
            voxels = like[torch.isin(patch, patch[like == seed])]
            if len(voxels) <= self._most_voxels:
                yield self._near[runs_of(self._voxelized.cells, voxels.numpy())]

    def _similarity(self, chosen: Indices) -> float:
        voxel_likeness = float(self._scores[self._voxels_of(chosen)].mean())
        return voxel_likeness * float(
            np.exp(-unlikeness(self._traits(chosen), self._example_traits) / 6)
        )

    def _voxels_of(self, chosen: Indices) -> Tensor:
        places = np.searchsorted(self._near, chosen).clip(max=len(self._near) - 1)
        found = places[self._near[places] == chosen]
        return self._voxelized.cells.cell_of_item[torch.from_numpy(found)]

    def _traits(self, chosen: Indices) -> Traits:
        colors = self._sites.colors_of(chosen)
        points = self._sites.positions_of(chosen).numpy()
        return traits_of(
            points, None if colors is None else colors.numpy() * 255, self._voxelized.size
        )
