"""A log file for each start of the window, and the part of it that is safe to pass on."""

import faulthandler
import logging
import os
import re
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

from octoseg_app.storage.folders import user_folder

KEPT_FILES = 10
PRIVATE = "  > "  # begins each line of a message, which may name files, classes or places
# What Octoseg and `faulthandler` write that holds nothing of the user's.
PUBLIC_LINE = re.compile(
    r"\d\d:\d\d:\d\d [A-Z]+ [\w.]+|  Raised \w+|(Current t|T)hread 0x[0-9a-f]+"
    r"|(Fatal Python error|Windows fatal exception): [\w -]+"
)
FRAME_LINE = re.compile(r'  File "(?:.*[/\\])?([^/\\]+)", (line \d+ in \S+)')


class LogFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        lines = [f"{self.formatTime(record, '%H:%M:%S')} {record.levelname} {record.name}"]
        lines += _private(record.getMessage())
        error = record.exc_info[1] if record.exc_info else None
        causes: list[BaseException] = []
        while error is not None and error not in causes:
            causes.append(error)
            error = error.__cause__ or error.__context__
        for cause in causes:
            lines += [f"  Raised {type(cause).__name__}", *_private(str(cause))]
            lines += [
                f'  File "{frame.filename}", line {frame.lineno} in {frame.name}'
                for frame in reversed(traceback.extract_tb(cause.__traceback__))
            ]
        return "\n".join(lines)


def log_folder() -> Path:
    return user_folder("logs")


def start_logging() -> None:
    """Warnings, uncaught errors and crashes. A folder that cannot be written stops nothing."""
    root = logging.getLogger()
    if sys.stderr:  # a launcher on Windows gives none
        console = logging.StreamHandler()
        console.setLevel(logging.WARNING)
        root.addHandler(console)
    logging.getLogger("octoseg_app").setLevel(logging.INFO)
    logging.captureWarnings(True)
    sys.excepthook = _log_uncaught
    threading.excepthook = lambda failure: _log_uncaught(*failure[:3])
    with suppress(OSError):
        log_folder().mkdir(parents=True, exist_ok=True)
        path = log_folder() / f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{os.getpid()}.log"
        file = logging.FileHandler(path, encoding="utf-8", errors="backslashreplace")
        file.setFormatter(LogFormatter())
        root.addHandler(file)
        faulthandler.enable(file.stream or sys.stderr)
        for old in log_files()[:-KEPT_FILES]:
            old.unlink()


def log_files() -> list[Path]:
    """The oldest first."""
    return sorted(log_folder().glob("*.log"))


def public_lines(path: Path) -> list[str]:
    """Where in the code each problem arose, without any message or folder."""
    lines = []
    for line in path.read_text(encoding="utf-8", errors="replace").splitlines():
        if frame := FRAME_LINE.fullmatch(line):
            lines.append(f"    {frame[1]}, {frame[2]}")
        elif public := PUBLIC_LINE.match(line):
            lines.append(public[0])
    return lines


def _private(message: str) -> list[str]:
    return [PRIVATE + line for line in message.splitlines()]


def _log_uncaught(*exc_info: Any) -> None:
    logging.getLogger("octoseg_app.uncaught").error("Uncaught error", exc_info=exc_info)
