"""A survey's steps in order. Each tile or block of a step is a task of its own, for any worker."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from octoseg.errors import NoOutlinesError, ScanError
from octoseg.exports import is_inventory
from octoseg.formats.provenance import fingerprint_of
from octoseg.formats.streaming import streamable_count
from octoseg.inventory.files import check_writable
from octoseg.inventory.polygon_files import field_names
from octoseg.inventory.scene import check_side_by_side
from octoseg.models.catalogue import model_path
from octoseg.pipeline.batch import JOIN_ADVICE, Task, TaskOutcome, Work, earlier_outcome
from octoseg.registry import WEIGHTLESS
from octoseg.survey.layout import Layout, lay_out
from octoseg.survey.linking import link_pieces
from octoseg.survey.measuring import measure_block, write_rows
from octoseg.survey.reading import read_tile, spooled_identity
from octoseg.survey.scratch import Scratch, Step
from octoseg.survey.segmenting import segment_block
from octoseg.survey.sizes import SCRATCH_BYTES
from octoseg.survey.spool import Spool
from octoseg.survey.writing import write_tile

Finished = tuple[Task, TaskOutcome]
Runner = Callable[[Sequence[Any], Work], Iterator[tuple[Any, TaskOutcome]]]


def run_survey(tasks: list[Task], run: Runner, redo: bool) -> Iterator[Finished]:
    """A task for each tile, or one for an inventory of them all."""
    name = fingerprint_of([task.destination.name for task in tasks])
    folder = tasks[0].destination.parent.absolute() / f".octoseg-{name}"
    scratch = Scratch(folder, key=_key(tasks))
    earlier = [earlier_outcome(replace(task, survey=scratch.key)) for task in tasks]
    if redo or all(earlier):
        scratch.remove()
    if all(earlier):
        yield from zip(tasks, filter(None, earlier), strict=True)
        return
    tiles = [
        Step(**vars(replace(task, sources=(source,))), number=number, scratch=scratch)
        for number, (task, source) in enumerate((t, path) for t in tasks for path in t.sources)
    ]
    pending = {task.destination: task for task in tasks}
    is_complete = True
    try:
        _check_ahead(tiles)
        steps = _inventory if is_inventory(tasks[0].destination) else _labelled_scans
        for tile, outcome in steps(tasks[0], tiles, run):
            is_complete &= "error" not in outcome
            yield pending.pop(tile.destination), outcome
    except NoOutlinesError:
        scratch.remove()
        raise
    except ScanError as error:
        is_complete = False
        yield from ((task, {"error": str(error)}) for task in pending.values())
    finally:
        # Blocks are kept for the next run. The rest is soon made again.
        if (is_complete and not pending) or not any(folder.glob("*-block*")):
            scratch.remove()


def _labelled_scans(task: Task, tiles: list[Step], run: Runner) -> Iterator[Finished]:
    """A tile that cannot be read is left out. One that may not be written still takes part."""
    outcomes = {tile.number: outcome for tile, outcome in run(tiles, read_tile)}
    for tile in tiles:
        if fault := outcomes[tile.number].get("error") or outcomes[tile.number].get("refusal"):
            yield tile, {"error": fault}
    unwritten = [tile for tile in tiles if not outcomes[tile.number]]
    if not unwritten:
        return
    present = [tile for tile in tiles if "error" not in outcomes[tile.number]]
    scratch, layout = _laid_out(present)
    faults = _segment(task, scratch, layout, run)
    survey = fingerprint_of([_key(present), sorted(faults)]) if faults else _key(present)
    bounds = dict(zip(layout.tiles.tolist(), layout.tile_bounds[:, None], strict=True))
    writable = []
    for tile in (replace(tile, scratch=scratch, survey=survey) for tile in unwritten):
        lacking = [n for n in faults if layout.may_touch(bounds[tile.number], layout.blocks[n])[0]]
        if outcome := {"error": faults[lacking[0]]} if lacking else earlier_outcome(tile):
            yield tile, outcome
        else:
            writable.append(tile)
    yield from run(writable, write_tile)


def _inventory(task: Task, tiles: list[Step], run: Runner) -> Iterator[Finished]:
    _require(run(tiles, read_tile))
    scratch, layout = _laid_out(tiles)
    if task.must_adjoin:
        names = [source.name for source in task.sources]
        check_side_by_side(
            names, layout.tile_bounds, layout.frame, has_crs=bool(layout.crs), advice=JOIN_ADVICE
        )
    identity = spooled_identity([Spool.of(tile.scratch, tile.number) for tile in tiles])

    def check() -> None:
        check_writable(
            task.destination,
            task.sources,
            lambda: identity,
            task.inventory,
            overwrite=task.overwrite,
        )

    check()
    for fault in _segment(task, scratch, layout, run).values():
        raise ScanError(fault)
    _require(run(_blocks(task, scratch, layout), measure_block))
    check()  # it may have been changed meanwhile
    whole = Step(**vars(task), number=0, scratch=scratch)
    yield task, write_rows(whole, range(len(layout.blocks)), identity)


def _check_ahead(tiles: list[Step]) -> None:
    """What can be refused before any point is read."""
    task = tiles[0]
    if task.spec.model not in (None, *WEIGHTLESS):
        model_path(str(task.spec.model), task.spec.method)
    if task.inventory.polygons:
        field_names(Path(task.inventory.polygons))
    task.scratch.prepare()
    folder = task.scratch.folder
    needed = SCRATCH_BYTES * sum(streamable_count(tile.sources[0]) for tile in tiles)
    room = shutil.disk_usage(folder).free + sum(path.stat().st_size for path in folder.iterdir())
    if needed > room:
        raise ScanError(
            f"{task.destination.parent}: the work needs {needed / 2**30:,.1f} GiB on this disk "
            f"until it is done, and {room / 2**30:,.1f} GiB are free"
        )


def _laid_out(tiles: list[Step]) -> tuple[Scratch, Layout]:
    scratch = tiles[0].scratch.under(_key(tiles))
    lay_out(tiles, scratch)
    return scratch, Layout.load(scratch)


def _segment(task: Task, scratch: Scratch, layout: Layout, run: Runner) -> dict[int, str]:
    """And links the pieces. Gives the faults of the blocks that failed."""
    outcomes = run(_blocks(task, scratch, layout), segment_block)
    faults = {block.number: outcome["error"] for block, outcome in outcomes if outcome}
    done = [block for block in range(len(layout.blocks)) if block not in faults]
    if not done:
        raise ScanError(faults[0])
    if all(lacks := [scratch.facts(f"block{block}")["no_outlines"] for block in done]):
        raise NoOutlinesError(lacks[0])
    link_pieces(done, scratch)
    return faults


def _blocks(task: Task, scratch: Scratch, layout: Layout) -> list[Step]:
    count = len(layout.blocks)
    shared = vars(replace(task, sources=task.sources[:1]))
    return [Step(**shared, number=n, scratch=scratch, block_count=count) for n in range(count)]


def _require(outcomes: Iterator[Finished]) -> None:
    for _, outcome in outcomes:
        if "error" in outcome:
            raise ScanError(outcome["error"])


def _key(tasks: Sequence[Task]) -> str:
    return fingerprint_of([task.fingerprint for task in tasks])
