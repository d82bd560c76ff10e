"""The `octoseg` program: a command if one is named, otherwise the window."""

import io
import sys
from pathlib import Path


def main() -> None:
    arguments = sys.argv[1:]
    if arguments and not _is_scan(arguments[0]):
        from octoseg import cli
        from octoseg_app.desktop.command import launcher

        # On Windows, a pipe or a file has the local code page, which cannot spell every name.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        cli.app.command()(launcher)
        cli.main()
        return
    if not all(map(_is_scan, arguments)):
        sys.exit("octoseg: the window takes only scans or a project; see octoseg --help")
    try:
        from octoseg_app.application import run_window
    except ImportError as error:
        sys.exit(
            f"octoseg: the window needs a library that is missing ({error}). "
            "On Debian and Ubuntu: apt install libgl1 libegl1 libglib2.0-0 libxkbcommon-x11-0"
        )
    sys.exit(run_window(list(map(Path, arguments))))


def _is_scan(word: str) -> bool:
    """A mistyped command is not one, and gets the command line's advice."""
    if word.startswith("-"):
        return False
    if Path(word).suffix:
        return True
    from octoseg.cli import COMMANDS

    return word not in (*COMMANDS, "launcher") and Path(word).exists()
