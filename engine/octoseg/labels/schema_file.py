"""`schema.toml`, and the schemas that ship as presets."""

import os
import tomllib
from pathlib import Path
from typing import Any

import msgspec

from octoseg.data import RESOURCES
from octoseg.errors import SchemaError
from octoseg.labels.schema import Schema, SchemaClass, describe_entry
from octoseg.safe_write import replacing

SCHEMA_FILE = "schema.toml"
PRESET_FOLDER = RESOURCES / "schemas"
KITTI_POINTS_FOLDER = "velodyne"  # whose schema lies one folder up


class _Entry(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    name: str
    id: int
    sources: list[str] | str | None = msgspec.field(default=None, name="from")
    instances: bool = True
    color: str | None = None
    key: str | int | None = None


class _File(msgspec.Struct, forbid_unknown_fields=True):
    entries: list[dict[str, Any]] = msgspec.field(default_factory=list, name="class")
    renamed: list[dict[str, str]] = []
    model: str | None = None


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESET_FOLDER.glob("*.toml"))


def load_schema(source: str | os.PathLike[str]) -> Schema:
    """From a file, a collection's folder or a preset's name."""
    path = Path(source)
    if (path / SCHEMA_FILE).is_file():
        path = path / SCHEMA_FILE
    elif not path.is_file():
        name = str(source).lower().replace(" ", "").replace("_", "")
        if name not in preset_names():
            raise SchemaError(
                f"{source}: no such schema file; the presets are {', '.join(preset_names())}"
            )
        path = PRESET_FOLDER / f"{name}.toml"
    try:
        content = msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), _File)
        classes = tuple(_parsed(index, entry) for index, entry in enumerate(content.entries))
        return Schema(classes, renames=tuple(content.renamed), model=content.model)
    except OSError as error:
        raise SchemaError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise SchemaError(f"{path}: save it as UTF-8") from error
    except (ValueError, msgspec.ValidationError, SchemaError) as error:
        raise SchemaError(f"{path}: {error}") from error


def collection_folder(path: Path) -> Path | None:
    """Of the collection that a scan or project lies in."""
    folder = path.absolute().parent
    folders = [folder, folder.parent] if folder.name == KITTI_POINTS_FOLDER else [folder]
    return next((entry for entry in folders if (entry / SCHEMA_FILE).is_file()), None)


def schema_beside(path: Path) -> Schema | None:
    folder = collection_folder(path)
    return load_schema(folder) if folder else None


def save_schema(schema: Schema, folder: Path) -> None:
    """Whole or not at all. Comments in the file stay."""
    import tomlkit

    path = folder / SCHEMA_FILE
    document = tomlkit.parse(path.read_text(encoding="utf-8-sig") if path.is_file() else "")
    before = {table.get("name"): table for table in document.get("class", ())}
    old_names = {new: old for change in schema.renames[-1:] for old, new in change.items()}
    tables = tomlkit.aot()
    for entry in schema.classes:
        table = before.pop(entry.name, None) or before.pop(old_names.get(entry.name), None)
        tables.append(_updated(table or tomlkit.table(), _as_table(entry)))
    renamed = [dict(change) for change in schema.renames]
    content = {"model": schema.model, "class": tables, "renamed": renamed}
    _updated(document, {key: value for key, value in content.items() if value})
    with replacing(path, SchemaError) as stream:
        stream.write(tomlkit.dumps(document).encode())


def _parsed(index: int, table: dict[str, Any]) -> SchemaClass:
    try:
        entry = msgspec.convert(table, _Entry)
    except msgspec.ValidationError as error:
        cause = str(error).replace("Object ", "").replace("`$.", "`")
        raise SchemaError(f"{describe_entry(index, table.get('name'))}: {cause}") from error
    sources = [entry.sources] if isinstance(entry.sources, str) else entry.sources
    return SchemaClass(
        name=entry.name,
        id=entry.id,
        sources=None if sources is None else tuple(sources),
        instances=entry.instances,
        color=entry.color and entry.color.removeprefix("#").lower(),
        key=None if entry.key is None else str(entry.key),
    )


def _as_table(entry: SchemaClass) -> dict[str, Any]:
    stored = _Entry(
        name=entry.name,
        id=entry.id,
        sources=None if entry.sources is None else list(entry.sources),
        instances=entry.instances,
        color=entry.color and f"#{entry.color}",
        key=entry.key,
    )
    return dict(msgspec.to_builtins(stored))


def _updated(table: Any, values: dict[str, Any]) -> Any:
    for key in set(table) - set(values):
        del table[key]
    for key, value in values.items():
        table[key] = value
    return table
