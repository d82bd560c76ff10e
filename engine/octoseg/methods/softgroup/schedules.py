"""The authors' schedules: first the backbone, then the refinement."""

import math
from functools import partial
from typing import Any, NamedTuple

from octoseg.models.schedule import Phase, Schedule

STPLS3D_WEIGHTS = (1, 1, 44, 21.9, 1.8, 25.1, 31.5, 21.8, 24, 54.4, 114.4, 81.2, 43.6, 9.7, 22.4)


class Epochs(NamedTuple):
    total: int
    level: int = 0  # before the rate falls along a half cosine


def _phase(done: float, *, backbone: Epochs, refinement: Epochs, freezes: bool) -> Phase:
    total = backbone.total + refinement.total
    epoch = min(int(done * total), total - 1)
    is_refining = epoch >= backbone.total
    stage = refinement if is_refining else backbone
    if is_refining:
        epoch -= backbone.total
    falling = max(epoch - stage.level, 0)
    share = (1 + math.cos(math.pi * falling / (stage.total - stage.level))) / 2 if falling else 1
    return Phase(share, trains_instance_head=is_refining, is_frozen=is_refining and freezes)


def _two_stages(
    *, backbone: Epochs, refinement: Epochs, passes_an_epoch: int, freezes: bool = True, **rest: Any
) -> Schedule:
    return Schedule(
        phase=partial(_phase, backbone=backbone, refinement=refinement, freezes=freezes),
        rate=0.001,  # the authors' 0.004 is for four processes; the trainer scales by their number
        has_direction_loss=False,
        is_paper=True,
        batch_scenes=4,
        passes=(backbone.total + refinement.total) * passes_an_epoch,
        scales_scenes=True,
        **rest,
    )


PAPER = {
    "scannet": _two_stages(
        backbone=Epochs(0), refinement=Epochs(128, level=50), passes_an_epoch=4, max_proposals=200
    ),
    "s3dis": _two_stages(
        backbone=Epochs(40),
        refinement=Epochs(40),
        passes_an_epoch=5,
        max_proposals=200,
        max_points=1_000_000,
    ),
    "stpls3d": _two_stages(
        backbone=Epochs(20, level=20),
        refinement=Epochs(108, level=20),
        passes_an_epoch=4,
        freezes=False,
        class_weights=STPLS3D_WEIGHTS,
        matches_loosely=True,
    ),
}
# The authors start ScanNet from the backbone of HAIS. Without it, one has to be trained first.
SCANNET_FROM_SCRATCH = _two_stages(
    backbone=Epochs(128, level=50),
    refinement=Epochs(128, level=50),
    passes_an_epoch=4,
    max_proposals=200,
)
