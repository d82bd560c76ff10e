"""Compiles `csrc/kernels.cu` for the card at hand, and launches its kernels on torch's stream."""

import hashlib
import os
import struct
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from octoseg.data import KERNEL_SOURCES
from octoseg.errors import DeviceError, OctosegError
from octoseg.safe_write import replacing

BLOCK_THREADS = 128
WORDS = 12


def compile_kernels(architecture: str) -> bytes:
    """The cubin for an architecture such as "sm_90". Needs no GPU and no toolkit."""
    try:
        from cuda.core import Program, ProgramOptions
    except ImportError as error:
        extra = "cu12" if str(torch.version.cuda).startswith("12.") else "cuda"
        raise DeviceError(
            f'CUDA kernels need cuda-core and NVRTC: pip install ".[{extra}]" ({error})'
        ) from error
    # No fused multiply-add: distances must round as they do on the CPU.
    options = ProgramOptions(
        name="kernels.cu",
        arch=architecture,
        std="c++17",
        fma=False,
        include_path=str(KERNEL_SOURCES),
    )
    try:
        program = Program(
            (KERNEL_SOURCES / "kernels.cu").read_text(encoding="utf-8"), "c++", options
        )
        return bytes(program.compile("cubin").code)
    except Exception as error:  # cuda-core's own error types are private
        raise DeviceError(
            f"NVRTC cannot compile for {architecture}: {' '.join(str(error).split())}"
        ) from error


def cached_kernels(architecture: str) -> bytes:
    sources = b"".join(path.read_bytes() for path in sorted(KERNEL_SOURCES.glob("*.[hc]*")))
    digest = hashlib.sha256(sources + str(torch.version.cuda).encode()).hexdigest()[:16]
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "octoseg"
    path = folder / f"kernels-{digest}-{architecture}.cubin"
    if path.is_file():
        return path.read_bytes()
    cubin = compile_kernels(architecture)
    with suppress(OSError, OctosegError):  # a read-only home only costs the compile next time
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(path) as stream:
            stream.write(cubin)
    return cubin


def as_words(arguments: Sequence[Tensor | int | float | None]) -> list[int]:
    """The words that `kernels.cu` reads: addresses, whole numbers and the bits of doubles."""
    words = []
    for argument in arguments:
        if isinstance(argument, Tensor):
            assert argument.is_contiguous()
            words.append(argument.data_ptr())
        elif isinstance(argument, float):
            words.append(struct.unpack("q", struct.pack("d", argument))[0])
        else:
            words.append(argument or 0)
    return words + [0] * (WORDS - len(words))


def launch(kernel: str, count: int, arguments: Sequence[Tensor | int | float | None]) -> None:
    """cuda-core raises if the driver refuses a launch; a fault in one shows at the next wait."""
    from cuda import core

    devices = {argument.device for argument in arguments if isinstance(argument, Tensor)}
    assert len(devices) == 1, f"{kernel} got tensors on {devices}"
    device = devices.pop()
    with torch.cuda.device(device):
        core.Device(device.index).set_current()  # a new thread has no context yet
        stream = core.Stream.from_handle(torch.cuda.current_stream().cuda_stream)
        config = core.LaunchConfig(grid=-(-count // BLOCK_THREADS), block=BLOCK_THREADS)
        core.launch(stream, config, _kernel(device.index, kernel), count, *as_words(arguments))


@cache
def _kernel(device_index: int, name: str) -> Any:
    return _module(device_index).get_kernel(f"octoseg_{name}")


@cache
def _module(device_index: int) -> Any:
    major, minor = torch.cuda.get_device_capability(device_index)
    cubin = cached_kernels(f"sm_{major}{minor}")
    from cuda.core import ObjectCode

    return ObjectCode.from_cubin(cubin)
