"""The NEON build under qemu. It needs Debian's g++-aarch64-linux-gnu and qemu-user."""

import struct
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from octoseg.data import KERNEL_SOURCES


class EmulatedArm:
    """Stands in for the CPU extension."""

    LANES = 4

    def __init__(self, process):
        self._process = process

    def __getattr__(self, kernel):
        def run(threads, *values):
            self._process.stdin.write(b"".join([f"{kernel}\n".encode(), *map(_packed, values)]))
            self._process.stdin.flush()
            for array in (value for value in values if isinstance(value, np.ndarray)):
                answer = np.frombuffer(self._process.stdout.read(array.nbytes), array.dtype)
                array[...] = answer.reshape(array.shape)

        return run


def _packed(value):
    if isinstance(value, np.ndarray):
        return struct.pack("<q", value.nbytes) + value.tobytes()
    return struct.pack("<d" if isinstance(value, float) else "<q", value or 0)


@contextmanager
def emulated_arm(folder):
    program = folder / "kernels"
    source = Path(__file__).with_name("kernels_by_pipe.cpp")
    flags = ["-std=c++20", "-O3", "-ffp-contract=off", "-static", f"-I{KERNEL_SOURCES}"]
    subprocess.run(["aarch64-linux-gnu-g++", *flags, source, "-o", program], check=True)
    pipe = subprocess.PIPE
    with subprocess.Popen(["qemu-aarch64", program], stdin=pipe, stdout=pipe) as process:
        yield EmulatedArm(process)
