"""The step that brings a project's classes in line with its collection's schema."""

import numpy as np

from octoseg.labels.schema import KnownClass, Schema, SchemaClass
from octoseg.project.state import ClassEntry, LabelState, Step

TITLE = "Follow the schema"  # no edit has it, and undo passes over it


def as_known(entry: ClassEntry) -> KnownClass:
    return KnownClass((entry.name, *entry.former_names[::-1]), entry.number, entry.revision)


def schema_step(state: LabelState, schema: Schema) -> Step | None:
    """None if they agree. A class that the schema lacks stays for as long as it has points."""
    targets = schema.resolve([as_known(entry) for entry in state.classes[1:]])
    classes = [state.classes[0]]
    index_of = np.zeros(len(state.classes), np.int32)
    for index, target in enumerate(targets, start=1):
        if target is None and not state.class_sizes[index]:
            continue
        entry = _entry_for(target, schema) if target else _left_over(state.classes[index], schema)
        if entry not in classes:
            classes.append(entry)
        index_of[index] = classes.index(entry)
    wanted = (_entry_for(entry, schema) for entry in schema.classes)
    classes += [entry for entry in wanted if entry not in classes]
    if tuple(classes) == state.classes:
        return None

    is_moved = index_of != np.arange(len(index_of))
    points = np.flatnonzero(is_moved[state.semantic] if is_moved.any() else []).astype(np.int32)
    before = tuple(column[points] for column in state.columns)
    instance, semantic, confidence, reviewed = before
    return Step(
        TITLE,
        points,
        values=(before, (instance, index_of[semantic], confidence, reviewed)),
        records={
            number: (record, record._replace(semantic=int(index_of[record.semantic])))
            for number, record in state.records.items()
            if is_moved[record.semantic]
        },
        classes=(state.classes, tuple(classes)),
    )


def _entry_for(entry: SchemaClass, schema: Schema) -> ClassEntry:
    return ClassEntry(
        entry.name,
        color=entry.color,
        former_names=entry.sources or (),
        number=entry.id,
        revision=schema.revision,
    )


def _left_over(entry: ClassEntry, schema: Schema) -> ClassEntry:
    name = f"{entry.name} (removed)" if schema.named(entry.name) else entry.name
    return ClassEntry(name, entry.color, entry.former_names)
