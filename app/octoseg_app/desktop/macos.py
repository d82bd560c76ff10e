"""An application bundle in the user's own Applications folder."""

import plistlib
import shlex
import shutil
import sys
from pathlib import Path

from octoseg_app.desktop.common import PROJECT_SUFFIX, PYTHON_ARGUMENTS, SCAN_TYPES, save_icon

BUNDLE = "Applications/Octoseg.app"


def add() -> Path:
    contents = Path.home() / BUNDLE / "Contents"
    save_icon(contents / "Resources" / "octoseg.icns")
    program = contents / "MacOS" / "octoseg"
    program.parent.mkdir(exist_ok=True)
    command = shlex.join([sys.executable, *PYTHON_ARGUMENTS])
    program.write_text(f'#!/bin/sh\nexec {command} "$@"\n', encoding="utf-8")
    program.chmod(0o755)
    properties = {
        "CFBundleName": "Octoseg",
        "CFBundleIdentifier": "org.octoseg.Octoseg",
        "CFBundlePackageType": "APPL",
        "CFBundleExecutable": program.name,
        "CFBundleIconFile": "octoseg.icns",
        "LSArchitecturePriority": ["arm64"],  # or a script is started under Rosetta
        "NSHighResolutionCapable": True,
        "CFBundleDocumentTypes": [
            _document_type("Octoseg project", suffixes=[PROJECT_SUFFIX], rank="Owner"),
            _document_type("Point cloud", suffixes=list(SCAN_TYPES), rank="Alternate"),
        ],
    }
    (contents / "Info.plist").write_bytes(plistlib.dumps(properties))
    return contents.parent


def remove() -> None:
    if (bundle := Path.home() / BUNDLE).exists():
        shutil.rmtree(bundle)


def _document_type(name: str, suffixes: list[str], rank: str) -> dict[str, object]:
    return {
        "CFBundleTypeName": name,
        "CFBundleTypeExtensions": [suffix.removeprefix(".") for suffix in suffixes],
        "CFBundleTypeRole": "Editor",
        "LSHandlerRank": rank,
    }
