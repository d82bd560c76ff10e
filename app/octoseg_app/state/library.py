"""The models that the user has added. They are kept as copies, so the originals may go."""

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


def add_model(source: Path, variant: str | None, progress: Progress) -> Path | AmbiguousModelError:
    """The copy's path, or the question to put to the user. Never replaces an earlier model."""
    progress(f"Checking {source.name}", 0)
    from octoseg.models.files import load_model, save_model

    try:
        network = load_model(source, variant=variant)
    except AmbiguousModelError as question:
        return question
    make_folder(folder())
    names = (f"{source.stem} {number}" if number > 1 else source.stem for number in count(1))
    path = next(path for name in names if not (path := folder() / f"{name}{SUFFIX}").exists())
    network.spec = replace(network.spec, name=path.stem)
    save_model(network, path, compact=False)
    return path
