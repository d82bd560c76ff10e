"""Where DyCo3D's paper differs from SoftGroup's."""

from typing import Any

from octoseg.models.schedule import Phase, Schedule

SPEC_CHANGES: dict[str, dict[str, Any]] = {
    "scannet": {
        "channels": 16,
        "settings": {"radius": 0.03, "min_size": 50, "min_share": 0, "scaling": "none"},
    },
    "s3dis": {
        "channels": 16,
        "voxel_size": 0.05,
        "settings": {
            "radius": 0.075,
            "base_size": 0.05,
            "min_size": 50,
            "min_share": 0,
            "scaling": "none",
        },
    },
}


def _phase(done: float) -> Phase:
    return Phase(rate_share=(1 - done) ** 0.9, trains_instance_head=done >= 0.2)


SCHEDULE = Schedule(
    phase=_phase, rate=0.01, max_proposals=70, is_paper=True, batch_scenes=9, steps=30_000
)
