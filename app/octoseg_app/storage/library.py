"""The models that the user has added or taught. They are copies, so the originals may go."""

from pathlib import Path

from octoseg.models.catalogue import SUFFIX
from octoseg_app.storage.folders import user_folder


def folder() -> Path:
    return user_folder("models")


def added_models() -> list[Path]:
    return sorted(folder().glob(f"*{SUFFIX}"))
