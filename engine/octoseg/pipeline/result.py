"""What a run returns."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.labels.labels import Labels
from octoseg.settings import Settings


class ClassScaling(NamedTuple):
    """How one class was grouped."""

    semantic: int  # into `Result.classes`
    voxels: int  # that voted
    level: int
    is_capped: bool  # by the size of its objects
    cells: int  # after scaling
    radius: float  # metres


class BackboneOutputs(NamedTuple):
    """The backbone's own view of the points. Its tables have a row a voxel."""

    voxel_of_point: NDArray[np.int32]
    offsets: NDArray[np.float32]  # metres to the vote, in the model's axes
    semantic: NDArray[np.integer[Any]]  # the likeliest class
    class_scores: NDArray[np.floating[Any]]  # its probability
    is_voter: NDArray[np.bool_]  # by class
    to_scan: NDArray[np.float32]  # turns the model's axes into the scan's

    def offsets_of(self, points: NDArray[np.integer[Any]]) -> NDArray[np.float32]:
        """0 in classes that do not vote."""
        votes = self.is_voter[self._rows(self.semantic, points)]
        return self._rows(self.offsets, points) * votes[:, None] @ self.to_scan

    def scores_of(self, points: NDArray[np.integer[Any]]) -> NDArray[np.floating[Any]]:
        return self._rows(self.class_scores, points)

    def _rows(self, table: NDArray[Any], points: NDArray[np.integer[Any]]) -> NDArray[Any]:
        """0 for the points that take no part."""
        voxels = self.voxel_of_point[points]
        rows = np.zeros((len(points), *table.shape[1:]), table.dtype)
        is_used = voxels < len(table)
        rows[is_used] = table.take(voxels[is_used], axis=0)
        return rows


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
            "its unit and up axis are right, or lower min_confidence."
        )

    def report(self) -> dict[str, Any]:
        made_by = {"model": self.model, "method": self.method, "device": self.device}
        return (
            made_by
            | {"settings": asdict(self.settings), "seconds": self.seconds}
            | super().report()
        )
