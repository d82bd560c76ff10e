"""The search: where to look, at what scale, and which of the proposals to give."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from octoseg.errors import SettingsError
from octoseg.models.base import Network
from octoseg.pipeline.picking.hints import Hints
from octoseg.pipeline.picking.scan_sites import ScanSites
from octoseg.pipeline.picking.sites import OUTWARDS, Indices, Sites
from octoseg.pipeline.similar.likeness import (
    Described,
    diagonal,
    fitting_voxel_size,
)
from octoseg.pipeline.similar.proposals import Proposer
from octoseg.progress import Progress, no_progress

STAGE = "similar"
REACH = 400  # voxels from an example
MOST_SITES = 3_000_000
LEAST_SIMILARITY = 0.05
MOST_OVERLAP = 0.3  # with the examples and earlier proposals


class Similar(NamedTuple):
    points: NDArray[np.int32]
    similarity: float  # from 0 to 1


def find_similar(
    scan_sites: ScanSites,
    backbone: Network,
    examples: Sequence[ArrayLike],
    *,
    exclude: ArrayLike = (),
    most: int,
    hints: Hints | None,
    backend: str = "native",
    progress: Progress = no_progress,
) -> list[Similar]:
    """The most similar first. No two share a point, and none has an example's or an excluded."""
    sites = scan_sites.sites
    given = [np.unique(scan_sites.of_points(example)) for example in examples]
    given = [example for example in given if len(example)]
    if not given:
        raise SettingsError("give at least one example: the points of an object")
    across = float(np.median([diagonal(sites.positions_of(entry).numpy()) for entry in given]))
    spacing = float(np.median([sites.spacing_at(int(entry[len(entry) // 2])) for entry in given]))
    size = fitting_voxel_size(sites.voxel_size, object_diagonal=across, spacing=spacing)
    near = _surroundings(sites, given, reach=REACH * size)
    described = Described.of(
        sites.positions_of(near),
        backbone=backbone,
        size=size,
        backend=backend,
        tick=lambda done: progress(STAGE, 0.2 * done),
    )
    is_taken = np.zeros(len(sites), dtype=bool)
    is_taken[np.concatenate([*given, scan_sites.of_points(exclude)])] = True
    if is_taken[near[described.voxelized.cells.first_items.numpy()]].all():
        return []
    proposer = Proposer(sites, near=near, described=described, examples=given)
    # The model has no useful opinion on what it cannot make out.
    hints = hints if size > sites.voxel_size / 1.5 else None
    found = []
    for entry in islice(proposer.proposals(is_taken, across=across, hints=hints), 2 * most):
        found.append(entry)
        progress(STAGE, 0.2 + 0.4 * len(found) / most)

    proposals = []
    for similarity, taken in sorted(found, key=lambda entry: -entry[0]):
        if similarity > LEAST_SIMILARITY and is_taken[taken].mean() < MOST_OVERLAP:
            proposals.append(Similar(scan_sites.points_of(taken[~is_taken[taken]]), similarity))
            is_taken[taken] = True
    return [proposal for proposal in proposals if len(proposal.points)][:most]


def _surroundings(sites: Sites, examples: list[Indices], reach: float) -> Indices:
    """Ascending sites. Examples that stand close together share a box."""
    spots = sites.positions[[int(example[0]) for example in examples]].double().numpy()
    _, firsts = np.unique(np.floor(spots / (reach / 2)), axis=0, return_index=True)
    most = MOST_SITES // len(firsts)
    boxes = [sites.inside(spot + reach * OUTWARDS, most=most) for spot in spots[firsts]]
    is_near = np.zeros(len(sites), dtype=bool)
    is_near[np.concatenate([*boxes, *examples])] = True
    return np.flatnonzero(is_near)
