"""The collection that the window works through, and what is known of its scans."""

from dataclasses import dataclass, field

from octoseg.collection.collection import Collection, Member
from octoseg.labels.checks import Suspect
from octoseg.project.summary import Summary


@dataclass(eq=False, kw_only=True)
class OpenCollection:
    collection: Collection
    current: int | None = None  # the member on show
    wanted: int | None = None  # the one on its way
    # By member. One that is missing has not been looked at yet; None has no project.
    summaries: dict[int, Summary | None] = field(default_factory=dict)
    findings: list[Suspect] | None = None  # in the scan on show, once it has been checked

    @property
    def members(self) -> list[Member]:
        return self.collection.members

    def neighbour(self, step: int) -> int | None:
        """Of the member on its way, so that a held key runs on, and a faulty scan is no trap."""
        start = self.current if self.wanted is None else self.wanted
        index = 0 if start is None else start + step
        return index if 0 <= index < len(self.members) else None
