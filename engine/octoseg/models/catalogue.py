"""The shipped models, and which one suits a scan. Needs no torch."""

from pathlib import Path

import numpy as np

from octoseg import resources
from octoseg.errors import ModelError
from octoseg.scan.scan import Scan

SHIPPED = ("indoor", "aerial")
METHODS = ("softgroup",)
SAMPLE_SIZE = 200_000


def model_path(model: str | Path, method: str) -> Path:
    if method not in METHODS:
        raise ModelError(f"unknown method {method!r}; choose from {', '.join(METHODS)}")
    if model in SHIPPED:
        return resources.FOLDER / "models" / f"{model}-{method}.safetensors"
    if not Path(model).is_file():
        raise ModelError(
            f"{model}: no such model file; the shipped models are {', '.join(SHIPPED)}"
        )
    return Path(model)


def choose_model(scan: Scan) -> tuple[str, str]:
    """The shipped model that a scan's extent and density point to, and a phrase that says why."""
    step = max(len(scan) // SAMPLE_SIZE, 1)
    points = scan.local_points[::step]
    points = points[np.isfinite(points).all(axis=1)]
    if len(points) == 0:
        return "indoor", "no finite points"
    low, high = np.quantile(points, [0.005, 0.995], axis=0)
    width = float((high - low)[:2].max())
    # Only square metres that hold points count, so that a corridor is as dense as a hall.
    squares = np.floor(points[:, :2]).astype(np.float32).view(np.int64)
    density = len(points) * step / len(np.unique(squares))
    is_aerial = width > 15 and (density < 300 or (width > 60 and density < 1500))
    return "aerial" if is_aerial else "indoor", f"{width:.0f} m across, {density:,.0f} points/m²"
