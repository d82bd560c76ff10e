"""Runs a kernel of `csrc/` on the device that holds its tensors."""

from importlib import import_module
from types import ModuleType

import torch
from torch import Tensor

from octoseg.ops import nvrtc

Argument = Tensor | int | float | None


def load_cpu_kernels(capability: str) -> ModuleType:
    build = {"AVX512": "avx512", "AVX2": "avx2"}.get(capability, "portable")
    return import_module(f"octoseg.ops._kernels_{build}")


cpu_kernels = load_cpu_kernels(torch.backends.cpu.get_cpu_capability())


def launch(kernel: str, count: int, *arguments: Argument) -> None:
    """Run `kernel` for items 0 to `count`. The first argument is a tensor; all are contiguous."""
    if count == 0:
        return
    first = arguments[0]
    if isinstance(first, Tensor) and first.is_cuda:
        nvrtc.launch(kernel, count, arguments)
        return
    values = [a.detach().numpy() if isinstance(a, Tensor) else a for a in arguments]
    getattr(cpu_kernels, kernel)(torch.get_num_threads(), count, *values)


def lanes(device: torch.device) -> int:
    """How many queries make one item of the search kernel."""
    return 1 if device.type == "cuda" else int(cpu_kernels.LANES)


def empty_indices(like: Tensor, *shape: int) -> Tensor:
    return torch.empty(shape, dtype=torch.int32, device=like.device)


def count_up(like: Tensor, count: int) -> Tensor:
    return torch.arange(count, dtype=torch.int32, device=like.device)
