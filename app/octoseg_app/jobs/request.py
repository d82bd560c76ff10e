"""What every request to the worker has."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import Enum, auto
from typing import ClassVar

from octoseg.progress import Progress
from octoseg_app.model.activity import Activity
from octoseg_app.model.pane import Side


class Cancellation(Enum):
    """When a request stops before its end."""

    WHEN_REPLACED = auto()  # by a newer one of its activity and side, or by any cancelling
    AFTER_GRACE = auto()  # likewise, but may finish if quick, or a moving slider would show nothing
    BY_USER = auto()  # only by the Cancel button: not by a newer one, by opening or by closing
    NEVER = auto()


@dataclass(frozen=True, eq=False, kw_only=True)
class Request[Value](ABC):
    """A snapshot of all that a piece of work needs. It reads and changes no document."""

    activity: ClassVar[Activity]
    side: Side | None = None  # of the pane that it is for

    @property
    def cancellation(self) -> Cancellation:
        return Cancellation.WHEN_REPLACED

    @property
    def is_quiet(self) -> bool:
        """Shows no progress, and is passed over by the Cancel button."""
        return False

    @abstractmethod
    def run(self, progress: Progress) -> Value:
        """On the worker thread. `progress` raises `Cancelled` when it is time to stop."""
