"""What to run on a scan, said once for the window, batches and the command line."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class RunSpec:
    """Plain values, so that it needs no torch and can travel to a worker."""

    model: str | None = None  # a shipped model's name or a file; None lets the scan choose
    method: str | None = None  # None for the default, or for a file's own
    variant: str | None = None  # which of the published S3DIS checkpoints the file is
    changes: Mapping[str, Any] = field(default_factory=dict)  # to the model's default settings
    box: tuple[float, ...] | None = None  # lowest x, y, z and highest, as in `Scan.local_points`
    device: str = "auto"
    backend: str = "auto"
