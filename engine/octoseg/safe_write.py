"""Writing a file so that it is either whole or as it was before."""

import os
import secrets
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from octoseg.errors import OctosegError


@contextmanager
def replacing(path: Path, error_type: type[OctosegError] = OctosegError) -> Iterator[BinaryIO]:
    """A temporary file that takes the place of `path` if the block ends without an error."""
    target = path.resolve()  # write through a link, not over it
    temporary = target.with_name(f"{_prefix(target)}{secrets.token_hex(6)}.part")
    try:
        stream = temporary.open("x+b")
        try:
            with stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if target.is_file():
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise error_type(f"{path}: cannot be written: {error.strerror or error}") from error


def remove_leftovers(path: Path) -> None:
    """The temporary files of earlier attempts at `path`, whose process was killed."""
    target = path.resolve()
    for leftover in target.parent.glob(f"{_prefix(target)}*.part"):
        leftover.unlink(missing_ok=True)


def _prefix(target: Path) -> str:
    return f".octoseg-{zlib.crc32(os.fsencode(target.name)):08x}-"


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OctosegError(f"{path}: cannot be made a folder: {error.strerror}") from error


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A temporary folder that becomes `path` if the block ends well. It replaces no file."""
    temporary = path.resolve().with_name(f".octoseg-{secrets.token_hex(6)}.part")
    try:
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise OctosegError(f"{path}: already exists; choose a new or empty folder")
        temporary.mkdir()
        yield temporary
        if path.exists():
            path.rmdir()
        temporary.rename(path)
    except OSError as error:
        raise OctosegError(f"{path}: cannot be written: {error.strerror or error}") from error
    finally:
        shutil.rmtree(temporary, ignore_errors=True)
