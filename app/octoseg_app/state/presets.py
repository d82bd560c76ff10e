"""Named settings, kept as the TOML files that `--settings` reads, and the command for a run."""

import shlex
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from octoseg.formats.folders import SUFFIXES
from octoseg.frames.frame import UNIT_LENGTHS
from octoseg.pipeline.settings import as_text, as_toml
from octoseg.safe_write import make_folder, replacing
from octoseg_app.state.folders import user_folder
from octoseg_app.state.pane import Pane


def folder() -> Path:
    return user_folder("presets")


def saved_presets() -> dict[str, Path]:
    return {unquote(path.stem): path for path in sorted(folder().glob("*.toml"))}


def save_preset(name: str, changes: Mapping[str, Any]) -> Path:
    make_folder(folder())
    path = folder() / f"{quote(name, safe=' ')}.toml"
    with replacing(path) as stream:
        stream.write(as_toml(changes).encode())
    return path


def as_command(pane: Pane, demo: str | None) -> str:
    """What to type for the labels that this pane shows."""
    assert pane.cloud is not None
    scan, (model, method, device, box) = pane.cloud.scan, pane.choice
    source = scan.path or Path("demo.ply")
    suffix = "" if scan.tiles else source.suffix if source.suffix.lower() in SUFFIXES else ".ply"
    output = source.with_name(f"{source.stem}_labelled{suffix}")
    words = ["octoseg", "segment", *map(str, scan.paths or [source]), "-o", str(output)]
    words += ["--join"] * bool(scan.tiles) + ["--model", model]
    if scan.frame.basis == "chosen":
        words += ["--unit", str(scan.units)] if str(scan.units) in UNIT_LENGTHS else []
        words += [f"--up={scan.frame.up}"]
    words += ["--method", method] if method else []
    words += ["--device", device] if device != "auto" else []
    words += ["--box", *map(str, box)] if box else []
    for name, value in pane.request.changes.items():
        words += ["--set", f"{name}={as_text(value)}"]
    command = subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
    return f"octoseg generate {demo} -o {source} && {command}" if demo else command
