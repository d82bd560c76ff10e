"""Why there is no GPU, with torch's answers stood in for."""

import warnings

import pytest
import torch

from octoseg.errors import DeviceError
from octoseg.ops.placement import CPU, choose_placement, why_no_cuda


@pytest.fixture(autouse=True)
def cuda_build(monkeypatch):
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    why_no_cuda.cache_clear()
    yield
    why_no_cuda.cache_clear()


def test_an_old_driver_is_named(monkeypatch):
    def is_available():
        text = "CUDA initialization: The NVIDIA driver on your system is too old (found version"
        warnings.warn(f"{text} 12040).", stacklevel=1)
        return False

    monkeypatch.setattr(torch.cuda, "is_available", is_available)
    placement = choose_placement()
    assert placement.device == CPU and "driver, for CUDA 12.4, is too old" in placement.reason
    with pytest.raises(DeviceError, match="update the driver"):
        choose_placement("cuda")


def test_an_old_card_is_named(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: (6, 1))
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_120", "compute_120"])
    assert "the GPU is too old" in choose_placement().reason
