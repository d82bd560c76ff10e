"""Ray casting for the simulated sensors."""

import numpy as np
import torch
from numpy.typing import NDArray

from octoseg.ops.launch import launch


def cast_rays(
    triangles: NDArray[np.floating],
    porous: NDArray[np.bool_],
    origins: NDArray[np.floating],
    directions: NDArray[np.floating],
    returns: int = 1,
) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """Distances and triangle numbers, (rays, returns), nearest first; inf and -1 for no hit.

    `triangles` is (m, 3, 3), and a ray goes on only past those that are `porous`.
    """
    corners, starts, headings = (
        torch.from_numpy(np.ascontiguousarray(array, dtype=np.float32))
        for array in (triangles, origins, directions)
    )
    distances = torch.full((len(starts), returns), torch.inf)
    hits = torch.full((len(starts), returns), -1, dtype=torch.int32)
    launch(
        "cast_rays",
        len(starts),
        starts,
        headings,
        corners,
        len(corners),
        torch.from_numpy(porous),
        returns,
        distances,
        hits,
    )
    return distances.numpy(), hits.numpy()
