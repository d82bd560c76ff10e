"""Our own schedules. Each method has its paper's."""

from functools import partial

from octoseg.models.schedule import Phase, Schedule


def _phase(done: float, *, instance_head_from: float = 0) -> Phase:
    """A level rate, then a straight line down. At first the proposals would be only noise."""
    return Phase(
        rate_share=min((1 - done) / 0.7 + 0.01, 1), trains_instance_head=done >= instance_head_from
    )


FROM_SCRATCH = Schedule(phase=partial(_phase, instance_head_from=0.25), rate=0.01)
FINE_TUNING = Schedule(phase=_phase, rate=0.01)
TEACHING = Schedule(
    phase=_phase,
    rate=0.003,
    head_boost=20,
    warm_up_steps=20,
    pool=32,
    steps_a_scene=8,
    scans_share=0.4,
)
SPECIALIST = Schedule(
    phase=partial(_phase, instance_head_from=0.05),
    rate=0.006,
    head_boost=4,
    warm_up_steps=15,
    batch_share=0.22,
    max_proposals=60,
)
