"""Requests that measure objects, improve their labels from other data, or write an inventory."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from octoseg.inventory.cutting import cut_along
from octoseg.inventory.files import write_inventory
from octoseg.inventory.ground import terrain_of
from octoseg.inventory.inventory import Inventory, members_of
from octoseg.inventory.options import InventoryOptions
from octoseg.inventory.polygons import Polygons, polygon_ids, read_polygons
from octoseg.inventory.trusting import within_file_classes
from octoseg.labels.labels import Labels
from octoseg.labels.schema import Schema
from octoseg.progress import Progress
from octoseg.scan.scan import Scan
from octoseg_app.jobs.request import Cancellation, Request
from octoseg_app.model.activity import Activity
from octoseg_app.model.survey import Ground, Survey

MIN_HIGHEST = 1.0  # metres, so that bare ground does not show its noise in every colour


@dataclass(frozen=True, eq=False, kw_only=True)
class Measure(Request[tuple[Survey, Ground]]):
    """The ground; and, if it is asked for, each object."""

    activity = Activity.MEASURING
    is_quiet = True
    scan: Scan
    labels: Labels | None
    wants_objects: bool
    survey: Survey  # of earlier labels
    ground: Ground | None

    def run(self, progress: Progress) -> tuple[Survey, Ground]:
        survey = self.survey
        if self.wants_objects and self.labels is not None:
            survey = self._measured(self.labels, progress)
            assert survey.inventory is not None
            terrain = survey.inventory.terrain
        else:
            terrain = terrain_of(self.scan, self.labels)
        if self.ground and self.ground.terrain is terrain:
            return survey, self.ground
        heights = np.nan_to_num(terrain.heights(self.scan.sample))
        return survey, Ground(terrain, highest=max(float(np.quantile(heights, 0.995)), MIN_HIGHEST))

    def _measured(self, labels: Labels, progress: Progress) -> Survey:
        tick = partial(progress, "Measuring")
        survey = self.survey
        before = survey.inventory
        inventory = (
            before.updated(labels, tick) if before else Inventory.of(self.scan, labels, tick=tick)
        )
        names = {}
        if survey.polygons:
            same = {
                number
                for number in inventory.buildings
                if before and before.alone.get(number) is inventory.alone[number]
            }
            members = members_of(self.scan, labels, only=set(inventory.buildings - same))
            names = {number: survey.polygon_ids.get(number) for number in same}
            names |= polygon_ids(self.scan, survey.polygons, members)
        return replace(survey, inventory=inventory, is_current=True, polygon_ids=names)


class Refined(NamedTuple):
    changes: Labels  # the instances and points that differ; all else is unlabelled
    polygons: Polygons | None


@dataclass(frozen=True, eq=False, kw_only=True)
class Refine(Request[Refined]):
    """Along the outlines that the options name, or else within the file's classes."""

    activity = Activity.REFINING
    scan: Scan
    labels: Labels
    options: InventoryOptions

    def run(self, progress: Progress) -> Refined:
        progress("Reading the outlines" if self.options.polygons else "Finding instances", 0)
        polygons = read_polygons(self.scan, self.options) if self.options.polygons else None
        before = self.labels.subset(slice(None))  # plain labels, which count their own instances
        if polygons:
            after = cut_along(self.scan, before, polygons)
        else:
            after = within_file_classes(self.scan, before)
        is_changed = (after.instance != before.instance) | (after.semantic != before.semantic)
        touched = np.union1d(before.instance[is_changed], after.instance[is_changed])
        is_changed |= np.isin(after.instance, touched[touched > 0])
        changes = replace(
            after,
            instance=after.instance * is_changed,
            semantic=after.semantic * is_changed,
            reviewed=None,
        )
        return Refined(changes, polygons)


@dataclass(frozen=True, eq=False, kw_only=True)
class ExportInventory(Request[int]):
    """The labels as they are: outlines only give their ids. Gives the number of rows."""

    activity = Activity.EXPORTING
    cancellation = Cancellation.BY_USER
    scan: Scan
    labels: Labels
    schema: Schema | None
    path: Path
    options: InventoryOptions

    def run(self, progress: Progress) -> int:
        tick = partial(progress, f"Writing {self.path.name}")
        tick(0)
        labels = self.schema.apply(self.labels) if self.schema else self.labels
        return write_inventory(self.scan, labels, self.path, self.options, tick=tick)
