"""Where the window keeps what is the user's."""

from pathlib import Path

from platformdirs import user_data_path


def user_folder(name: str) -> Path:
    return user_data_path("octoseg", appauthor=False) / name
