"""Where schemas are: in a collection's `schema.toml`, or among the presets."""

import os
from pathlib import Path

from octoseg.data import RESOURCES
from octoseg.errors import SchemaError
from octoseg.labels.schema import Schema
from octoseg.safe_write import replacing

SCHEMA_FILE = "schema.toml"
PRESET_FOLDER = RESOURCES / "schemas"
KITTI_POINTS_FOLDER = "velodyne"  # whose schema lies one folder up


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESET_FOLDER.glob("*.toml"))


def load_schema(source: str | os.PathLike[str]) -> Schema:
    """From a file, a collection's folder or a preset's name."""
    from octoseg.labels.schema_toml import parse_schema  # a bare GPU server lacks its libraries

    path = _path_of(source)
    try:
        return parse_schema(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SchemaError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise SchemaError(f"{path}: save it as UTF-8") from error
    except SchemaError as error:
        raise SchemaError(f"{path}: {error}") from error


def save_schema(schema: Schema, folder: Path) -> None:
    """Whole or not at all."""
    from octoseg.labels.schema_toml import as_toml

    path = folder / SCHEMA_FILE
    text = as_toml(schema, earlier=path.read_text(encoding="utf-8-sig") if path.is_file() else "")
    with replacing(path, SchemaError) as stream:
        stream.write(text.encode())


def collection_folder(path: Path) -> Path | None:
    """Of the collection that a scan or project lies in."""
    folder = path.absolute().parent
    folders = [folder, folder.parent] if folder.name == KITTI_POINTS_FOLDER else [folder]
    return next((entry for entry in folders if (entry / SCHEMA_FILE).is_file()), None)


def schema_beside(path: Path) -> Schema | None:
    folder = collection_folder(path)
    return load_schema(folder) if folder else None


def _path_of(source: str | os.PathLike[str]) -> Path:
    for path in (Path(source, SCHEMA_FILE), Path(source)):
        if path.is_file():
            return path
    name = str(source).lower().replace(" ", "").replace("_", "")
    if name not in preset_names():
        raise SchemaError(
            f"{source}: no such schema file; the presets are {', '.join(preset_names())}"
        )
    return PRESET_FOLDER / f"{name}.toml"
