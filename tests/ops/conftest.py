import ctypes
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import torch

from octoseg.data import KERNEL_SOURCES
from octoseg.ops import launch, nvrtc
from tests.ops.emulated_arm import emulated_arm

BUILDS = {"AVX512": ["AVX512", "AVX2"], "AVX2": ["AVX2"]}.get(
    torch.backends.cpu.get_cpu_capability(), []
)
if os.environ.get("OCTOSEG_TEST_ARM"):
    BUILDS.append("NEON")


@pytest.fixture(scope="session")
def neon(tmp_path_factory):
    with emulated_arm(tmp_path_factory.mktemp("arm")) as kernels:
        yield kernels


def kernels_for(request):
    if request.param == "NEON":
        return request.getfixturevalue("neon")
    if request.param.startswith("CUDA"):
        return request.getfixturevalue("cuda_on_cpu")
    return launch.load_cpu_kernels(request.param)


@pytest.fixture(params=[*BUILDS, "portable"])
def cpu_build(request, monkeypatch):
    monkeypatch.setattr(launch, "cpu_kernels", kernels_for(request))


class CudaOnCpu:
    """Stands in for the CPU extension, and runs the CUDA entry points with CUDA's arguments."""

    LANES = 1

    def __init__(self, library):
        self._library = ctypes.CDLL(library)

    def launch(self, kernel, count, arguments):
        words = (ctypes.c_longlong * nvrtc.WORDS)(*nvrtc.as_words(arguments))
        sizes = (-(-count // nvrtc.BLOCK_THREADS), nvrtc.BLOCK_THREADS, count)
        entry = self._library[f"octoseg_{kernel}"]
        self._library.launch(entry, *map(ctypes.c_longlong, sizes), words)

    def __getattr__(self, kernel):
        def run(threads, count, *values):
            tensors = [torch.from_numpy(v) if hasattr(v, "shape") else v for v in values]
            self.launch(kernel, count, tensors)

        return run


def build_cuda_on_cpu(folder):
    library = folder / "kernels.so"
    flags = "-std=c++20 -O1 -fopenmp -ffp-contract=off -shared -fPIC -x c++ -include".split()  # noqa: SIM905
    header = Path(__file__).with_name("cuda_on_cpu.h")
    subprocess.run(
        ["g++", *flags, header, KERNEL_SOURCES / "kernels.cu", "-o", library], check=True
    )
    return CudaOnCpu(library)


@pytest.fixture(scope="session")
def cuda_on_cpu(tmp_path_factory):
    if not shutil.which("g++"):
        pytest.skip("needs g++ to run the CUDA source on the CPU")
    return build_cuda_on_cpu(tmp_path_factory.mktemp("cuda"))


@pytest.fixture(params=[*BUILDS, "portable", "CUDA source on the CPU"])
def every_build(request, monkeypatch):
    monkeypatch.setattr(launch, "cpu_kernels", kernels_for(request))
