"""The models that the user has added or taught. They are copies, so the originals may go."""

import json
from pathlib import Path

from safetensors import safe_open

from octoseg.models.catalogue import SUFFIX, model_path
from octoseg_app.storage.folders import user_folder


def folder() -> Path:
    return user_folder("models")


def added_models() -> list[Path]:
    return sorted(folder().glob(f"*{SUFFIX}"))


def shipped_classes(domain: str) -> list[str]:
    """From the model file's header, which needs no torch."""
    with safe_open(model_path(domain, method=None), "numpy") as file:
        return [entry["name"] for entry in json.loads(file.metadata()["octoseg"])["classes"]]
