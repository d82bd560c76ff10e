"""What a run returns."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.pipeline.settings import Settings
from octoseg.scan.labels import Labels


class ClassScaling(NamedTuple):
    """How one class was grouped."""

    semantic: int  # into `Result.classes`
    voxels: int  # that voted
    level: int
    is_capped: bool  # by the size of its objects
    cells: int  # after scaling
    radius: float  # metres


class Insight(NamedTuple):
    voxel_of_point: NDArray[np.int32]
    offsets: NDArray[np.float32]  # (voxels, 3) metres to the vote; 0 in classes that do not vote
    class_scores: NDArray[np.float32]  # (voxels,): the probability of the likeliest class


@dataclass(frozen=True, eq=False)
class Result(Labels):
    """Instance ids count from 1 by falling confidence."""

    model: str
    method: str
    device: str
    settings: Settings
    seconds: dict[str, float]  # by stage; 0 for one that the cache answered
    scaling: tuple[ClassScaling, ...]

    @property
    def hint(self) -> str | None:
        """What to try when nothing was found."""
        if self.instances:
            return None
        return (
            f"No instances found. Check that the {self.model} model suits this scan and that "
            "the scan is in metres with z up, or lower min_confidence."
        )

    def report(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        return {
            "points": len(self.instance),
            "model": self.model,
            "method": self.method,
            "device": self.device,
            "classes": list(self.classes),
            "settings": asdict(self.settings),
            "seconds": self.seconds,
            "instances": [
                {
                    "id": number,
                    "class": self.classes[semantic],
                    "confidence": confidence,
                    "points": points,
                }
                for number, semantic, confidence, points in self.instances
            ],
        }
