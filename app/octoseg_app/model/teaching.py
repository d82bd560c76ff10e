"""What the user has set up for teaching, and how far it has come."""

from dataclasses import dataclass, field
from pathlib import Path

LEAST_SMOOTHING = 0.05  # the newest loss's share in the curve


@dataclass
class Curve:
    """Pairs of the finished share and a value."""

    loss: list[tuple[float, float]] = field(default_factory=list)
    score: list[tuple[float, float]] = field(default_factory=list)  # IoU on the held-back labels

    def extend(self, done: float, loss: float, score: float | None) -> None:
        smoothing = max(1 / (len(self.loss) + 1), LEAST_SMOOTHING)
        last = self.loss[-1][1] if self.loss else loss
        self.loss.append((done, last + (loss - last) * smoothing))
        if score is not None:
            self.score.append((done, score))


@dataclass(frozen=True, kw_only=True)
class TaughtModel:
    path: Path
    base: str  # the model that it started from
    method: str | None
    verdict: list[str]  # sentences
    changes: list[str]  # likewise
    scores: dict[str, tuple[float, float]]  # the base's, and its own


@dataclass(kw_only=True)
class Teaching:
    minutes: float
    name: str = ""
    others: list[Path] = field(default_factory=list)  # projects and labelled scans to learn from
    curve: Curve = field(default_factory=Curve)
    taught: TaughtModel | None = None
