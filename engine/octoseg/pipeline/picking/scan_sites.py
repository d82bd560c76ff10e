"""The sites of a scan, and which of its points they stand for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray

from octoseg.errors import SettingsError
from octoseg.models.spec import ModelSpec
from octoseg.pipeline.picking.sites import SITES_A_VOXEL, Indices, Sites
from octoseg.pipeline.voxels import REACH, frame, used_within
from octoseg.scan.scan import Scan


class ScanSites:
    """Of the points that a run would label, and of a mesh's filling."""

    def __init__(self, scan: Scan, spec: ModelSpec, box: Sequence[float] | None = None) -> None:
        features = () if scan.colors is None else ("color",)
        framed = frame(scan, replace(spec, features=features, origin="median", rotation=0), box)
        self._count = len(scan)
        self._points = framed.points
        self._is_used = used_within(framed, reach=REACH * spec.voxel_size / SITES_A_VOXEL)
        self.sites = Sites(
            framed.points, spec.voxel_size, colors=framed.colors, is_used=self._is_used
        )

    def of_points(self, points: ArrayLike) -> Indices:
        """Without those of the points that take no part."""
        given = np.asarray(points)
        count = self._count
        if given.size and (given.dtype.kind not in "iu" or given.min() < 0 or given.max() >= count):
            raise SettingsError(f"points are named by their indices, from 0 to {count - 1:,}")
        indices = torch.from_numpy(given.astype(np.int64))
        if self._is_used is not None:
            indices = indices[self._is_used[indices]]
        return self.sites.at(self._points[indices])

    def points_of(self, sites: Indices) -> NDArray[np.int32]:
        points = self.sites.points_of(sites)
        return points[points < self._count]
