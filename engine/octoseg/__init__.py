"""Octoseg: 3D instance segmentation of PLY and LAS scans."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from octoseg import ops
    from octoseg.errors import OctosegError
    from octoseg.pipeline.result import Result
    from octoseg.pipeline.segmenter import Segmenter
    from octoseg.scan.files import read, write
    from octoseg.scan.scan import Scan

__all__ = ["OctosegError", "Result", "Scan", "Segmenter", "ops", "read", "write"]

# Loaded on first use, so that reading a scan does not wait for torch.
_HOMES = {
    "OctosegError": "errors",
    "Result": "pipeline.result",
    "Scan": "scan.scan",
    "Segmenter": "pipeline.segmenter",
    "read": "scan.files",
    "write": "scan.files",
}


def __getattr__(name: str) -> Any:
    if name == "ops":
        return import_module("octoseg.ops")
    if name in _HOMES:
        return getattr(import_module(f"octoseg.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'octoseg' has no attribute {name!r}")
