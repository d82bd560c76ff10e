"""A schema as TOML."""

import tomllib
from typing import Any

import msgspec

from octoseg.errors import SchemaError
from octoseg.labels.schema import Schema, SchemaClass, describe_entry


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


def parse_schema(text: str) -> Schema:
    try:
        content = msgspec.convert(tomllib.loads(text), _File)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise SchemaError(str(error)) from error
    classes = tuple(_parsed(index, entry) for index, entry in enumerate(content.entries))
    return Schema(classes, renames=tuple(content.renamed), model=content.model)


def as_toml(schema: Schema, earlier: str) -> str:
    """With the comments of the `earlier` text."""
    import tomlkit

    document = tomlkit.parse(earlier)
    before = {table.get("name"): table for table in document.get("class", ())}
    old_names = {new: old for change in schema.renames[-1:] for old, new in change.items()}
    tables = tomlkit.aot()
    for entry in schema.classes:
        table = before.pop(entry.name, None) or before.pop(old_names.get(entry.name), None)
        tables.append(_updated(table or tomlkit.table(), _as_table(entry)))
    renamed = [dict(change) for change in schema.renames]
    content = {"model": schema.model, "class": tables, "renamed": renamed}
    _updated(document, {key: value for key, value in content.items() if value})
    return tomlkit.dumps(document)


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
