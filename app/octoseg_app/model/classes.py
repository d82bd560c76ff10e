"""What a class means to the editing commands: its key, and whether its points form instances."""

from octoseg.labels.schema import Schema
from octoseg_app.model.document import Document

DIGITS = "1234567890"
USUAL_KEYS = (*DIGITS, *(f"Shift+{digit}" for digit in DIGITS))
SURFACES = {"floor", "wall", "ceiling", "ground", "water", "road", "clutter", "plane"}


def schema_of(document: Document) -> Schema | None:
    return document.project.schema if document.project else None


def class_names(document: Document) -> tuple[str, ...]:
    """Those that an edit can give. Outside a collection, the user may also type a new one."""
    if schema := schema_of(document):
        return tuple(entry.name for entry in schema.classes)
    return document.labelling.labels.classes[1:] if document.labelling else ()


def class_keys(document: Document) -> dict[str, str]:
    """By class: a schema's own keys if it has any, or else the digits in the classes' order."""
    schema = schema_of(document)
    chosen = (
        {entry.name: entry.key.upper() for entry in schema.classes if entry.key} if schema else {}
    )
    return chosen or dict(zip(class_names(document), USUAL_KEYS, strict=False))


def is_painted(document: Document, name: str) -> bool:
    """Whether the class has no instances, as a floor has none."""
    if schema := schema_of(document):
        entry = schema.taking(name)
        return entry is not None and not entry.instances
    if name not in SURFACES or document.labelling is None:
        return name in SURFACES
    labels = document.labelling.labels
    return all(labels.classes[entry.semantic] != name for entry in labels.instances)
