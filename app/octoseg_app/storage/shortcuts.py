"""The user's own keys, by the command's name."""

import json
from collections.abc import Mapping
from pathlib import Path

from octoseg.errors import OctosegError
from octoseg.safe_write import make_folder, replacing
from octoseg_app.storage.folders import user_folder


def saved_shortcuts() -> dict[str, str]:
    path = _path()
    try:
        saved = json.loads(path.read_bytes()) if path.exists() else {}
        return {name: str(keys) for name, keys in saved.items()}
    except (OSError, ValueError, AttributeError) as error:
        raise OctosegError(f"{path}: cannot be read, so the usual shortcuts apply") from error


def save_shortcuts(changed: Mapping[str, str]) -> None:
    make_folder(_path().parent)
    with replacing(_path()) as stream:
        stream.write(json.dumps(changed, indent=2).encode())


def _path() -> Path:
    return user_folder("preferences") / "shortcuts.json"
