"""A pytest plugin that stands in for a GPU: pytest -p tests.pretend_gpu tests/test_gpu.py

Tensors stay in main memory, but their storages are flagged as CUDA's. Mixing the two kinds fails as
on a card, and our kernels run from `kernels.cu`. It shows nothing of speed, drivers or Triton.
"""

import tempfile
import time
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from octoseg.ops import nvrtc, placement
from tests.ops.conftest import build_cuda_on_cpu

GPU = torch.device("cuda", 0)
CPU = torch.device("cpu")
INDEXING = ("index", "index_put", "index_put_", "_index_put_impl_")  # which take CPU indices too


class Event:
    """The device is taken to be behind until the host has waited for it."""

    last_wait = 0.0

    def __init__(self, enable_timing):
        self.time = None

    def record(self):
        self.time = time.perf_counter()

    def query(self):
        return self.time < Event.last_wait

    def synchronize(self):
        Event.last_wait = time.perf_counter()
        torch.cuda.synchronize()

    def elapsed_time(self, end):
        return 1000 * (end.time - self.time)


STAND_INS = {
    "Event": Event,
    "is_available": lambda: True,
    "current_device": lambda: 0,
    "get_device_capability": lambda device=None: (7, 5),  # too old for Triton
    "get_device_name": lambda device=None: "Pretend GPU",
    "get_arch_list": list,
    "synchronize": lambda device=None: None,
    "is_current_stream_capturing": lambda: False,
    "Stream": lambda: None,
    "stream": lambda stream: nullcontext(),
}


def is_flagged(tensor):
    with torch._C.DisableTorchFunction():
        return getattr(tensor.untyped_storage(), "is_on_gpu", False)


def flagged(value):
    with torch._C.DisableTorchFunction():
        for tensor in tensors_in(value):
            tensor.untyped_storage().is_on_gpu = True
    return value


def tensors_in(value):
    return [leaf for leaf in tree_leaves(value) if isinstance(leaf, Tensor)]


def moved(tensor, to_gpu, dtype=None, copy=False):
    """`torch.Tensor.to`."""
    result = tensor.to(dtype or tensor.dtype, copy=copy or to_gpu != is_flagged(tensor))
    result.untyped_storage().is_on_gpu = to_gpu
    return result


class Devices(TorchFunctionMode):
    """Answers and takes `device` as if there were a card."""

    is_in_gpu_call = False

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        name = getattr(function, "__name__", "")
        first = args[0] if args and isinstance(args[0], Tensor) else None
        is_on_gpu = first is not None and is_flagged(first)
        if name == "__get__" and is_on_gpu:
            answers = {"device": GPU, "is_cuda": True, "is_cpu": False}
            if function.__self__.__name__ in answers:
                return answers[function.__self__.__name__]
        if name in ("numpy", "__array__") and is_on_gpu:
            raise TypeError("can't convert a CUDA tensor to NumPy")
        if name in ("cuda", "cpu") and first is not None:
            return moved(first, to_gpu=name == "cuda")
        if name == "to":
            return self._to(*args, **kwargs)
        device = kwargs.get("device")
        wants_gpu = device is not None and torch.device(device).type == "cuda"
        if wants_gpu:
            kwargs["device"] = CPU
        Devices.is_in_gpu_call = is_on_gpu and device is None
        result = function(*args, **kwargs)
        Devices.is_in_gpu_call = False
        if wants_gpu and name in ("as_tensor", "asarray"):
            return moved(result, to_gpu=True)  # a copy, not the caller's own memory
        is_made_there = wants_gpu or (name == "new_tensor" and is_on_gpu and device is None)
        return flagged(result) if is_made_there else result

    @staticmethod
    def _to(tensor, *args, copy=False, **kwargs):
        if args and isinstance(args[0], Tensor):
            return moved(tensor, is_flagged(args[0]), dtype=args[0].dtype, copy=copy)
        device, dtype, _, _ = torch._C._nn._parse_to(*args, **kwargs)
        to_gpu = is_flagged(tensor) if device is None else device.type == "cuda"
        return moved(tensor, to_gpu, dtype=dtype, copy=copy)


class DeviceRules(TorchDispatchMode):
    """An operation's tensors are on one device, and its results are there too."""

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        name = function.overloadpacket.__name__
        inputs = tensors_in((args, kwargs))
        # What torch makes for itself inside a call, as `one_hot` does, is on its input's device.
        is_on_gpu = any(map(is_flagged, inputs)) if inputs else Devices.is_in_gpu_call
        checked = tensors_in((args[0], args[2:])) if name in INDEXING else inputs
        # Gradients cross over inside torch, where no flag can follow them.
        is_backward = torch._C._current_graph_task_id() >= 0
        is_mixed = any(tensor.ndim and not is_flagged(tensor) for tensor in checked)
        if is_on_gpu and is_mixed and name != "copy_" and not is_backward:
            raise RuntimeError(f"{name}: expected all tensors to be on the same device")
        result = function(*args, **(kwargs or {}))
        return flagged(result) if (is_on_gpu or is_backward) and name != "copy_" else result


def pytest_configure(config):
    folder = tempfile.TemporaryDirectory()
    kernels = build_cuda_on_cpu(Path(folder.name))

    def launch(kernel, count, arguments):
        assert all(map(is_flagged, tensors_in(arguments))), f"{kernel} got a CPU tensor"
        kernels.launch(kernel, count, arguments)

    patches = pytest.MonkeyPatch()
    patches.setattr(nvrtc, "launch", launch)
    patches.setitem(placement.BACKENDS, "cuda", ("torch",))
    patches.setattr(torch.version, "cuda", "13.0")
    for name, stand_in in STAND_INS.items():
        patches.setattr(torch.cuda, name, stand_in)
    # Optimizers ask the stream whether a graph is being captured.
    stream = SimpleNamespace(is_capturing=lambda: False)
    patches.setattr(torch.accelerator, "current_stream", lambda device=None: stream)
    config.add_cleanup(folder.cleanup)
    config.add_cleanup(patches.undo)


@pytest.fixture(autouse=True)
def pretend_gpu():
    with Devices(), DeviceRules():
        yield
