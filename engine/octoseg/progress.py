"""How long-running work reports where it is."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Takes a stage's name and the finished share of the whole job. May raise `Cancelled`."""

Tick = Callable[[float], None]
"""Takes the finished share of one stage. May raise `Cancelled`."""


def no_progress(stage: str, done: float) -> None:
    """A `Progress` for callers that do not watch."""


def no_tick(done: float) -> None:
    """A `Tick` for callers that do not watch."""


def part_of(tick: Tick, start: float, end: float) -> Tick:
    """The tick of a step that takes up `start` to `end` of the work that `tick` follows."""
    return lambda done: tick(start + (end - start) * done)
