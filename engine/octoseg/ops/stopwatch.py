"""Timing work on a device without waiting for it."""

import time

import torch


class Stopwatch:
    """It runs from when it is made."""

    def __init__(self, device: torch.device) -> None:
        self._device = device
        self._start = self._now()
        self._end = self._start

    def stop(self) -> None:
        self._end = self._now()

    @property
    def seconds(self) -> float:
        """This does wait, unless the device has got that far."""
        if isinstance(self._start, float) or isinstance(self._end, float):
            return self._end - self._start  # type: ignore[operator]
        if not self._end.query():
            self._end.synchronize()
        return self._start.elapsed_time(self._end) / 1000

    def _now(self) -> "float | torch.cuda.Event":
        if self._device.type != "cuda":
            return time.perf_counter()
        event = torch.cuda.Event(enable_timing=True)
        event.record()  # on the current device, which is the one that runs are placed on
        return event
