"""What the launchers of all systems share."""

from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from octoseg.data import RESOURCES
from octoseg.errors import OctosegError

ICON = RESOURCES / "icon.svg"
ICON_SIDE = 256  # the most that Windows takes
SUMMARY = "Find the objects in a point cloud"
# Without -P, a Python file in the scan's folder could be imported in place of a library.
PYTHON_ARGUMENTS = ["-P", "-m", "octoseg_app"]
PROJECT_SUFFIX = ".octoseg"
# With their media types. Text files such as .csv are left to other programs.
SCAN_TYPES = {
    ".las": "application/vnd.las",
    ".laz": "application/vnd.laszip",
    ".e57": "model/e57",
    ".ply": "model/x-ply",
    ".pcd": "model/x-pcd",
    ".pts": "model/x-pts",
    ".ptx": "model/x-ptx",
    ".xyz": "model/x-xyz",
}


def save_icon(path: Path) -> None:
    """In the format that the suffix names."""
    path.parent.mkdir(parents=True, exist_ok=True)
    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(ICON_SIDE, ICON_SIDE))
    if not reader.read().save(str(path)):
        raise OctosegError(f"{path}: cannot be written")
