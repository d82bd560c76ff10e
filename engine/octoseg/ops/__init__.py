"""Typed wrappers of the kernels: the only package that knows the CPU from CUDA.

`knn` and `radius_components` take a NumPy array or a tensor on any device, and answer in kind.
They import their modules when called, or two threads that import this package could deadlock.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

__all__ = ["knn", "radius_components"]


MAX_POINTS = 2**31 - 2
MIN_RADIUS = 1e-18  # any less, and its square is no normal float32


def radius_components[Array: (NDArray[Any], Tensor)](points: Array, radius: float) -> Array:
    """A component number, from 0, for each of (n, 3) points linked by steps under `radius`."""
    from octoseg.ops.components import fused_components

    components = fused_components(_checked(points, radius), radius)
    return components if isinstance(points, Tensor) else components.numpy()


def knn[Array: (NDArray[Any], Tensor)](
    points: Array, k: int, radius: float = np.inf
) -> tuple[Array, Array]:
    """Each point's k nearest that are closer than `radius`, itself included.

    Gives (n, k) int32 indices and float32 distances, nearest first, with -1 and inf where there
    are fewer. Equally near points are ranked by position, identical ones by index.
    """
    from octoseg.ops.search import nearest

    if k < 1:
        raise ValueError(f"k must be at least 1, not {k}")
    indices, distances = nearest(_checked(points, radius), int(k), radius)
    if isinstance(points, Tensor):
        return indices, distances
    return indices.numpy(), distances.numpy()


def _checked(points: NDArray[Any] | Tensor, radius: float) -> Tensor:
    if not isinstance(points, Tensor):
        points = torch.from_numpy(np.require(points, np.float32, ["C", "W"]))
    if points.ndim != 2 or points.shape[1] != 3 or len(points) > MAX_POINTS:
        raise ValueError(f"points must be (n, 3) with n under 2^31, not {tuple(points.shape)}")
    if not radius >= MIN_RADIUS:
        raise ValueError(f"radius must be positive (at least {MIN_RADIUS}), not {radius}")
    points = points.detach().float().contiguous()
    if len(points) and not torch.stack(torch.aminmax(points)).isfinite().all():
        raise ValueError("points must be finite")
    return points
