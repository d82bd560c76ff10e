"""The measurements of all of a scan's instances, and how they follow an edit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from octoseg.inventory.boxes import Objects
from octoseg.inventory.edge import Edge
from octoseg.inventory.footprints import thinned
from octoseg.inventory.ground import terrain_of
from octoseg.inventory.kinds import Kind, kinds_of
from octoseg.inventory.measurements import Measurement, measure
from octoseg.inventory.neighbours import blocks_of, with_shared_walls
from octoseg.inventory.terrain import Terrain
from octoseg.labels.indices import Indices, grouped, tally
from octoseg.labels.instances import Floats
from octoseg.labels.labels import Labels, blank_labels
from octoseg.progress import Tick, no_tick
from octoseg.scan.scan import Scan

POINTS_AT_ONCE = 2**18


@dataclass(frozen=True, eq=False)
class Inventory:
    """It keeps `labels`, which must not change afterwards."""

    scan: Scan
    labels: Labels
    terrain: Terrain
    edge: Edge | None
    measurements: Mapping[int, Measurement] = field(default_factory=dict)  # by instance
    blocks: tuple[tuple[int, ...], ...] = ()  # the buildings that share walls
    # Before neighbours are settled, which an edit beside a building may change.
    alone: Mapping[int, Measurement] = field(default_factory=dict)
    buildings: frozenset[int] = frozenset()

    @classmethod
    def of(
        cls,
        scan: Scan,
        labels: Labels,
        *,
        members: Mapping[int, Indices] | None = None,
        tick: Tick = no_tick,
    ) -> "Inventory":
        """`members` are the instances to measure, with their points; by default all."""
        terrain = terrain_of(scan, labels)
        edge = None if terrain.is_indoors else Edge.of(scan)
        members = members_of(scan, labels) if members is None else members
        return cls(scan, blank_labels(0), terrain, edge)._with(labels, members, set(), tick)

    def updated(self, labels: Labels, tick: Tick = no_tick) -> "Inventory":
        """For other labels of the same scan. Only what differs is measured again."""
        before = self.labels
        changed = np.flatnonzero(
            (labels.instance != before.instance) | (labels.semantic != before.semantic)
        )
        old_kinds = np.array(kinds_of(before))
        new_kinds = np.array(kinds_of(labels))
        shared = min(len(old_kinds), len(new_kinds))
        was = old_kinds[before.semantic[changed]]
        now = new_kinds[labels.semantic[changed]]
        is_ground_changed = ((was != now) & (np.maximum(was, now) >= Kind.GROUND)).any()
        if is_ground_changed or (old_kinds[:shared] != new_kinds[:shared]).any():
            return Inventory.of(self.scan, labels, tick=tick)
        touched = {*tally(before.instance[changed]), *tally(labels.instance[changed])}
        return self._with(labels, members_of(self.scan, labels, only=touched), touched, tick)

    def _with(
        self, labels: Labels, members: Mapping[int, Indices], outdated: set[int], tick: Tick
    ) -> "Inventory":
        kinds = np.array(kinds_of(labels))
        fresh: dict[int, Measurement] = {}
        buildings = set(self.buildings - outdated)
        for ids, indices, counts in batches(members):
            tick(len(fresh) / len(members))
            objects = Objects(self.scan.local_points.take(indices, axis=0), counts)
            object_kinds = kinds[labels.semantic[indices[objects.starts]]]
            measured = measure(objects, object_kinds, self.terrain, self.edge, self.scan.spacing)
            fresh |= zip(ids, measured, strict=True)
            buildings.update(np.compress(object_kinds == Kind.BUILDING, ids).tolist())
        alone = {number: row for number, row in self.alone.items() if number not in outdated}
        alone |= fresh
        measurements = dict(alone)
        blocks = self.blocks
        if (buildings | self.buildings) & (outdated | set(fresh)):
            ids = sorted(buildings)
            groups = blocks_of(_footprints(alone, ids))
            blocks = tuple(tuple(ids[index] for index in group) for group in groups)
        settled = {block for block in self.blocks if outdated.isdisjoint(block)}
        if beside := {number for block in set(blocks) - settled for number in block} - set(members):
            members = {**members, **members_of(self.scan, labels, only=beside)}
        for block in blocks:
            tick(1)
            if block in settled:
                measurements |= {number: self.measurements[number] for number in block}
                continue
            places_of = partial(_places, self.scan, [members[number] for number in block])
            shapes = with_shared_walls(_footprints(alone, block), places_of)
            for number, shape in zip(block, shapes, strict=True):
                if shape is not alone[number].footprint:
                    measurements[number] = alone[number].with_footprint(shape)
        return replace(
            self,
            labels=labels,
            measurements=measurements,
            blocks=blocks,
            alone=alone,
            buildings=frozenset(buildings),
        )


def members_of(scan: Scan, labels: Labels, only: set[int] | None = None) -> dict[int, Indices]:
    """Each instance's points that have finite coordinates."""
    is_wanted = labels.instance > 0
    if only is not None:
        is_listed = np.zeros(max([int(labels.instance.max(initial=0)), *only]) + 1, dtype=bool)
        is_listed[list(only)] = True
        is_wanted = is_listed[labels.instance]
    indices = np.flatnonzero(is_wanted).astype(np.int32)
    points = scan.local_points.take(indices, axis=0)
    indices = indices[np.isfinite(points[:, 0] + points[:, 1] + points[:, 2])]
    return grouped(labels.instance[indices], indices)


def batches(members: Mapping[int, Indices]) -> Iterator[tuple[list[int], Indices, Indices]]:
    """Some instances at a time: their ids, their points end to end, and how many each has."""
    ids = list(members)
    counts = np.array([len(indices) for indices in members.values()], dtype=np.int32)
    batch_of = (counts.cumsum() - counts) // POINTS_AT_ONCE
    starts = np.unique(batch_of, return_index=True)[1].tolist()
    for start, end in zip(starts, [*starts[1:], len(ids)], strict=False):
        part = ids[start:end]
        yield part, np.concatenate([members[number] for number in part]), counts[start:end]


def _places(scan: Scan, block: list[Indices], index: int) -> Floats:
    return thinned(scan.local_points.take(block[index], axis=0), scan.spacing)


def _footprints(measurements: Mapping[int, Measurement], ids: Any) -> Any:
    return np.array([measurements[number].footprint for number in ids], dtype=object)
