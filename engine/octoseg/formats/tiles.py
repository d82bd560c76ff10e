"""Adjoining files as one scene."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.labels.labels import Labels, stored_labels
from octoseg.scan.fields import Coordinate, Fields, LazyFields, coordinate
from octoseg.scan.scan import Scan, plain_name

SCENE = "scene"  # the remark by which tiles that share their instance ids know each other


class JoinedFields(LazyFields):
    """The fields that all tiles have, put end to end only when asked for."""

    def __init__(self, parts: Sequence[Fields], names: list[str], id_steps: Sequence[int]) -> None:
        super().__init__(names)
        self._parts, self._id_steps = parts, id_steps

    def coordinate(self, axis: str) -> Coordinate:
        stored, scales, offsets = zip(*(coordinate(own, axis) for own in self._parts), strict=True)
        if len(set(scales)) == len(set(offsets)) == 1:
            return Coordinate(np.concatenate(stored), scales[0], offsets[0])
        return Coordinate(self[axis])

    def make(self, name: str) -> NDArray[Any]:
        parts = [own[name] for own in self._parts]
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
        self._tiles, self._names, self._id_steps = tiles, names, id_steps
        self.fields: Fields = JoinedFields([tile.fields for tile in tiles], names, id_steps)

    def subset(self, indices: NDArray[Any]) -> "Loose":
        order, starts = indices.argsort(kind="stable"), _starts(self._tiles)
        own = np.split(indices[order], np.searchsorted(indices[order], starts[1:-1]))
        parts = [
            tile.taken(part - start).fields
            for tile, part, start in zip(self._tiles, own, starts, strict=False)
        ]
        fields, back = JoinedFields(parts, self._names, self._id_steps), order.argsort()
        return Loose({name: values[back] for name, values in fields.items()})


def join(tiles: Sequence[Scan]) -> Scan:
    first = tiles[0]
    _check_agreement(tiles)
    samples = [tile.taken(np.zeros(1, int)).fields for tile in tiles]
    names = [
        name
        for name, example in samples[0].items()
        if all(name in own and own[name].shape == example.shape for own in samples)
    ]
    own_fields = tuple(name for name in first.own_fields if name in names)
    id_steps = [0] * len(tiles)
    if own_fields and any(tile.classes != first.classes for tile in tiles):
        names, own_fields = [name for name in names if name not in own_fields], ()
    elif own_fields and len({tile.remarks.get(SCENE, id(tile)) for tile in tiles}) > 1:
        highest = (int(own.instance.max()) if (own := stored_labels(t)) else 0 for t in tiles[:-1])
        id_steps = list(accumulate(highest, initial=0))  # they were labelled one by one
    joint = Joint(tiles, names, id_steps)
    return Scan(
        joint.fields,
        sum(map(len, tiles)),
        first.path,
        next((tile.stated_units for tile in tiles if tile.stated_units), None),
        next((tile.stated_up for tile in tiles if tile.stated_up), None),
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


def _check_agreement(tiles: Sequence[Scan]) -> None:
    for quality, values in (
        ("unit", [tile.stated_units and str(tile.stated_units) for tile in tiles]),
        ("up axis", [tile.stated_up for tile in tiles]),
        ("coordinate system", [tile.crs for tile in tiles]),
    ):
        stated = [(own, tile) for own, tile in zip(values, tiles, strict=True) if own]
        for own, tile in stated[1:]:
            if own != stated[0][0] and not (own == tile.crs and _is_same_crs(own, stated[0][0])):
                raise ScanError(f"{tile.path}: its {quality} is not that of {stated[0][1].name}")


def _is_same_crs(a: str, b: str) -> bool:
    from pyproj import CRS

    return bool(CRS(a).to_2d().equals(CRS(b).to_2d(), ignore_axis_order=True))
