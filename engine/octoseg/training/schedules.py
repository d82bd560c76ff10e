"""How a run proceeds: ours, and the papers' own."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple


class Phase(NamedTuple):
    rate_share: float  # of the peak learning rate
    judges: bool  # whether the refinement or the decoder trains
    is_frozen: bool = False  # whether the backbone stands still


@dataclass(frozen=True)
class Schedule:
    phase: Callable[[float], Phase]  # from the finished share of the run
    rate: float
    max_proposals: int = 300
    warm_up_steps: int = 100
    head_boost: float = 1  # of the rate of the layers that name classes
    pool: int = 96  # generated scenes in use at a time
    steps_a_scene: int = 3  # between new scenes: generating one costs about half a step
    scans_share: float = 0.15  # of the examples, where there are generators too

    # A paper's schedule sets these. It then trains with Adam, the paper's augmentation and loss.
    is_paper: bool = False
    batch_scenes: int = 0  # for each process
    passes: int = 0  # over the data; or else:
    steps: int = 0
    max_points: int = 250_000  # a scene's, by cropping
    class_weights: tuple[float, ...] = ()
    matches_loosely: bool = False  # every true instance claims its best proposal


def _ours(judges_from: float, done: float) -> Phase:
    """A level rate, then a straight line down. At first the proposals would be only noise."""
    return Phase(min((1 - done) / 0.7 + 0.01, 1), done >= judges_from)


def _softgroup(
    first: tuple[int, int], second: tuple[int, int], freezes: bool, done: float
) -> Phase:
    """Two stages of (epochs, epochs before the half cosine): the backbone, then the refinement."""
    epoch = min(int(done * (first[0] + second[0])), first[0] + second[0] - 1)
    is_second = epoch >= first[0]
    epoch, (epochs, hold) = (epoch - first[0], second) if is_second else (epoch, first)
    share = 1 if epoch < hold else (1 + math.cos(math.pi * (epoch - hold) / (epochs - hold))) / 2
    return Phase(share, is_second, is_second and freezes)


def _two_stages(
    first: tuple[int, int],
    second: tuple[int, int],
    repeats: int,
    freezes: bool = True,
    **rest: object,
) -> Schedule:
    phase, passes = partial(_softgroup, first, second, freezes), (first[0] + second[0]) * repeats
    # The authors' rate of 0.004 is for four processes; the trainer scales it by their number.
    return Schedule(phase, 0.001, is_paper=True, batch_scenes=4, passes=passes, **rest)  # type: ignore[arg-type]


FROM_SCRATCH = Schedule(partial(_ours, 0.25), rate=0.01)
FINE_TUNING = Schedule(partial(_ours, 0), rate=0.01)
TEACHING = Schedule(
    partial(_ours, 0),
    rate=0.003,
    head_boost=20,
    warm_up_steps=20,
    pool=32,
    steps_a_scene=8,
    scans_share=0.4,
)

STPLS3D_WEIGHTS = (1, 1, 44, 21.9, 1.8, 25.1, 31.5, 21.8, 24, 54.4, 114.4, 81.2, 43.6, 9.7, 22.4)
SOFTGROUP_PAPER = {
    "scannet": _two_stages((0, 0), (128, 50), repeats=4, max_proposals=200),
    "s3dis": _two_stages((40, 0), (40, 0), repeats=5, max_proposals=200, max_points=1_000_000),
    "stpls3d": _two_stages(
        (20, 20),
        (108, 20),
        repeats=4,
        freezes=False,
        class_weights=STPLS3D_WEIGHTS,
        matches_loosely=True,
    ),
}
# The authors start ScanNet from the backbone of HAIS. Without it, one has to be trained first.
SCANNET_FROM_SCRATCH = _two_stages((128, 50), (128, 50), repeats=4, max_proposals=200)
DYCO3D_PAPER = Schedule(
    lambda done: Phase((1 - done) ** 0.9, done >= 0.2),
    0.01,
    max_proposals=70,
    is_paper=True,
    batch_scenes=9,
    steps=30_000,
)
