"""Which frame a scan is in. In order: the user's choice, the file, our note in it, the points."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from octoseg.frames import earth
from octoseg.frames.frame import GEOCENTRIC, Finding, Frame, Units
from octoseg.frames.inference import Sampler, infer_frame, looks_like_degrees
from octoseg.frames.sampling import PROBES
from octoseg.frames.weighing import INFERRED_UNITS

SWAPPED = (
    "x and y look like latitude and longitude, in that order, but x must be the longitude; "
    "swap the two, or in a text file add a first line that names the columns, such as "
    "lat,lon,height (if they are lengths, give --unit m)"
)
NO_LATITUDE = "it is taken as degrees, but y is no latitude; give its true unit, such as --unit m"


class NotedFrame(NamedTuple):
    """What Octoseg noted in a file that it wrote."""

    frame: Frame
    crs: str | None

    @property
    def is_guess(self) -> bool:
        """Then it is weighed again, as another program may have turned or scaled the points."""
        return self.frame.basis not in ("stated", "chosen")


@dataclass(frozen=True, kw_only=True)
class Evidence:
    units: Units | None  # as the file states them
    up: str | None
    crs: str | None
    noted: NotedFrame | None
    sample: Sampler
    count: int

    def weigh(self, chosen_units: Units | None, chosen_up: str | None) -> Finding:
        known = self._known()
        units = chosen_units or (known.units if known else self.units)
        up = chosen_up or (known.up if known else self.up)
        if units and up:
            frame = Frame(units, up, known.basis if known else "stated")
            is_the_files = frame.basis == "stated" and not chosen_units
            found = self._checked(frame) if is_the_files else Finding(frame)
        else:
            hint = self.noted.frame if self.noted and not (self.units or self.up) else None
            if hint and hint.units.name not in INFERRED_UNITS:
                units = units or hint.units  # no shape gave these
            found = infer_frame(self.sample, self.count, units, up, hint=hint)
        if doubt := doubt_of_latitudes(found.frame.under(self.crs), self.sample):
            return Finding.unclear(found.frame, doubt)
        if (chosen_units or chosen_up) and not found.doubt:
            return Finding(found.frame._replace(basis="chosen"))
        return found

    def _known(self) -> Frame | None:
        """The whole frame, where it takes no look at the points."""
        noted = self.noted
        is_file_silent = self.units is None and self.up is None
        # A choice that was made against this very CRS still corrects it.
        is_choice = noted is not None and noted.frame.basis == "chosen"
        if noted and is_choice and (is_file_silent or earth.is_same_crs(noted.crs, self.crs)):
            return noted.frame
        if earth.is_geocentric(self.crs):
            return Frame(self.units or Units(), GEOCENTRIC)
        return noted.frame if noted and is_file_silent and not noted.is_guess else None

    def _checked(self, frame: Frame) -> Finding:
        """Points are often reprojected while the header stays as it was."""
        if frame.units.horizontal and self.crs and looks_like_degrees(self.sample(PROBES)):
            doubt = "x and y look like degrees, against its CRS; give --unit deg, or the true unit"
            return Finding.unclear(frame, doubt)
        return Finding(frame)


def doubt_of_latitudes(frame: Frame, sample: Sampler) -> str:
    """Why the points cannot be in degrees, if the frame says so. No choice overrules this."""
    if frame.units.horizontal:
        return ""
    places = sample(PROBES) @ frame.rotation_at(np.zeros(3)).T
    x, y = np.median(np.abs(places[:, :2]), axis=0) * frame.angle
    if y <= 90:
        return ""
    return SWAPPED if x <= 90 and y <= 360 else NO_LATITUDE
