"""The note that Octoseg leaves in a file: its classes, its label fields and its frame."""

import json
from collections.abc import Collection, Mapping
from typing import Any

from octoseg.errors import ScanError
from octoseg.formats.field_remarks import NewNames, as_json, field_remarks
from octoseg.frames.evidence import NotedFrame
from octoseg.frames.frame import Frame
from octoseg.labels.labels import LABEL_FIELDS, Labels, kept_fields
from octoseg.scan.scan import Scan

FRAME_KEYS = ("metres_per_unit", "up", "basis")
# All that version 0.2.0, whose notes give no basis, could have guessed.
GUESSED_UNITS = ("m", "cm", "mm")
GUESSED_UPS = ("z", "y", "-y")


def write_note(
    labels: Labels,
    scan: Scan,
    remarks: Mapping[str, Any],
    *,
    names: NewNames | None = None,
    with_frame: bool = True,
) -> str:
    """`names` are those of the fields in the export, if more change than make way for ours."""
    note: dict[str, Any] = {"classes": labels.classes, "fields": list(labels.as_fields())}
    if with_frame and scan.frame.basis != "unclear":
        note |= dict(zip(FRAME_KEYS, scan.frame.to_json(), strict=True))
        note["crs"] = scan.crs
    if names is None:
        kept = kept_fields(scan, reserved=[*LABEL_FIELDS, "reviewed"])
        names = {old: [new] for old, new in kept.items()}
    remarks = {**remarks, **field_remarks(scan, names)}
    if remarks := {key: value for key, value in remarks.items() if value != {}}:
        note["remarks"] = remarks
    return as_json(note)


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
            known["noted_frame"] = _noted_frame(note)
    except (ValueError, KeyError, TypeError, ScanError):
        return {}
    return known


def _noted_frame(note: dict[str, Any]) -> NotedFrame:
    filled = {"up": "z", "basis": "stated"} | note
    frame = Frame.from_json([filled[key] for key in FRAME_KEYS])
    crs = str(note["crs"]) if note["crs"] else None
    if "basis" in note or crs:
        return NotedFrame(frame, crs)
    if frame.units.name in GUESSED_UNITS and frame.up in GUESSED_UPS:
        return NotedFrame(frame._replace(basis="assumed"), crs)
    return NotedFrame(frame._replace(basis="chosen"), crs)
