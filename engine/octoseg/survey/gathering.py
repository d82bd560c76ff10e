"""A part of a survey as a scan in memory, from whichever tiles it lies in."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.labels.instances import Floats
from octoseg.scan.scan import Scan
from octoseg.survey.layout import Layout, concatenated, is_within
from octoseg.survey.scratch import Step
from octoseg.survey.sizes import MOST_MARGIN_POINTS, probe_step
from octoseg.survey.spool import Spool

ROW_BITS = 32  # a point's number in the survey is its tile's, followed by its row there

# For the numbers of some points of a chunk, and the number of its first: columns of theirs,
# of which `is_needed` may be one.
type Lookup = Callable[[NDArray[np.int64], int], dict[str, NDArray[Any]]]


class Gathered(NamedTuple):
    scan: Scan
    numbers: NDArray[np.int64]  # chunk after chunk
    is_core: NDArray[np.bool_]
    chunks: NDArray[np.int64]  # the number of each one's first point
    stride: int  # of the points beyond the core, only those with a multiple of it are here
    looked_up: dict[str, Any]


def gather(task: Step, layout: Layout, box: Floats, lookup: Lookup | None = None) -> Gathered:
    """The points in a box. Those of the task's block, or that `lookup` needs, are not thinned."""
    core = layout.blocks[task.number]
    probes = layout.probes.T
    margin_points = (is_within(probes, box) & ~is_within(probes, core)).sum() * probe_step(task)
    stride = 2 ** math.ceil(math.log2(max(margin_points / MOST_MARGIN_POINTS, 1)))
    tile_scratch = task.scratch._replace(key=layout.tile_key)
    parts = [{name: values[:0] for name, values in layout.sample.items()}]
    others: list[dict[str, NDArray[Any]]] = []
    chunks = []
    for tile in layout.tiles[layout.may_touch(layout.tile_bounds, box)].tolist():
        spool = Spool.of(tile_scratch, tile)
        for start, points in spool.read(layout.may_touch(spool.pages["bounds"], box)):
            chunks.append(tile << ROW_BITS | start)
            fields = spool.columns(points)
            plan = layout.in_plan(fields)
            numbers = points["row"] | np.int64(tile << ROW_BITS)
            is_core = is_within(plan, core)
            found = lookup(numbers, chunks[-1]) if lookup else {}
            is_chosen = is_core | found.get("is_needed", False) | (numbers & stride - 1 == 0)
            kept = np.flatnonzero(is_chosen & is_within(plan, box))
            found |= {"numbers": numbers, "is_core": is_core}
            parts.append({name: values[kept] for name, values in fields.items()})
            others.append({name: values[kept] for name, values in found.items()})
    found = concatenated(
        others or [{"numbers": np.empty(0, np.int64), "is_core": np.empty(0, bool)}]
    )
    return Gathered(
        scan=layout.scan_of(concatenated(parts)),
        numbers=found.pop("numbers"),
        is_core=found.pop("is_core"),
        chunks=np.array(chunks, np.int64),
        stride=stride,
        looked_up=found,
    )
