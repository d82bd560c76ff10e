"""The `octoseg` program: a command if one is named, otherwise the window."""

import sys
from pathlib import Path

from octoseg import cli


def main() -> None:
    arguments = sys.argv[1:]
    if arguments and not _is_scan(arguments[0]):
        cli.main(arguments)
        return
    if len(arguments) > 1:
        sys.exit("octoseg: the window opens one scan at a time; see octoseg --help")
    from octoseg_app.application import run_window

    sys.exit(run_window(Path(arguments[0]) if arguments else None))


def _is_scan(word: str) -> bool:
    """A mistyped command is not one, and gets the command line's advice."""
    if word in cli.COMMANDS or word.startswith("-"):
        return False
    return bool(Path(word).suffix) or Path(word).exists()
