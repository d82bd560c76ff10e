"""Adjoining files as one scene."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import eq
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.frames.earth import is_same_crs
from octoseg.frames.evidence import NotedFrame
from octoseg.frames.frame import Units
from octoseg.labels.labels import Labels, stored_labels
from octoseg.scan.fields import Coordinate, Fields, LazyFields, coordinate
from octoseg.scan.scan import Scan, plain_name

SCENE = "scene"  # the remark by which tiles that share their instance ids know each other


class JoinedFields(LazyFields):
    """The fields that all tiles have, put end to end only when asked for."""

    def __init__(self, parts: Sequence[Fields], names: list[str], id_steps: Sequence[int]) -> None:
        super().__init__(names)
        self._parts = parts
        self._id_steps = id_steps

    def coordinate(self, axis: str) -> Coordinate:
        coordinates = [coordinate(part, axis) for part in self._parts]
        stored, scales, offsets = zip(*coordinates, strict=True)
        if len(set(scales)) == len(set(offsets)) == 1:
            return Coordinate(np.concatenate(stored), scales[0], offsets[0])
        return Coordinate(self[axis])

    def make(self, name: str) -> NDArray[Any]:
        parts = [part[name] for part in self._parts]
        if plain_name(name) == "instance" and any(self._id_steps):
            parts = [
                ids + step * (ids > 0) for ids, step in zip(parts, self._id_steps, strict=True)
            ]
        return np.concatenate(parts)


class Loose(NamedTuple):
    """Points taken out of a scene."""

    fields: Fields


class Joint:
    """Stands for the scene's original, so that a few of its points cost no more than a few."""

    def __init__(self, tiles: Sequence[Scan], names: list[str], id_steps: Sequence[int]) -> None:
        self._tiles = tiles
        self._names = names
        self._id_steps = id_steps
        self.fields: Fields = JoinedFields([tile.fields for tile in tiles], names, id_steps)

    def subset(self, indices: NDArray[Any]) -> "Loose":
        order = indices.argsort(kind="stable")
        starts = _starts(self._tiles)
        by_tile = np.split(indices[order], np.searchsorted(indices[order], starts[1:-1]))
        parts = [
            tile.taken(part - start).fields
            for tile, part, start in zip(self._tiles, by_tile, starts, strict=False)
        ]
        fields = JoinedFields(parts, self._names, self._id_steps)
        back = order.argsort()
        return Loose({name: values[back] for name, values in fields.items()})


def join(tiles: Sequence[Scan]) -> Scan:
    first = tiles[0]
    _check_agreement(tiles)
    samples = [tile.taken(np.zeros(1, int)).fields for tile in tiles]
    names = [
        name
        for name, example in samples[0].items()
        if all(name in sample and sample[name].shape == example.shape for sample in samples)
    ]
    own_fields = tuple(name for name in first.own_fields if name in names)
    id_steps = [0] * len(tiles)
    if own_fields and any(tile.classes != first.classes for tile in tiles):
        names = [name for name in names if name not in own_fields]
        own_fields = ()
    elif own_fields and len({tile.remarks.get(SCENE, id(tile)) for tile in tiles}) > 1:
        stored = map(stored_labels, tiles[:-1])
        highest = (int(labels.instance.max()) if labels else 0 for labels in stored)
        id_steps = list(accumulate(highest, initial=0))  # they were labelled one by one
    joint = Joint(tiles, names, id_steps)
    return Scan(
        joint.fields,
        count=sum(map(len, tiles)),
        path=first.path,
        noted_frame=_common_note(tiles),
        stated_units=next((tile.stated_units for tile in tiles if tile.stated_units), None),
        stated_up=next((tile.stated_up for tile in tiles if tile.stated_up), None),
        crs=next((tile.crs for tile in tiles if tile.crs), None),
        classes=first.classes if own_fields else (),
        own_fields=own_fields,
        no_data=first.no_data,
        tiles=tuple(tiles),
        original=joint,
    )


def divided(scene: Scan, labels: Labels) -> Iterator[tuple[Scan, Labels, dict[str, str]]]:
    """Each tile with its part of the labels, whose ids hold for the whole scene."""
    starts = _starts(scene.tiles)
    remarks = {SCENE: hashlib.sha256(np.ascontiguousarray(labels.instance).data).hexdigest()[:16]}
    for tile, start, end in zip(scene.tiles, starts, starts[1:], strict=False):
        yield tile.in_frame(scene.frame), labels.subset(slice(start, end)), remarks


def _starts(tiles: Sequence[Scan]) -> list[int]:
    return list(accumulate(map(len, tiles), initial=0))


def _common_note(tiles: Sequence[Scan]) -> NotedFrame | None:
    """Guesses that differ from tile to tile give way to the shape of the whole."""
    notes = [tile.noted_frame for tile in tiles if tile.noted_frame]
    firm = [note for note in notes if not note.is_guess]
    is_agreed = len({(note.frame.units, note.frame.up) for note in notes}) == 1
    return firm[0] if firm else notes[0] if is_agreed else None


def _check_agreement(tiles: Sequence[Scan]) -> None:
    declared = [_declared(tile) for tile in tiles]
    for quality, values, is_same in (
        ("unit", [units and str(units) for units, _ in declared], eq),
        ("up axis", [up for _, up in declared], eq),
        ("coordinate system", [tile.crs for tile in tiles], is_same_crs),
    ):
        stated = [(value, tile) for value, tile in zip(values, tiles, strict=True) if value]
        for value, tile in stated[1:]:
            if not is_same(value, stated[0][0]):
                raise ScanError(f"{tile.path}: its {quality} is not that of {stated[0][1].name}")


def _declared(tile: Scan) -> tuple[Units | None, str | None]:
    if tile.noted_frame and not tile.noted_frame.is_guess:
        return tile.frame.units, tile.frame.up
    return tile.stated_units, tile.stated_up
