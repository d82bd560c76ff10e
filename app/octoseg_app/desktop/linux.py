"""A desktop entry and media types, as freedesktop.org specifies them."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from platformdirs import user_data_path

from octoseg_app.desktop.common import ICON, PROJECT_SUFFIX, PYTHON_ARGUMENTS, SCAN_TYPES, SUMMARY

ENTRY_FILE = "applications/octoseg.desktop"
ICON_FILE = "icons/hicolor/scalable/apps/octoseg.svg"
TYPES_FILE = "mime/packages/octoseg.xml"
PROJECT_TYPE = "application/x-octoseg"


def add() -> Path:
    contents = {
        ENTRY_FILE: _entry(),
        ICON_FILE: ICON.read_text(encoding="utf-8"),
        TYPES_FILE: _media_types(),
    }
    for name, text in contents.items():
        path = user_data_path() / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    _update_databases()
    return user_data_path() / ENTRY_FILE


def remove() -> None:
    for name in (ENTRY_FILE, ICON_FILE, TYPES_FILE):
        (user_data_path() / name).unlink(missing_ok=True)
    _update_databases()


def _entry() -> str:
    keys = {
        "Type": "Application",
        "Name": "Octoseg",
        "Comment": SUMMARY,
        "Exec": " ".join([_quoted(sys.executable), *PYTHON_ARGUMENTS, "%F"]),
        "Icon": "octoseg",
        "Categories": "Graphics;3DGraphics;",
        "MimeType": ";".join([PROJECT_TYPE, *SCAN_TYPES.values(), ""]),
        "StartupWMClass": "Octoseg",
    }
    return "[Desktop Entry]\n" + "".join(f"{key}={value}\n" for key, value in keys.items())


def _quoted(argument: str) -> str:
    """Escaped once as an argument, and again as a value."""
    escaped = re.sub(r'(["`$\\])', r"\\\1", argument)
    return '"' + escaped.replace("\\", "\\\\").replace("%", "%%") + '"'


def _media_types() -> str:
    project = (
        f'<mime-type type="{PROJECT_TYPE}"><comment>Octoseg project</comment>'
        f'<icon name="octoseg"/><glob pattern="*{PROJECT_SUFFIX}"/></mime-type>\n'
    )
    scans = "".join(
        f'<mime-type type="{media_type}"><comment>Point cloud</comment>'
        f'<glob pattern="*{suffix}"/></mime-type>\n'
        for suffix, media_type in SCAN_TYPES.items()
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">\n'
        f"{project}{scans}</mime-info>\n"
    )


def _update_databases() -> None:
    databases = {"update-mime-database": TYPES_FILE, "update-desktop-database": ENTRY_FILE}
    for program, name in databases.items():
        path = user_data_path() / name
        if shutil.which(program) and path.parent.is_dir():
            folder = user_data_path() / Path(name).parts[0]
            subprocess.run([program, folder], capture_output=True, check=True)
