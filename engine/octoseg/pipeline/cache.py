"""Runs stages in order, timing them and reusing those whose settings have not changed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch

from octoseg.models.outputs import HeadOutputs
from octoseg.ops.paging import release_pages
from octoseg.ops.stopwatch import Stopwatch
from octoseg.pipeline.elements import Elements
from octoseg.pipeline.rotations import ThinnedScan
from octoseg.progress import Progress, Tick
from octoseg.settings import Settings

# In order, each with its rough share of a run, for the progress bar.
STAGES = {
    "frame": 0.04,
    "voxelize": 0.08,
    "backbone": 0.6,
    "select": 0.03,
    "group": 0.06,
    "refine": 0.14,
    "flatten": 0.03,
    "consensus": 0.0,  # until `StageRunner.expect_runs`
    "devoxelize": 0.02,
}


class Entry(NamedTuple):
    key: tuple[Any, ...] | None  # None if the output was not kept
    output: Any
    stopwatch: Stopwatch


@dataclass
class StageCache:
    entries: dict[str, Entry] = field(default_factory=dict)  # each stage's last
    # This outlives its entry, since most proposals survive a change of the grouping.
    last_refined: tuple[Elements, HeadOutputs] | None = None
    # So do the runs on other rotations, each of which keeps its own stages.
    thinned: ThinnedScan | None = None
    of_rotation: dict[int, "StageCache"] = field(default_factory=dict)

    def copy(self) -> "StageCache":
        """It shares the outputs so far, and no later ones."""
        return StageCache(
            entries=dict(self.entries),
            thinned=self.thinned,
            of_rotation={index: cache.copy() for index, cache in self.of_rotation.items()},
        )

    def earlier_head_outputs(self, elements: Elements) -> HeadOutputs | None:
        last = self.last_refined
        return last[1] if last and last[0] is elements else None


class StageRunner:
    """One pass through the stages. A stage's key is its own settings and those of all before it."""

    def __init__(
        self, cache: StageCache, settings: Settings, progress: Progress, device: torch.device
    ) -> None:
        self.cache = cache
        self.settings = settings
        self._stopwatches: dict[str, Stopwatch | None] = {}  # None where the cache answered
        self._progress = progress
        self._device = device
        self._key: tuple[Any, ...] = ()
        self._shares = dict(STAGES)

    def __call__[T](self, name: str, compute: Callable[[Tick], T], keep: bool = True) -> T:
        entries = self.cache.entries
        self._key += self.settings.of_stage(name)
        done_before = sum(self._shares[earlier] for earlier in self._stopwatches)
        self._stopwatches[name] = None
        if name in entries and entries[name].key == self._key:
            return entries[name].output
        entries.pop(name, None)  # free the old output before making the new one
        self._progress(name, done_before)
        stopwatch = Stopwatch(self._device)
        share = self._shares[name]
        output = compute(lambda done: self._progress(name, done_before + done * share))
        release_pages()
        stopwatch.stop()
        self._stopwatches[name] = stopwatch
        entries[name] = (
            Entry(self._key, output, stopwatch) if keep else Entry(None, None, stopwatch)
        )
        return output

    @property
    def seconds(self) -> dict[str, float]:
        return {name: watch.seconds if watch else 0.0 for name, watch in self._stopwatches.items()}

    def expect_runs(self, count: int) -> None:
        """The consensus will repeat the stages still to come, so they count for less progress."""
        for name in STAGES.keys() - self._stopwatches.keys() - {"consensus"}:
            self._shares[name] = STAGES[name] / count
            self._shares["consensus"] += STAGES[name] - self._shares[name]

    def for_rotation(self, index: int, tick: Tick) -> "StageRunner":
        cache = self.cache.of_rotation.setdefault(index, StageCache())
        return StageRunner(cache, self.settings, lambda _, done: tick(done), device=self._device)

    def keep_only(self, name: str, output: Any) -> None:
        """In place of a stage's output, the part of it that is still needed."""
        self.cache.entries[name] = self.cache.entries[name]._replace(output=output)
