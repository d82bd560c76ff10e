"""The models that the user has added. They are kept as copies, so the originals may go."""

import re
from dataclasses import replace
from itertools import count
from pathlib import Path

from octoseg.errors import AmbiguousModelError
from octoseg.models.catalogue import SUFFIX
from octoseg.progress import Progress
from octoseg.safe_write import make_folder
from octoseg_app.state.folders import user_folder


def folder() -> Path:
    return user_folder("models")


def added_models() -> list[Path]:
    return sorted(folder().glob(f"*{SUFFIX}"))


def add_model(
    source: Path, variant: str | None, progress: Progress, name: str = ""
) -> Path | AmbiguousModelError:
    """The copy's path, or the question to put to the user. Never replaces an earlier model."""
    progress(f"Checking {source.name}", 0)
    from octoseg.models.files import load_model, save_model

    try:
        network = load_model(source, variant=variant)
    except AmbiguousModelError as question:
        return question
    make_folder(folder())
    name = re.sub(r'[\0-\37/\\:*?"<>|]|^\.', "_", name or source.stem)  # it becomes a file's name
    names = (f"{name} {number}" if number > 1 else name for number in count(1))
    path = next(path for own in names if not (path := folder() / f"{own}{SUFFIX}").exists())
    network.spec = replace(network.spec, name=path.stem)
    save_model(network, path, compact=False)
    return path
