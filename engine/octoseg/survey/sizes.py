"""How much of a survey is in memory at once. All of it follows from the setting `memory_budget`."""

from octoseg.pipeline.batch import Task
from octoseg.settings import Settings

# For each GiB of the budget.
WHOLE_POINTS = 3_000_000
BLOCK_POINTS = 1_250_000
BACKBONE_SHARE = 0.6  # the rest is for a block's points, and for torch itself
MOST_MARGIN_POINTS = 3_000_000  # a denser margin is thinned, and still fills its voxels
PROBES_A_BLOCK = 2000  # the points by which blocks are laid out
SCRATCH_BYTES = 32  # on disk, for each point


def budget(task: Task) -> float:
    return Settings().changed(task.spec.changes).memory_budget


def fits_whole(points: int, task: Task) -> bool:
    return points <= WHOLE_POINTS * budget(task)


def probe_step(task: Task) -> float:
    """The points that one probe stands for."""
    return BLOCK_POINTS * budget(task) / PROBES_A_BLOCK
