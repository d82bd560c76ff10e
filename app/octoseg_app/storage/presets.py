"""Named settings, kept as the TOML files that `--settings` reads."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from octoseg.safe_write import make_folder, replacing
from octoseg.settings import as_toml
from octoseg_app.storage.folders import user_folder


def folder() -> Path:
    return user_folder("presets")


def saved_presets() -> dict[str, Path]:
    return {unquote(path.stem): path for path in sorted(folder().glob("*.toml"))}


def preset_path(name: str) -> Path:
    return folder() / f"{quote(name, safe=' ')}.toml"


def save_preset(name: str, changes: Mapping[str, Any]) -> Path:
    make_folder(folder())
    path = preset_path(name)
    with replacing(path) as stream:
        stream.write(as_toml(changes).encode())
    return path
