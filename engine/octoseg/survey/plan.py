"""A batch's tasks in order, with the tiles of each survey taken through its steps together."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from typing import Any

from octoseg.errors import NoOutlinesError
from octoseg.formats.provenance import fingerprint_of
from octoseg.pipeline.batch import Task, TaskOutcome, Work, earlier_outcome, segment_scan
from octoseg.safe_write import make_folder
from octoseg.survey.adjacency import Survey, surveys_among
from octoseg.survey.linking import link_pieces, median_point
from octoseg.survey.scratch import Scratch
from octoseg.survey.steps import TileTask, cut_borders, segment_tile, write_tile

Finished = tuple[Task, TaskOutcome]
Runner = Callable[[Sequence[Any], Work], Iterator[tuple[Any, TaskOutcome]]]


def run_seamlessly(
    tasks: Sequence[Task], run: Runner, tell: Callable[[str], None]
) -> Iterator[Finished]:
    """Each task, of which each has one scan, with its outcome."""
    by_source = {task.sources[0]: task for task in tasks}
    for survey in surveys_among(list(by_source)):
        tell(f"{len(survey):,} tiles adjoin, and are one survey; --separate keeps them apart")
        yield from _run_survey([by_source.pop(path) for path in survey], survey, run)
    yield from run(list(by_source.values()), segment_scan)


def _run_survey(tasks: list[Task], survey: Survey, run: Runner) -> Iterator[Finished]:
    """A tile that fails is left out of the later steps."""
    whole = _key(tasks)
    name = fingerprint_of([task.destination.name for task in tasks])
    scratch = Scratch(tasks[0].destination.parent / f".octoseg-{name}", key=whole)
    earlier = [earlier_outcome(replace(task, survey=whole)) for task in tasks]
    if all(earlier):
        yield from zip(tasks, filter(None, earlier), strict=True)
        scratch.remove()
        return
    if not tasks[0].resumes:
        scratch.remove()
    make_folder(scratch.folder)
    numbers = {path: number for number, path in enumerate(survey)}
    tiles = [
        TileTask(
            **vars(task),
            number=number,
            neighbours={numbers[path]: extent for path, extent in survey[task.sources[0]].items()},
            borders=scratch,
        )
        for number, task in enumerate(tasks)
    ]

    tiles = yield from _step(tiles, cut_borders, run)
    if not tiles:
        return
    pieces = scratch._replace(key=_key(tiles))
    tiles = yield from _step(_agreed(tiles, pieces), segment_tile, run)
    if not tiles:
        return
    faults = [pieces.facts(f"pieces{tile.number}")["no_outlines"] for tile in tiles]
    if all(faults):
        scratch.remove()
        raise NoOutlinesError(faults[0])
    link_pieces(tiles, pieces)
    finished = _key(tiles)
    unwritten = []
    for tile in (replace(tile, survey=finished) for tile in tiles):
        if outcome := earlier_outcome(tile):
            yield tile, outcome
        else:
            unwritten.append(tile)
    is_complete = len(tiles) == len(tasks)
    for tile, outcome in run(unwritten, write_tile):
        is_complete &= "error" not in outcome
        yield tile, outcome
    if is_complete:
        scratch.remove()


def _step(
    tiles: list[TileTask], work: Work, run: Runner
) -> Generator[Finished, None, list[TileTask]]:
    """Yields the failures, and returns the rest."""
    failed = set()
    for tile, outcome in run(tiles, work):
        if "error" in outcome:
            failed.add(tile.number)
            yield tile, outcome
    return [tile for tile in tiles if tile.number not in failed]


def _agreed(tiles: list[TileTask], pieces: Scratch) -> list[TileTask]:
    """With one grid, and the model that suits most of the points."""
    votes: Counter[str] = Counter()
    for tile in tiles:
        facts = tile.borders.facts(f"tile{tile.number}")
        votes[facts["model"]] += facts["points"]
    model = votes.most_common(1)[0][0]
    origin = median_point(tiles)
    present = {tile.number for tile in tiles}
    return [
        replace(
            tile,
            model=model,
            neighbours={n: extent for n, extent in tile.neighbours.items() if n in present},
            pieces=pieces,
            origin=origin,
        )
        for tile in tiles
    ]


def _key(tasks: Sequence[Task]) -> str:
    return fingerprint_of([task.fingerprint for task in tasks])
