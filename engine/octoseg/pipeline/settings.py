"""The settings of a run. Each belongs to the first stage that reads it."""

import json
import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from itertools import pairwise
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from octoseg.errors import SettingsError

CONFIDENCE_FLOOR = 0.02  # the flattening goes this far down, so any higher threshold is a cheap cut
MANY = 2**31


class SettingMetadata(NamedTuple):
    stage: str
    title: str
    allowed: tuple[Any, ...]  # the choices of a word, or the lowest and highest number
    help: str
    unit: str = ""
    useful: tuple[float, float] | None = None  # a slider's range; else 1/10 to 10x the default
    needs: tuple[str, tuple[str, ...]] | None = None  # "method" or a setting, and its values


def _setting(default: Any, *about: Any, **more: Any) -> Any:
    return field(default=default, metadata={"about": SettingMetadata(*about, **more)})


_SCALED, _PYRAMID, _KNN = (
    ("scaling", ("pyramid", "naive")),
    ("scaling", ("pyramid",)),
    ("search", ("knn",)),
)


@dataclass(frozen=True)
class Settings:
    """Each model has defaults of its own; these are mostly the paper's."""

    radius: float = _setting(
        0.04, "group", "Radius", (0.001, 100), "Votes closer than this are joined.", "m"
    )
    min_confidence: float = _setting(
        0.2,
        "devoxelize",
        "Confidence",
        (CONFIDENCE_FLOOR, 1),
        "Less certain instances are dropped.",
        useful=(CONFIDENCE_FLOOR, 1),
    )
    score_threshold: float = _setting(
        0.2,
        "select",
        "Score threshold",
        (0.01, 0.99),
        "A voxel votes in every class this likely.",
        useful=(0.01, 0.99),
        needs=("method", ("softgroup",)),
    )
    min_size: int = _setting(
        100, "group", "Minimum size", (1, MANY), "Smaller groups are dropped.", "voxels"
    )
    min_share: float = _setting(
        0.05,
        "group",
        "Minimum share",
        (0, 1),
        "The same, as a share of the class's mean size.",
        useful=(0, 0.5),
        needs=("method", ("softgroup", "dyco3d")),
    )
    mask_threshold: float = _setting(
        -0.5,
        "flatten",
        "Mask threshold",
        (-100, 100),
        "Higher trims more from each instance.",
        "logit",
        (-5, 5),
        ("method", ("softgroup", "dyco3d")),
    )
    size_doubt: float = _setting(
        0.0,
        "flatten",
        "Doubt small objects",
        (0, 1),
        "Lowers the confidence of those small for their class.",
        useful=(0, 1),
        needs=("method", ("softgroup", "dyco3d")),
    )
    nms_iou: float = _setting(
        0.3,
        "flatten",
        "Overlap limit (NMS)",
        (0, 1),
        "Of two masks overlapping more, the worse goes.",
        "IoU",
        (0, 1),
        ("method", ("dyco3d",)),
    )

    scaling: str = _setting(
        "pyramid",
        "select",
        "Scaling",
        ("pyramid", "naive", "none"),
        "Coarsen large classes, everything or nothing.",
    )
    pyramid_thresholds: tuple[int, ...] = _setting(
        (100_000, 1_000_000),
        "select",
        "Thresholds",
        (1, MANY),
        "A class goes up a level past each.",
        "voxels",
        needs=_PYRAMID,
    )
    cap_levels: bool = _setting(
        True,
        "select",
        "Cap by object size",
        (False, True),
        "Off is the paper's rule: only counts matter.",
        needs=_PYRAMID,
    )
    base_size: float = _setting(
        0.02,
        "select",
        "Base size",
        (0.001, 100),
        "At level l the cell is l times this.",
        "m",
        needs=_SCALED,
    )
    naive_level: int = _setting(
        0,
        "select",
        "Naive level",
        (0, 16),
        "0 takes the pyramid's highest, at least 2.",
        useful=(0, 8),
        needs=("scaling", ("naive",)),
    )

    search: str = _setting(
        "fused",
        "group",
        "Search",
        ("fused", "knn", "brute"),
        "Fused is quickest; knn is the paper's.",
    )
    k: int = _setting(
        32,
        "group",
        "k",
        (2, 4096),
        "Each vote joins at most this many.",
        useful=(2, 128),
        needs=_KNN,
    )
    octree_depth: int = _setting(
        0,
        "group",
        "Octree depth",
        (0, 21),
        "0 is automatic; the paper has 3.",
        useful=(0, 12),
        needs=_KNN,
    )
    late_devoxelization: bool = _setting(
        True,
        "select",
        "Late devoxelization",
        (False, True),
        "Off groups points instead of voxels, slowly.",
    )
    memory_budget: float = _setting(
        4.0,
        "voxelize",
        "Memory budget",
        (0.01, 1024),
        "Beyond this the network runs in tiles.",
        "GiB",
    )

    def __post_init__(self) -> None:
        for entry in fields(self):
            object.__setattr__(
                self, entry.name, _checked(entry.name, getattr(self, entry.name), entry.default)
            )

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        for name in changes:
            if name not in SETTING_METADATA:
                raise SettingsError(
                    f"unknown setting {name!r}; the settings are {', '.join(SETTING_METADATA)}"
                )
        return replace(self, **changes)

    def of_stage(self, stage: str) -> tuple[Any, ...]:
        return tuple(
            getattr(self, name) for name, about in SETTING_METADATA.items() if about.stage == stage
        )

    def applies(self, name: str, method: str) -> bool:
        """Whether a setting has any effect, given the method and the other settings."""
        needs = SETTING_METADATA[name].needs
        return (
            needs is None
            or (method if needs[0] == "method" else getattr(self, needs[0])) in needs[1]
        )


SETTING_METADATA: dict[str, SettingMetadata] = {
    entry.name: entry.metadata["about"] for entry in fields(Settings)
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
    try:
        value = json.loads(
            f"[{text}]" if isinstance(getattr(Settings, name, None), tuple) else text
        )
    except ValueError:
        value = text.strip()
    return getattr(Settings().changed({name: value}), name)


def _checked(name: str, value: Any, example: Any) -> Any:
    allowed = SETTING_METADATA[name].allowed
    if isinstance(example, str | bool):
        if value not in allowed:
            raise SettingsError(
                f"{name} must be one of {', '.join(map(as_text, allowed))}, not {value!r}"
            )
        return type(example)(value)
    if isinstance(example, tuple):
        if not isinstance(value, list | tuple):
            raise SettingsError(f"{name} must be a list of whole numbers, not {value!r}")
        values = tuple(_checked(name, item, example[0]) for item in value)
        if any(low >= high for low, high in pairwise(values)):
            raise SettingsError(f"{name} must rise, not {list(values)}")
        return values
    low, high = allowed
    is_number = isinstance(value, Real) and not isinstance(value, bool) and not math.isnan(value)
    if not (is_number and low <= value <= high) or (
        isinstance(example, int) and value != int(value)
    ):
        kind = "a whole number" if isinstance(example, int) else "a number"
        raise SettingsError(f"{name} must be {kind} from {low:,} to {high:,}, not {value!r}")
    return type(example)(value)
