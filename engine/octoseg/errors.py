"""Errors whose message is written for the user."""

from pathlib import Path


class OctosegError(Exception):
    """Something the user can act on. The message is one line that names the cause."""


class ScanError(OctosegError):
    """A scan cannot be read or written."""


class NoOutlinesError(ScanError):
    """None of the user's outlines lies on the scan."""


class OverwriteError(ScanError):
    """An output would replace a file that may be somebody's work."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(
            f"{path}: was not replaced, because {reason}; choose another name, or add --overwrite"
        )


class ModelError(OctosegError):
    """A model cannot be found, read or trained."""


class AmbiguousModelError(ModelError):
    """A checkpoint could be one of several `variants`, and the user must say which."""

    def __init__(self, message: str, variants: tuple[str, ...]) -> None:
        super().__init__(message)
        self.variants = variants


class ProjectError(OctosegError):
    """A project cannot be opened or written, or an edit makes no sense."""


class ProjectOpenError(ProjectError):
    """Another window or program has the project open."""


class ScanMissingError(ProjectError):
    """A project's scan has moved or changed. The user may know where the right one is."""


class SchemaError(OctosegError):
    """A schema is faulty, or cannot express some labels."""


class SettingsError(OctosegError, ValueError):
    """A setting is unknown or out of range."""


class DeviceError(OctosegError):
    """The chosen device or back end cannot be used."""


class Cancelled(Exception):  # noqa: N818
    """Raised from a progress callback to stop the work that called it."""
