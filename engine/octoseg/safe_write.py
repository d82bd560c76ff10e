"""Writing a file so that it is either whole or as it was before."""

import filecmp
import os
import platform
import re
import secrets
import shutil
import stat
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from octoseg.errors import OctosegError, OverwriteError

# A temporary name tells which process on which machine is writing it.
TEMPORARY_NAME = re.compile(r"\.octoseg-(?P<host>[0-9a-f]{8})-(?P<process>\d{1,9})-[0-9a-f]+\.part")
ABANDONED_SECONDS = 3600  # without a write, on a machine whose processes we cannot see


@contextmanager
def replacing(
    path: Path, error_type: type[OctosegError] = OctosegError, overwrite: bool = True
) -> Iterator[BinaryIO]:
    """A temporary file that takes the place of `path` if the block ends without an error.

    Without `overwrite`, a file that is there must be the same as the new one.
    """
    target = path.resolve()  # write through a link, not over it
    temporary = _temporary_in(target.parent)
    try:
        stream = temporary.open("x+b")
        try:
            with stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if target.is_file():
                if not overwrite and not filecmp.cmp(target, temporary, shallow=False):
                    raise OverwriteError(path, "it is not what would be written")
                shutil.copymode(target, temporary)
            temporary.replace(target)
        except BaseException:
            with suppress(OSError):
                temporary.chmod(stat.S_IWRITE)  # Windows deletes no read-only file
            temporary.unlink(missing_ok=True)
            raise
    except OSError as error:
        raise error_type(cannot_be_written(path, error)) from error


def cannot_be_written(path: Path, error: OSError) -> str:
    message = f"{path}: cannot be written: {error.strerror or error}"
    if sys.platform == "win32" and isinstance(error, PermissionError):  # "Access is denied"
        return f"{message}; it may be open in another program, or read-only"
    return message


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OctosegError(f"{path}: cannot be made a folder: {error.strerror}") from error


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A temporary folder that becomes `path` if the block ends well. It replaces no file."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise OctosegError(f"{path}: already exists; choose a new or empty folder")
    with staging_folder(path.resolve().parent) as temporary:
        yield temporary
        if path.exists():
            path.rmdir()
        temporary.rename(path)


@contextmanager
def staging_folder(parent: Path) -> Iterator[Path]:
    """A temporary folder, whose files can take their places in `parent` by being renamed."""
    temporary = _temporary_in(parent)
    try:
        temporary.mkdir()
        yield temporary
    except OSError as error:
        raise OctosegError(cannot_be_written(parent, error)) from error
    finally:
        shutil.rmtree(temporary, ignore_errors=True)


def remove_leftovers(folder: Path) -> None:
    """The temporary files of runs that were killed. Those of a running one stay."""
    for leftover in folder.glob(".octoseg-*.part"):
        with suppress(OSError):  # another run may be clearing them too
            if _is_being_written(leftover):
                continue
            if leftover.is_dir():
                shutil.rmtree(leftover)
            else:
                leftover.unlink()


def _temporary_in(folder: Path) -> Path:
    return folder / f".octoseg-{_host()}-{os.getpid()}-{secrets.token_hex(4)}.part"


def _host() -> str:
    return f"{zlib.crc32(platform.node().encode()):08x}"


def _is_being_written(temporary: Path) -> bool:
    import psutil

    writer = TEMPORARY_NAME.fullmatch(temporary.name)
    if writer is None:
        return False
    if writer["host"] != _host():
        return time.time() - temporary.stat().st_mtime < ABANDONED_SECONDS
    try:
        return bool(psutil.Process(int(writer["process"])).status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False
