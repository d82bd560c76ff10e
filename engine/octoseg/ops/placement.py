"""Where the engine runs: choosing the device and the convolution back end."""

import re
import warnings
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec

import torch

from octoseg.errors import DeviceError
from octoseg.ops.self_test import disagreement

DEVICES = ("auto", "cpu", "cuda")
BACKENDS = {
    "cpu": ("native", "torch", "spconv"),
    "cuda": ("triton", "spconv", "torch"),
}  # best first
CPU = torch.device("cpu")
TRITON_FROM = (8, 0)
SMALLEST_MEMORY_SHARE = 1 / 16
OLD_DRIVER = re.compile(r"driver on your system is too old \(found version (\d+)")


@dataclass(frozen=True)
class Placement:
    device: torch.device
    backend: str
    reason: str = ""  # why, where it is not simply the best or what was asked for
    memory_share: float = 1.0  # of the budget in the settings

    def __str__(self) -> str:
        name = torch.cuda.get_device_name(self.device) if self.device.type == "cuda" else "CPU"
        name += "" if self.backend == "native" else f" with {self.backend}"
        return f"{name} ({self.reason})" if self.reason else name

    def wait(self) -> None:
        if self.device.type == "cuda":
            torch.cuda.synchronize(self.device)

    def with_less_memory(self) -> "Placement":
        """What to try after running out of GPU memory: smaller tiles twice, then the CPU."""
        torch.cuda.empty_cache()
        if self.memory_share > SMALLEST_MEMORY_SHARE:
            return replace(
                self, memory_share=self.memory_share / 4, reason="in tiles, for lack of GPU memory"
            )
        return Placement(CPU, "native", "the GPU ran out of memory")


def choose_placement(device: str = "auto", backend: str = "auto") -> Placement:
    """`auto` takes CUDA only if it passes the self-test. Anything asked for by name must work."""
    if device not in DEVICES:
        raise DeviceError(f"unknown device {device!r}; choose from {', '.join(DEVICES)}")
    kinds = [
        kind
        for kind, names in BACKENDS.items()
        if device in ("auto", kind) and backend in ("auto", *names)
    ]
    if not kinds:
        raise DeviceError(f"there is no back end {backend!r} for device {device}")
    if backend in ("spconv", "triton") and not find_spec(backend):
        raise DeviceError(f"the {backend} back end is not installed")
    reason = ""
    if "cuda" in kinds:
        try:
            return _on_cuda(backend)
        except DeviceError as error:
            if "cpu" not in kinds:
                raise DeviceError(f"cannot use CUDA: {error}") from error
            reason = str(error)
    return Placement(CPU, "native" if backend == "auto" else backend, reason)


def _on_cuda(backend: str) -> Placement:
    if reason := why_no_cuda():
        raise DeviceError(reason)
    device = torch.device("cuda", torch.cuda.current_device())
    faults: list[str] = []
    for name in BACKENDS["cuda"] if backend == "auto" else [backend]:
        fault = _fault(device, name)
        if fault is None:
            return Placement(device, name, "; ".join(faults))
        faults.append(fault)
    raise DeviceError(faults[-1])


@cache
def why_no_cuda() -> str | None:
    """Cached, since torch tells of an old driver only once, and only in a warning."""
    if not torch.version.cuda:
        return "this PyTorch build has no CUDA"
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        is_available = torch.cuda.is_available()
    build = f"this PyTorch build, for CUDA {torch.version.cuda}"
    for warning in caught:
        if found := OLD_DRIVER.search(str(warning.message)):
            major, rest = divmod(int(found[1]), 1000)
            return (
                f"the NVIDIA driver, for CUDA {major}.{rest // 10}, is too old for {build}; "
                "update the driver, or install an earlier build as in docs/gpu.md"
            )
    if not is_available:
        return "no CUDA GPU found"
    major, minor = torch.cuda.get_device_capability()
    built_for = [int(re.sub(r"\D", "", name)) for name in torch.cuda.get_arch_list()]
    if 10 * major + minor < min(built_for, default=0):
        return f"the GPU is too old for {build}; install an earlier build as in docs/gpu.md"
    return None


@cache
def _fault(device: torch.device, backend: str) -> str | None:
    if not find_spec(backend):
        return f"{backend} is not installed"
    if backend == "triton" and torch.cuda.get_device_capability(device) < TRITON_FROM:
        return "the GPU is too old for Triton"
    try:
        step = disagreement(device, backend)
    except Exception as error:  # drivers and compilers fail in every way there is
        return f"the self-test with {backend} failed: {' '.join(str(error).split())[:200]}"
    return step and f"the GPU's {step} with {backend} disagrees with the CPU's"
