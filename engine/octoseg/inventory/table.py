"""An inventory as columns and shapes, on the map."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.frames.frame import GEOCENTRIC
from octoseg.inventory.boxes import Shapes
from octoseg.inventory.footprints import valid
from octoseg.inventory.inventory import Inventory, batches, members_of
from octoseg.inventory.mapping import Anchors, MapCrs
from octoseg.inventory.options import InventoryOptions
from octoseg.inventory.polygons import polygon_ids, read_polygons
from octoseg.inventory.scope import check_scope, in_scope, reviewed_ids
from octoseg.labels.indices import Indices
from octoseg.labels.instances import Floats
from octoseg.labels.labels import Labels
from octoseg.progress import Tick, no_tick
from octoseg.scan.fields import coordinate
from octoseg.scan.scan import AXES, Scan

Columns = dict[str, np.ma.MaskedArray[Any, Any]]  # masked where a value cannot be measured

DECIMALS = {"height": 3, "length": 3, "width": 3, "heading": 1, "area": 3, "dbh": 3}


class Table(NamedTuple):
    columns: Columns
    footprints: Shapes
    positions: Shapes
    crs: MapCrs

    def rows(self) -> list[dict[str, Any]]:
        """Plain values, with None for what cannot be measured."""
        values = zip(*(column.tolist() for column in self.columns.values()), strict=True)
        return [dict(zip(self.columns, row, strict=True)) for row in values]

    def taken(self, rows: NDArray[Any]) -> "Table":
        columns = {name: column[rows] for name, column in self.columns.items()}
        return Table(columns, self.footprints[rows], self.positions[rows], self.crs)


def table_of(scan: Scan, labels: Labels, options: InventoryOptions, tick: Tick = no_tick) -> Table:
    import shapely

    check_scope(labels, options)
    polygons = read_polygons(scan, options) if options.polygons else None
    members = members_of(scan, labels)
    inventory = Inventory.of(scan, labels, members=members, tick=tick)
    instances = in_scope(inventory, options)
    ids = [instance.id for instance in instances]
    rows = [inventory.measurements[number] for number in ids]

    def measured(name: str) -> Floats:
        return np.array([getattr(row, name) for row in rows], dtype=float)

    # A block goes to the map in one piece, so that its shared walls stay shared.
    first_of = {number: block[0] for block in inventory.blocks for number in block}
    indices = [members[first_of.get(number, number)][0] for number in ids]
    anchors = Anchors.at(scan, np.array(indices, dtype=np.intp))
    places = shapely.points(np.column_stack([measured("x"), measured("y")]))
    decimals = _decimals(scan)
    x, y = shapely.get_coordinates(anchors.to_map(places)).round(decimals).T
    sizes = {name: measured(name).round(digits) for name, digits in DECIMALS.items()}
    reviewed = reviewed_ids(labels)
    columns = {
        "id": np.array(ids, dtype=np.int32),
        "class": np.array([labels.classes[entry.semantic] for entry in instances], dtype=object),
        "points": np.array([entry.points for entry in instances], dtype=np.int32),
        **_extents(scan, {number: members[number] for number in ids}),
        "height": sizes.pop("height"),
        "confidence": np.array([entry.confidence for entry in instances], dtype=float).round(4),
        "reviewed": np.array([number in reviewed for number in ids], dtype=np.int32),
        "x": x,
        "y": y,
        "ground_z": anchors.levels_on_map(measured("ground")).round(3) + 0,
        **sizes,
        "stems": np.array([len(row.stems) for row in rows], dtype=np.int32),
        "at_edge": np.ma.array(
            [bool(row.is_at_edge) for row in rows], mask=inventory.edge is None, dtype=np.int32
        ),
    }
    if polygons is not None:
        buildings = {number: members[number] for number in ids if number in inventory.buildings}
        names = polygon_ids(scan, polygons, buildings)
        columns["polygon_id"] = np.ma.array(
            [names.get(number) for number in ids],
            mask=[names.get(number) is None for number in ids],
            dtype=object,
        )
    footprints = anchors.to_map(np.array([row.footprint for row in rows], dtype=object))
    return Table(
        columns={name: _masked(values) for name, values in columns.items()},
        footprints=valid(footprints),  # rounding can make sides cross that only touched
        positions=shapely.points(np.column_stack([x, y])),
        crs=MapCrs.of(scan),
    )


def _masked(values: NDArray[Any]) -> np.ma.MaskedArray[Any, Any]:
    return np.ma.masked_invalid(values) if values.dtype == float else np.ma.asarray(values)


def _decimals(scan: Scan) -> int:
    """Enough for a millimetre."""
    return 9 if scan.units.horizontal is None or scan.frame.up == GEOCENTRIC else 3


def _extents(scan: Scan, members: dict[int, Indices]) -> dict[str, Floats]:
    """The mean, least and greatest of each of the file's own coordinates."""
    groups = list(batches(members))
    columns = {}
    for axis in AXES:
        stored, scale, offset = coordinate(scan.fields, axis)
        parts = [np.zeros((3, 0))]
        for _, indices, counts in groups:
            values = stored[indices].astype(float) * scale + offset
            starts = counts.cumsum() - counts
            mean = np.add.reduceat(values, starts) / counts
            ends = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
            parts.append(np.array([mean, *ends]))
        for measure, row in zip(("centre", "min", "max"), np.hstack(parts), strict=True):
            columns[f"{measure}_{axis}"] = np.array([float(f"{v:.13g}") for v in row.tolist()])
    names = (f"{measure}_{axis}" for measure in ("centre", "min", "max") for axis in AXES)
    return {name: columns[name] for name in names}
