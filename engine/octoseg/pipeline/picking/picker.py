"""From clicked points to the points of their object."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from octoseg.pipeline.picking.crops import crop_of
from octoseg.pipeline.picking.hints import Hints
from octoseg.pipeline.picking.network import ClickNetwork, load_network
from octoseg.pipeline.picking.scan_sites import ScanSites
from octoseg.pipeline.picking.sites import Indices, Sites
from octoseg.pipeline.picking.views import MAX_LOOKS, Clicks, Mask, next_view

REMEMBERED_MASKS = 64
FIRST_LEAN = 0.7  # a logit; on real scans, the network takes too little at a first click
# In the model's voxels:
SMALL_DIAGONAL = 6
DENSE_SPACING = 0.28


class Start(NamedTuple):
    """What an object's first click decides."""

    sites: Sites
    hints: Hints | None
    mask: Mask


class Picker:
    """Get one from `Segmenter.picker`."""

    def __init__(
        self,
        scan_sites: ScanSites,
        hints_at: Callable[[int], Hints | None],
        network: ClickNetwork | None = None,
    ) -> None:
        """`hints_at` gives the hints for an object whose first click is on a site."""
        self._hints_at = lru_cache(maxsize=1)(hints_at)
        self._starts: dict[int, Start] = {}  # only the last object's
        self._scan_sites = scan_sites
        self._network = network or load_network()
        self._masks: dict[Clicks, Mask] = {}

    def pick(self, inside: Sequence[int], outside: Sequence[int] = ()) -> NDArray[np.int32]:
        """The points, in no order, of the object that holds the points `inside` and not `outside`.

        A call with one click more than an earlier call improves on that one's answer.
        A click on a point that takes no part in the segmentation, such as noise, is passed over.
        """
        clicks = Clicks(
            inside=tuple(self._scan_sites.of_points(inside).tolist()),
            outside=tuple(self._scan_sites.of_points(outside).tolist()),
        )
        if not clicks.inside:
            return np.empty(0, np.int32)
        first = clicks.inside[0]
        if first not in self._starts:
            self._starts = {first: self._start(first)}
        sites, hints, mask = self._starts[first]
        if clicks != Clicks(inside=(first,)):
            known = self._masks.pop(clicks, None)
            mask = known or find_mask(
                self._network, sites, clicks, last=self._mask_before(clicks), hints=hints
            )
        self._masks[clicks] = mask
        if len(self._masks) > REMEMBERED_MASKS:
            del self._masks[next(iter(self._masks))]
        return self._scan_sites.points_of(members(sites, mask, clicks))

    def likeliest_class(self, points: NDArray[np.int32], clicked: int) -> str | None:
        """Of the model's classes of objects, one that it gives to most of a pick's points."""
        first = self._scan_sites.of_points([clicked])
        hints = self._hints_at(int(first[0])) if len(first) else None
        sample = self._scan_sites.of_points(points[:: len(points) // 500 + 1])
        return None if hints is None else hints.likeliest_class(sample)

    def _start(self, site: int) -> Start:
        """In a dense scan, a thing that the model's voxels hardly show gets a closer look."""
        sites = self._scan_sites.sites
        clicks = Clicks(inside=(site,))
        hints = self._hints_at(site)
        mask = find_mask(self._network, sites, clicks, last=None, hints=hints)
        small = SMALL_DIAGONAL * sites.voxel_size
        is_unclear = mask.diagonal < small or mask.reaches_edge
        if is_unclear and sites.spacing_at(site) < DENSE_SPACING * sites.voxel_size:
            closer = sites.with_voxel_size(sites.size)
            close_mask = find_mask(self._network, closer, clicks, last=None, hints=None)
            if 0 < close_mask.diagonal < small:
                return Start(closer, hints=None, mask=close_mask)
        return Start(sites, hints, mask)

    def _mask_before(self, clicks: Clicks) -> Mask | None:
        inside, outside = clicks
        earlier = (Clicks(inside[:-1], outside), Clicks(inside, outside[:-1]))
        return next((mask for key, mask in reversed(self._masks.items()) if key in earlier), None)


@torch.inference_mode()
def find_mask(
    network: ClickNetwork, sites: Sites, clicks: Clicks, *, last: Mask | None, hints: Hints | None
) -> Mask:
    """Looks again, closer or wider, until the view suits the object that it shows."""
    spacing = sites.spacing_at(clicks.inside[0])
    view = next_view(sites, clicks, last, spacing)
    is_first = len(clicks.inside) + len(clicks.outside) == 1
    lean = torch.tensor([FIRST_LEAN * is_first, 0, 0, 0])
    for _ in range(MAX_LOOKS):
        crop = crop_of(sites, view, clicks, last=last, hints=hints)
        last = mask = crop.mask(network([crop])[0] + lean)
        wanted = next_view(sites, clicks, mask, spacing)
        if view.shows(wanted):
            break
        view = wanted
    return mask


def members(sites: Sites, mask: Mask, clicks: Clicks) -> Indices:
    """The sites that a mask takes. Whatever the network says, a click is obeyed."""
    near = sites.inside(mask.box)
    taken = near[mask.logits(sites.positions_of(near)).numpy() > 0]
    unclicked = taken[~np.isin(taken, [*clicks.inside, *clicks.outside], kind="sort")]
    clicked = np.array(sorted(set(clicks.inside) - set(clicks.outside)), dtype=np.int64)
    return np.concatenate([unclicked, clicked])
