"""Settings for a process that runs one command and ends. A library must not make them."""

import atexit
import ctypes
import gc
import platform
import sys

# glibc's names for the parameters of `mallopt`.
M_TRIM_THRESHOLD = -1
M_MMAP_MAX = -4


def tune_process(command: str) -> None:
    # torch is half a million objects, which Python would go through many times while they are
    # imported, and again at the exit.
    gc.set_threshold(50_000)
    atexit.register(_skip_last_collection)
    sys.setswitchinterval(0.0002)  # or a thread of NumPy calls waits 5 ms after each
    if command == "segment":
        _reuse_freed_memory()


def _skip_last_collection() -> None:
    if "triton" not in sys.modules:  # which would print a list of its objects that are left
        gc.freeze()


def _reuse_freed_memory() -> None:
    """glibc gives each large array back at once, and the system then has to clear the next one."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_MAX, 0)
        libc.mallopt(M_TRIM_THRESHOLD, -1)
