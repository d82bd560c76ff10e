"""Runs stages in order, timing them and reusing those whose settings have not changed."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from octoseg.progress import Progress, Tick
from octoseg.settings import Settings

T = TypeVar("T")
Cache = dict[str, tuple[Any, Any, float]]  # a stage's name to its last key, output and seconds

# In order, each with its rough share of a run, for the progress bar.
STAGES = {
    "frame": 0.04,
    "voxelize": 0.08,
    "backbone": 0.6,
    "select": 0.03,
    "group": 0.06,
    "refine": 0.14,
    "flatten": 0.03,
    "devoxelize": 0.02,
}


class Run:
    """One pass through the stages. A stage's key is its own settings and those of all before it."""

    def __init__(
        self, cache: Cache, settings: Settings, progress: Progress, wait: Callable[[], None]
    ) -> None:
        self.seconds: dict[str, float] = {}
        self._cache, self.settings, self._progress, self._wait = cache, settings, progress, wait
        self._key: tuple[Any, ...] = ()

    def stage(self, name: str, compute: Callable[[Tick], T], keep: bool = True) -> T:
        self._key += self.settings.of_stage(name)
        done_before = sum(STAGES[earlier] for earlier in self.seconds)
        self.seconds[name] = 0.0
        if name in self._cache and self._cache[name][0] == self._key:
            cached: T = self._cache[name][1]
            return cached
        self._cache.pop(name, None)  # free the old output before making the new one
        self._progress(name, done_before)
        start = time.perf_counter()
        output = compute(lambda done: self._progress(name, done_before + done * STAGES[name]))
        self._wait()  # for the device, so that the time goes to the right stage
        self.seconds[name] = time.perf_counter() - start
        self._cache[name] = (
            (self._key, output, self.seconds[name]) if keep else (None, None, self.seconds[name])
        )
        return output

    def keep_only(self, name: str, output: Any) -> None:
        """In place of a stage's output, the part of it that is still needed."""
        key, _, seconds = self._cache[name]
        self._cache[name] = key, output, seconds
