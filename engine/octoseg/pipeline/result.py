"""What a run returns."""

from dataclasses import asdict, dataclass
from typing import Any

from octoseg.pipeline.settings import Settings
from octoseg.scan.labels import Labels


@dataclass(frozen=True, eq=False)
class Result(Labels):
    """Instance ids count from 1 by falling confidence."""

    model: str
    method: str
    device: str
    settings: Settings
    seconds: dict[str, float]  # by stage; 0 for one that the cache answered

    @property
    def hint(self) -> str | None:
        """What to try when nothing was found."""
        if self.instances:
            return None
        return (
            f"No instances found. Check that the {self.model} model suits this scan and that "
            "the scan is in metres with z up, or lower min_confidence."
        )

    def report(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        return {
            "points": len(self.instance),
            "model": self.model,
            "method": self.method,
            "device": self.device,
            "classes": list(self.classes),
            "settings": asdict(self.settings),
            "seconds": self.seconds,
            "instances": [
                {
                    "id": number,
                    "class": self.classes[semantic],
                    "confidence": confidence,
                    "points": points,
                }
                for number, semantic, confidence, points in self.instances
            ],
        }
