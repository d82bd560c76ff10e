import os
import re
import shutil
import subprocess
import sys
import warnings

import pytest
import torch

from octoseg.data import KERNEL_SOURCES
from octoseg.errors import DeviceError
from octoseg.ops import nvrtc, placement

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="NVRTC and Triton come for Linux")


@on_linux
@pytest.mark.parametrize("architecture", ["sm_75", "sm_90", "sm_120"])
def test_every_kernel_compiles(architecture, tmp_path):
    command = [sys.executable, "-m", "octoseg.cli", "doctor", "--compile-for", architecture]
    subprocess.run([*command, "-o", tmp_path], check=True)
    cubin = (tmp_path / f"kernels-{architecture}.cubin").read_bytes()
    names = re.findall(r"KERNEL\((\w+),", (KERNEL_SOURCES / "kernels.h").read_text())
    assert len(names) > 15 and all(f"octoseg_{name}".encode() in cubin for name in names)
    cubins = [path.read_bytes() for path in tmp_path.glob("*.cubin")]
    assert len(cubins) == (1 if architecture == "sm_75" else 57)
    assert all(cubin.startswith(b"\x7fELF") for cubin in cubins)


@on_linux
def test_triton_equals_dense_in_its_interpreter():
    command = [sys.executable, "-m", "tests.ops.convolution_checks"]
    run = subprocess.run(
        command, env=os.environ | {"TRITON_INTERPRET": "1"}, capture_output=True, text=True
    )
    assert "Triton agrees" in run.stdout, run.stderr


def test_kernels_are_compiled_once_for_each_card(monkeypatch, tmp_path):
    compiled = []
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(
        nvrtc, "compile_kernels", lambda name: compiled.append(name) or name.encode()
    )
    assert [nvrtc.cached_kernels(name) for name in ("sm_80", "sm_90", "sm_80")] == [
        b"sm_80",
        b"sm_90",
        b"sm_80",
    ]
    assert compiled == ["sm_80", "sm_90"]


@pytest.fixture
def machine_with(monkeypatch):
    def install(capability=(9, 0), failing=(), missing=()):
        placement._fault.cache_clear()
        placement.why_no_cuda.cache_clear()
        monkeypatch.setattr(torch.version, "cuda", "13.0")
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "compute_120"])
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "current_device", lambda: 0)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device=None: capability)
        monkeypatch.setattr(placement, "find_spec", lambda name: name not in missing)
        monkeypatch.setattr(
            placement, "disagreement", lambda _, name: "grouping" if name in failing else None
        )

    yield install
    placement.why_no_cuda.cache_clear()
    placement._fault.cache_clear()


@pytest.mark.parametrize(
    ("machine", "backend"),
    [
        ({}, "triton"),
        ({"capability": (7, 5)}, "spconv"),
        ({"missing": ["triton"]}, "spconv"),
        ({"missing": ["triton", "spconv"]}, "torch"),
        ({"failing": ["triton"]}, "spconv"),
    ],
)
def test_the_best_working_back_end_is_taken(machine_with, machine, backend):
    machine_with(**machine)
    chosen = placement.choose_placement()
    assert (chosen.device.type, chosen.backend) == ("cuda", backend)


def test_a_gpu_that_disagrees_is_not_used(machine_with):
    machine_with(failing=["triton", "spconv", "torch"])
    chosen = placement.choose_placement()
    assert chosen.device.type == "cpu" and "disagrees" in chosen.reason
    with pytest.raises(DeviceError, match="cannot use CUDA"):
        placement.choose_placement("cuda")


def test_an_old_driver_is_named(machine_with, monkeypatch):
    def is_available():
        text = "CUDA initialization: The NVIDIA driver on your system is too old (found version"
        warnings.warn(f"{text} 12040).", stacklevel=1)
        return False

    machine_with()
    monkeypatch.setattr(torch.cuda, "is_available", is_available)
    chosen = placement.choose_placement()
    assert chosen.device.type == "cpu" and "driver, for CUDA 12.4, is too old" in chosen.reason
    with pytest.raises(DeviceError, match="update the driver"):
        placement.choose_placement("cuda")


def test_an_old_card_is_named(machine_with):
    machine_with(capability=(6, 1))
    assert "the GPU is too old" in placement.choose_placement().reason


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++ to run the CUDA source on the CPU")
def test_the_gpus_tests_pass_on_a_pretend_one():
    # Not those that only take longer there, or that need Triton or spconv.
    chosen = "not (large or lowers or teaching or auto] or spconv or triton)"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "tests.pretend_gpu", "tests/test_gpu.py"]
    command.append("tests/pretend_waits.py")
    run = subprocess.run([*command, "-k", chosen], capture_output=True, text=True)
    assert run.returncode == 0 and "skipped" not in run.stdout, run.stdout[-4000:]
