"""Temporary files that take the place of gigabytes of memory."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import BinaryIO

LASTING_FOLDER = Path("/var/tmp")  # on many systems /tmp is itself in memory


def has_room(size: int) -> bool:
    return 2 * size < shutil.disk_usage(_folder()).free


def temporary_file(size: int) -> BinaryIO:
    """Its space is taken at once, since a full disk would end a process that has it mapped."""
    file = tempfile.TemporaryFile(dir=_folder())  # noqa: SIM115
    file.truncate(size)
    if hasattr(os, "posix_fallocate"):
        os.posix_fallocate(file.fileno(), 0, size)
    return file


def _folder() -> Path:
    is_chosen = "TMPDIR" in os.environ or not os.access(LASTING_FOLDER, os.W_OK)
    return Path(tempfile.gettempdir()) if is_chosen else LASTING_FOLDER
