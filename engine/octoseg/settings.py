"""The settings of a run. Each belongs to the first stage that reads it."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from octoseg.errors import SettingsError
from octoseg.registry import METHODS
from octoseg.setting_metadata import SettingMetadata

CONFIDENCE_FLOOR = 0.02  # the flattening goes this far down, so any higher threshold is a cheap cut
MANY = 2**31


def _setting(default: Any, **metadata: Any) -> Any:
    return field(default=default, metadata=metadata)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Each model has its own defaults; these are mostly the paper's. `changed` checks values."""

    radius: float = _setting(
        0.04,
        stage="group",
        title="Radius",
        allowed=(0.001, 100),
        help="Votes closer than this are joined.",
        unit="m",
    )
    min_confidence: float = _setting(
        0.2,
        stage="devoxelize",
        title="Confidence",
        allowed=(CONFIDENCE_FLOOR, 1),
        help="Less certain instances are dropped.",
        useful=(CONFIDENCE_FLOOR, 1),
    )
    score_threshold: float = _setting(
        0.2,
        stage="select",
        title="Score threshold",
        allowed=(0.01, 0.99),
        help="A voxel votes in every class this likely.",
        useful=(0.01, 0.99),
        depends_on_method=True,
    )
    min_size: int = _setting(
        100,
        stage="group",
        title="Minimum size",
        allowed=(1, MANY),
        help="Smaller groups are dropped.",
        unit="voxels",
    )
    min_share: float = _setting(
        0.05,
        stage="group",
        title="Minimum share",
        allowed=(0, 1),
        help="The same, as a share of the class's mean size.",
        useful=(0, 0.5),
        depends_on_method=True,
    )
    mask_threshold: float = _setting(
        -0.5,
        stage="flatten",
        title="Mask threshold",
        allowed=(-100, 100),
        help="Higher trims more from each instance.",
        unit="logit",
        useful=(-5, 5),
        depends_on_method=True,
    )
    size_doubt: float = _setting(
        0.0,
        stage="flatten",
        title="Doubt small objects",
        allowed=(0, 1),
        help="Lowers the confidence of those small for their class.",
        useful=(0, 1),
        depends_on_method=True,
    )
    nms_iou: float = _setting(
        0.3,
        stage="flatten",
        title="Overlap limit (NMS)",
        allowed=(0, 1),
        help="Of two masks overlapping more, the worse goes.",
        unit="IoU",
        useful=(0, 1),
        depends_on_method=True,
    )
    rotations: int = _setting(
        1,
        stage="consensus",
        title="Rotations",
        allowed=(0, 32),
        help="Keeps what this many turned runs agree on. 0 is automatic.",
        useful=(0, 16),
        needs=("late_devoxelization", (True,)),
    )
    scaling: str = _setting(
        "pyramid",
        stage="select",
        title="Scaling",
        allowed=("pyramid", "naive", "none"),
        help="Coarsen large classes, everything or nothing.",
    )
    pyramid_thresholds: tuple[int, ...] = _setting(
        (100_000, 1_000_000),
        stage="select",
        title="Thresholds",
        allowed=(1, MANY),
        help="A class goes up a level past each.",
        unit="voxels",
        needs=("scaling", ("pyramid",)),
    )
    cap_levels: bool = _setting(
        True,
        stage="select",
        title="Cap by object size",
        allowed=(False, True),
        help="Off is the paper's rule: only counts matter.",
        needs=("scaling", ("pyramid",)),
    )
    base_size: float = _setting(
        0.02,
        stage="select",
        title="Base size",
        allowed=(0.001, 100),
        help="At level l the cell is l times this.",
        unit="m",
        needs=("scaling", ("pyramid", "naive")),
    )
    naive_level: int = _setting(
        0,
        stage="select",
        title="Naive level",
        allowed=(0, 16),
        help="0 takes the pyramid's highest, at least 2.",
        useful=(0, 8),
        needs=("scaling", ("naive",)),
    )
    search: str = _setting(
        "fused",
        stage="group",
        title="Search",
        allowed=("fused", "knn", "brute"),
        help="Fused is quickest; knn is the paper's.",
    )
    k: int = _setting(
        32,
        stage="group",
        title="k",
        allowed=(2, 4096),
        help="Each vote joins at most this many.",
        useful=(2, 128),
        needs=("search", ("knn",)),
    )
    octree_depth: int = _setting(
        0,
        stage="group",
        title="Octree depth",
        allowed=(0, 21),
        help="0 is automatic; the paper has 3.",
        useful=(0, 12),
        needs=("search", ("knn",)),
    )
    late_devoxelization: bool = _setting(
        True,
        stage="select",
        title="Late devoxelization",
        allowed=(False, True),
        help="Off groups points instead of voxels, slowly.",
    )
    memory_budget: float = _setting(
        4.0,
        stage="voxelize",
        title="Memory budget",
        allowed=(0.01, 1024),
        help="Beyond this the network runs in tiles.",
        unit="GiB",
    )

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        return replace(self, **{name: _checked(name, value) for name, value in changes.items()})

    def of_stage(self, stage: str) -> tuple[Any, ...]:
        names = (name for name, metadata in SETTING_METADATA.items() if metadata.stage == stage)
        return tuple(getattr(self, name) for name in names)

    def applies(self, name: str, method: str) -> bool:
        """Whether a setting has any effect, given the method and the other settings."""
        metadata = SETTING_METADATA[name]
        if metadata.depends_on_method:
            return method in METHODS and name in METHODS[method].settings
        if metadata.needs is None:
            return True
        other, values = metadata.needs
        return getattr(self, other) in values


SETTING_METADATA = {
    entry.name: SettingMetadata(name=entry.name, kind=type(entry.default), **entry.metadata)
    for entry in fields(Settings)
}


def read_settings(path: Path) -> dict[str, Any]:
    """The checked changes in a TOML file of `name = value` lines."""
    try:
        changes = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        Settings().changed(changes)
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise SettingsError(f"{path}: {error}") from error
    return changes


def as_toml(changes: Mapping[str, Any]) -> str:
    # For words, numbers and lists of numbers, JSON is TOML.
    return "".join(f"{name} = {json.dumps(value)}\n" for name, value in changes.items())


def as_text(value: Any) -> str:
    """As one would type it; `from_text` reads it back."""
    if isinstance(value, list | tuple):
        return ",".join(map(as_text, value))
    return value if isinstance(value, str) else json.dumps(value)


def from_text(name: str, text: str) -> Any:
    """A setting's checked value from what the user typed."""
    is_list = isinstance(getattr(Settings, name, None), tuple)
    try:
        value = json.loads(f"[{text}]" if is_list else text)
    except ValueError:
        value = text.strip()
    return _checked(name, value)


def _checked(name: str, value: Any) -> Any:
    if name not in SETTING_METADATA:
        known = ", ".join(SETTING_METADATA)
        raise SettingsError(f"unknown setting {name!r}; the settings are {known}")
    return SETTING_METADATA[name].checked(value)
