"""Which of a batch's tasks are done as surveys, and which in memory."""

from collections.abc import Callable, Iterator, Sequence

from octoseg.exports import is_inventory
from octoseg.formats.folders import SUFFIXES
from octoseg.formats.streaming import streamable_count
from octoseg.pipeline.batch import Task, segment_scan
from octoseg.survey.adjacency import surveys_among
from octoseg.survey.running import Finished, Runner, run_survey
from octoseg.survey.sizes import fits_whole

MOST_POINTS_A_BYTE = 4  # of any real scan; it spares opening each of a batch's small files


def run_batch(
    tasks: Sequence[Task], run: Runner, tell: Callable[[str], None], *, separate: bool, redo: bool
) -> Iterator[Finished]:
    """Each task with its outcome."""
    left = {task.destination: task for task in tasks}
    tiles = {task.sources[0]: task for task in tasks if _may_stream(task)}
    for paths in [] if separate else surveys_among(list(tiles), tasks[0].up):
        tell(f"{len(paths):,} tiles adjoin, and are one survey; --separate keeps them apart")
        yield from run_survey([left.pop(tiles[path].destination) for path in paths], run, redo)
    for task in filter(_is_too_large, list(left.values())):
        yield from run_survey([left.pop(task.destination)], run, redo)
    yield from run(list(left.values()), segment_scan)


def _may_stream(task: Task) -> bool:
    is_scan = len(task.sources) == 1 and task.destination.suffix.lower() in SUFFIXES
    return (is_scan or is_inventory(task.destination)) and not (task.as_masks or task.spec.box)


def _is_too_large(task: Task) -> bool:
    sizes = (source.stat().st_size for source in task.sources if source.is_file())
    if not _may_stream(task) or fits_whole(MOST_POINTS_A_BYTE * sum(sizes), task):
        return False
    counts = list(map(streamable_count, task.sources))
    return all(counts) and not fits_whole(sum(counts), task)
