"""The last steps for an inventory: each block measures its objects, and the rows are joined."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import NoOutlinesError
from octoseg.formats import chunks
from octoseg.formats.provenance import NO_CORRECTIONS, Origin
from octoseg.inventory.files import write_table
from octoseg.inventory.mapping import MapCrs
from octoseg.inventory.table import Table, table_of
from octoseg.pipeline.batch import TaskOutcome
from octoseg.progress import Progress
from octoseg.scan.scan import describe_files
from octoseg.survey.adjacency import box_around
from octoseg.survey.gathering import gather
from octoseg.survey.layout import Layout, is_within, widened
from octoseg.survey.linking import Links
from octoseg.survey.scratch import Scratch, Step
from octoseg.survey.writing import outcome_of


def measure_block(task: Step, progress: Progress) -> TaskOutcome:
    """The objects whose largest piece is here: whole, and with what stands around them."""
    if task.scratch.facts(f"table{task.number}"):
        return {}
    progress("reading", 0)
    layout = Layout.load(task.scratch)
    links = Links(task)
    is_ours = links.tables["owner"] == task.number
    boxes = links.tables["boxes"][is_ours[links.tables["id_of_piece"]]]
    boxes = boxes[np.isfinite(boxes).all(axis=(1, 2))]
    corners = boxes.reshape(-1, 2) if len(boxes) else _a_place_in(layout, task.number)
    margin = task.scratch.facts(f"block{task.number}")["margin"]

    def lookup(numbers: NDArray[np.int64], first: int) -> dict[str, NDArray[Any]]:
        labels = links.labels(first, chunks.CHUNK_POINTS).subset(numbers - first)
        return labels.as_fields() | {"is_needed": is_ours[labels.instance]}

    block = gather(task, layout, widened(box_around(corners), margin), lookup)
    del block.looked_up["is_needed"]
    labels = replace(links.labels(first=-1, count=0), **block.looked_up)
    measure = partial(table_of, block.scan, labels, tick=partial(progress, "measuring"))
    try:
        table = measure(task.inventory)
    except NoOutlinesError:  # other blocks have some
        table = measure(replace(task.inventory, polygons=None))
        table.columns["polygon_id"] = np.ma.masked_all(len(table.positions), object)
    _save(table.taken(is_ours[table.columns["id"]]), task.scratch, f"table{task.number}")
    return {}


def write_rows(task: Step, blocks: Sequence[int], identity: str) -> TaskOutcome:
    """`task` has all the tiles as its sources."""
    layout = Layout.load(task.scratch)
    links = Links(task)
    parts = [_load(task.scratch, f"table{block}") for block in blocks]
    table = Table(
        columns={
            name: np.ma.concatenate([part.columns[name] for part in parts])
            for name in parts[0].columns
        },
        footprints=np.concatenate([part.footprints for part in parts]),
        positions=np.concatenate([part.positions for part in parts]),
        crs=MapCrs.of(layout.scan_of(layout.sample)),
    )
    table = table.taken(table.columns["id"].argsort())
    write_table(
        table,
        task.destination,
        origin=partial(Origin, identity, NO_CORRECTIONS),
        scan_name=describe_files(task.sources),
        overwrite=task.overwrite,
    )
    listed = {name: table.columns[name] for name in ("id", "class", "confidence", "points")}
    report = {
        "points": layout.points,
        "classes": list(links.labels(first=-1, count=0).classes),
        "instances": table._replace(columns=listed).rows(),
    }
    return outcome_of(layout, links, report)


def _a_place_in(layout: Layout, block: int) -> NDArray[Any]:
    """So that a block without objects gives a table too, of no rows."""
    places = np.vstack([layout.probes, layout.in_plan(layout.sample).T])
    return places[is_within(places.T, layout.blocks[block])][:1]


def _save(table: Table, scratch: Scratch, name: str) -> None:
    import shapely

    facts = {
        "types": {name: column.dtype.str for name, column in table.columns.items()},
        "columns": {name: column.tolist() for name, column in table.columns.items()},
        "footprints": shapely.to_wkb(table.footprints, hex=True).tolist(),
        "positions": shapely.to_wkb(table.positions, hex=True).tolist(),
    }
    scratch.save(name, facts)


def _load(scratch: Scratch, name: str) -> Table:
    import shapely

    facts = scratch.facts(name)
    columns = {
        title: np.ma.array(
            [0 if value is None else value for value in values],
            mask=[value is None for value in values],
            dtype=facts["types"][title],
        )
        for title, values in facts["columns"].items()
    }
    footprints, positions = (
        shapely.from_wkb(np.array(facts[key], object)) for key in ("footprints", "positions")
    )
    return Table(columns, footprints, positions, crs=MapCrs(None))
