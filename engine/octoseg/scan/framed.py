"""A scan's unit and way up: finding, choosing and checking them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.frames.evidence import Evidence, doubt_of_latitudes
from octoseg.frames.frame import Finding, Frame, Units, check_up
from octoseg.frames.precision import rounding_step
from octoseg.scan.stored import (
    AXES,
    StoredScan,
)

ROOM_DETAIL = 0.02  # metres


@dataclass(frozen=True, eq=False)
class FramedScan(StoredScan):
    settled_frame: Frame | None = None  # overrides all else
    chosen_units: Units | None = None  # as given to `reframed`
    chosen_up: str | None = None

    @cached_property
    def frame(self) -> Frame:
        return (self.settled_frame or self._finding.frame).under(self.crs)

    @property
    def units(self) -> Units:
        return self.frame.units

    def subset(self, indices: NDArray[Any]) -> Self:
        """Some of the points, with all their fields. A mesh loses its faces."""
        return self.taken(indices).in_frame(self.frame)

    def in_frame(self, frame: Frame) -> Self:
        return replace(self, settled_frame=frame)

    def in_stored_frame(self, stored: Sequence[Any]) -> Self:
        """From `Frame.to_json`. What the file states is read from the file again."""
        frame = Frame.from_json(stored)
        is_the_files = frame.basis == "stated" and (self.crs or self.stated_units)
        return self if is_the_files and self.frame.basis == "stated" else self.in_frame(frame)

    def reframed(self, unit: str | None = None, up: str | None = None) -> Self:
        """The same scan, understood in this unit or with this way up."""
        if unit is None and up is None:
            return self
        if up is not None:
            check_up(up)
        units = Units.named(unit) if unit else self.chosen_units
        return replace(self, settled_frame=None, chosen_units=units, chosen_up=up or self.chosen_up)

    @property
    def frame_doubt(self) -> str:
        """Why the frame is unclear and which option settles it; empty if it is clear."""
        if self.frame.basis != "unclear":
            return doubt_of_latitudes(self.frame, self._file_sample) if self.settled_frame else ""
        return self._finding.doubt or "it was never confirmed; give --unit and --up"

    def require_clear_frame(self) -> None:
        """Raises `ScanError` where labels would rest on a guess at the unit or the way up."""
        if self.frame_doubt:
            self.require_precision(ROOM_DETAIL)  # stripes have no shape to go by
            raise ScanError(f"{self.name}: its frame is unclear: {self.frame_doubt}")

    def require_precision(self, detail: float) -> None:
        """Raises `ScanError` if rounding to float32 has wiped out detail of so many metres."""
        if self.rounding_step > 0.8 * detail:
            raise ScanError(
                f"{self.name}: has lost its precision: its world coordinates were stored as "
                f"32-bit floats, which rounds them to {self.rounding_step:.2g} m; export it again "
                "from the original as LAS, LAZ or 64-bit doubles, or shifted to a local origin"
            )

    @cached_property
    def rounding_step(self) -> float:
        """Metres between the stripes that float32 has left the points in, or 0."""
        first = self.taken(np.arange(min(self.count, 1))).fields
        is_float32 = all(first[axis].dtype.str[1:] == "f4" for axis in AXES)
        count = self.sampled_from or self.count
        return rounding_step(self._file_sample(1000), self.frame, count, is_float32)

    @cached_property
    def _finding(self) -> Finding:
        evidence = Evidence(
            units=self.stated_units,
            up=self.stated_up,
            crs=self.crs,
            noted=self.noted_frame,
            sample=self._file_sample,
            count=self.sampled_from or self.count,
        )
        return evidence.weigh(self.chosen_units, self.chosen_up)
