"""How a training run proceeds. A method supplies its paper's; ours are in `training.schedules`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


class Phase(NamedTuple):
    rate_share: float  # of the peak learning rate
    trains_instance_head: bool
    is_frozen: bool = False  # whether the backbone stands still


@dataclass(frozen=True, kw_only=True)
class Schedule:
    phase: Callable[[float], Phase]  # from the finished share of the run
    rate: float
    max_proposals: int = 300
    warm_up_steps: int = 100
    head_boost: float = 1  # of the rate of the layers that name classes
    pool: int = 96  # generated scenes in use at a time
    steps_a_scene: float = 3  # between new scenes: generating one costs about half a step
    scans_share: float = 0.15  # of the examples, where there are generators too
    batch_share: float = 1  # of the usual number of voxels in a batch
    thinning_chance: float = 0.45  # that a scene loses many of its points
    thickening_chance: float = 0  # or else, that it gains many
    loss_weights: Mapping[str, float] = field(default_factory=dict)  # by name; 1 for the others
    balances_instances: bool = False  # the votes of a shed then count nearly as much as a hall's
    has_direction_loss: bool = True  # it parts the votes of neighbours
    has_cluster_loss: bool = False  # an instance's votes must agree, and its neighbours' stay away

    # A paper's schedule sets these. It then trains with Adam, the paper's augmentation and loss.
    is_paper: bool = False
    batch_scenes: int = 0  # for each process
    passes: int = 0  # over the data; or else:
    steps: int = 0
    max_points: int = 250_000  # a scene's, by cropping
    scales_scenes: bool = False  # by up to 5%, at random
    class_weights: tuple[float, ...] = ()
    matches_loosely: bool = False  # every true instance claims its best proposal
