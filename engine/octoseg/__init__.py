"""Octoseg: 3D instance segmentation of point clouds."""

import os
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from octoseg import ops
    from octoseg.collection.collection import Collection
    from octoseg.errors import OctosegError
    from octoseg.formats.files import read, write
    from octoseg.labels.schema_file import load_schema
    from octoseg.pipeline.result import Result
    from octoseg.pipeline.segmenter import Segmenter
    from octoseg.project.project import Project
    from octoseg.scan.scan import Scan
    from octoseg.training.teaching.teacher import teach

__all__ = [
    "Collection",
    "OctosegError",
    "Project",
    "Result",
    "Scan",
    "Segmenter",
    "load_schema",
    "ops",
    "read",
    "teach",
    "write",
]

# Has torch ask Linux for huge pages, as NumPy does. Page faults otherwise take a third of the time
# on a large scan. torch reads this when it first allocates.
if Path("/sys/kernel/mm/transparent_hugepage").exists():
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")

# Loaded on first use, so that reading a scan does not wait for torch.
_MODULES = {
    "Collection": "collection.collection",
    "OctosegError": "errors",
    "Project": "project.project",
    "Result": "pipeline.result",
    "Scan": "scan.scan",
    "Segmenter": "pipeline.segmenter",
    "load_schema": "labels.schema_file",
    "read": "formats.files",
    "teach": "training.teaching.teacher",
    "write": "formats.files",
}


def __getattr__(name: str) -> Any:
    if name == "ops":
        return import_module("octoseg.ops")
    if name in _MODULES:
        return getattr(import_module(f"octoseg.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'octoseg' has no attribute {name!r}")
