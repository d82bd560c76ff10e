import platform
import re
import statistics
import time
from pathlib import Path

import numpy as np
import torch

from octoseg import Scan


def timed(work, repeats=5, wait=lambda: None):
    """The median seconds after one warm-up, and the last output."""
    seconds = []
    for _ in range(repeats + 1):
        wait()
        start = time.perf_counter()
        output = work()
        wait()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:]), output


def once(work):
    start = time.perf_counter()
    output = work()
    return time.perf_counter() - start, output


def patiently(work):
    """The median of three after a warm-up; but a single run of what takes over a second."""
    seconds, output = once(work)
    return (seconds, output) if seconds > 1 else timed(work, 3)


def as_time(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.{int(seconds < 0.01)}f} ms"


def hardware():
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    kind = torch.backends.cpu.get_cpu_capability()
    return (
        f"{named[1] if named else platform.processor()}, {kind}, {torch.get_num_threads()} threads"
    )


def tiled(scan, copies):
    """Copies of a scan in a square, side by side."""
    columns = int(np.ceil(np.sqrt(copies)))
    step = np.ptp(scan.local_points, axis=0) * 1.02
    shifts = [step * (index % columns, index // columns, 0) for index in range(copies)]
    return Scan.of_points(
        np.vstack([scan.local_points + shift.astype(np.float32) for shift in shifts])
    )
