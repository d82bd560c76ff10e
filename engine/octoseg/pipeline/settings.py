"""The settings of a run. Each belongs to the first stage that reads it."""

import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from itertools import pairwise
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from octoseg.errors import SettingsError

SCALINGS = ("pyramid", "naive", "none")
SEARCHES = ("fused", "knn", "brute")


def _setting(default: Any, stage: str, allowed: tuple[Any, ...]) -> Any:
    """`allowed` lists the choices of a word, or the lowest and highest value of a number."""
    return field(default=default, metadata={"stage": stage, "allowed": allowed})


@dataclass(frozen=True)
class Settings:
    """Lengths are metres and sizes count voxels. Models replace these defaults, the paper's."""

    memory_budget: float = _setting(4.0, "backbone", (0.01, 1024.0))  # GiB; tiles beyond it

    score_threshold: float = _setting(0.2, "select", (0.01, 0.99))
    scaling: str = _setting("pyramid", "select", SCALINGS)
    pyramid_thresholds: tuple[int, ...] = _setting((100_000, 1_000_000), "select", (1, 2**31))
    base_size: float = _setting(0.02, "select", (0.001, 100.0))
    naive_level: int = _setting(0, "select", (0, 16))  # 0: the pyramid's highest, at least 2

    radius: float = _setting(0.04, "group", (0.001, 100.0))
    search: str = _setting("fused", "group", SEARCHES)
    k: int = _setting(32, "group", (2, 4096))
    octree_depth: int = _setting(0, "group", (0, 21))  # 0: automatic
    min_size: int = _setting(100, "group", (1, 2**31))
    min_share: float = _setting(0.05, "group", (0.0, 1.0))  # of the class's mean size

    mask_threshold: float = _setting(-0.5, "flatten", (-100.0, 100.0))  # on the mask's logit
    min_confidence: float = _setting(0.2, "flatten", (0.0, 1.0))
    nms_iou: float = _setting(0.3, "flatten", (0.0, 1.0))  # DyCo3D

    def __post_init__(self) -> None:
        for entry in fields(self):
            value = _checked(
                entry.name, getattr(self, entry.name), entry.default, entry.metadata["allowed"]
            )
            object.__setattr__(self, entry.name, value)

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        names = [entry.name for entry in fields(self)]
        for name in changes:
            if name not in names:
                raise SettingsError(
                    f"unknown setting {name!r}; the settings are {', '.join(names)}"
                )
        return replace(self, **changes)

    def of_stage(self, stage: str) -> tuple[Any, ...]:
        own = (entry for entry in fields(self) if entry.metadata["stage"] == stage)
        return tuple(getattr(self, entry.name) for entry in own)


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


def _checked(name: str, value: Any, example: Any, allowed: tuple[Any, ...]) -> Any:
    if isinstance(example, str):
        if value not in allowed:
            raise SettingsError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")
        return value
    if isinstance(example, tuple):
        if not isinstance(value, list | tuple):
            raise SettingsError(f"{name} must be a list, not {value!r}")
        values = tuple(_checked(name, item, example[0], allowed) for item in value)
        if any(low >= high for low, high in pairwise(values)):
            raise SettingsError(f"{name} must rise, not {list(values)}")
        return values
    low, high = allowed
    is_number = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    must_be_whole = isinstance(example, Integral)
    if not (is_number and low <= value <= high) or (must_be_whole and value != int(value)):
        kind = "a whole number" if must_be_whole else "a number"
        raise SettingsError(f"{name} must be {kind} from {low:,} to {high:,}, not {value!r}")
    return type(example)(value)
