"""The note that Octoseg leaves in a file: its classes, its label fields and its frame."""

import json
from collections.abc import Collection, Mapping
from typing import Any

from octoseg.frames.frame import UPRIGHT_AXES, Units
from octoseg.labels.labels import Labels
from octoseg.scan.scan import Scan


def write_note(
    labels: Labels, scan: Scan | None = None, remarks: Mapping[str, Any] | None = None
) -> str:
    """One line of ASCII with no spaces. With `scan`, it also says what the coordinates mean."""
    note: dict[str, Any] = {"classes": labels.classes, "fields": list(labels.as_fields())}
    if scan is not None and scan.frame.basis != "unclear":
        note |= {"metres_per_unit": scan.units, "up": scan.frame.up, "crs": scan.crs}
    if remarks:
        note["remarks"] = remarks
    return json.dumps(note, separators=(",", ":")).replace(" ", "\\u0020")


def read_note(text: str | bytes, fields: Collection[str], prefix: str = "") -> dict[str, Any]:
    """The arguments of `Scan` that a note gives. A mangled note gives none."""
    try:
        note = json.loads(text)
        own_fields = tuple(prefix + name for name in note["fields"] if prefix + name in fields)
        known: dict[str, Any] = {
            "classes": tuple(map(str, note["classes"])),
            "own_fields": own_fields,
            "remarks": dict(note.get("remarks", {})),
        }
        if "metres_per_unit" in note:
            (horizontal, vertical), up = note["metres_per_unit"], note.get("up", "z")
            units = Units(horizontal and float(horizontal), float(vertical))
            if up not in UPRIGHT_AXES or not all(own is None or 0 < own < 1e6 for own in units):
                return {}
            known |= {"stated_units": units, "stated_up": up, "crs": note["crs"]}
    except (ValueError, KeyError, TypeError):
        return {}
    return known
