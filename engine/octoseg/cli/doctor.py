"""`octoseg doctor`."""

import platform
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from octoseg.errors import DeviceError, OctosegError
from octoseg.safe_write import make_folder, replacing

PACKAGES = (
    "octoseg", "torch", "numpy", "laspy", "lazrs", "plyfile", "PySide6-Essentials", "pyvista",
    "vtk", "cuda-core", "cuda-bindings", "triton", "spconv", "spconv-cu118",
)  # fmt: skip


def doctor(
    compile_for: Annotated[
        str | None,
        typer.Option(metavar="sm_90", help="Compile every GPU kernel for this card. Needs no GPU."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FOLDER", help="Keep the .cubin files here."),
    ] = None,
) -> None:
    """Report versions, OpenGL, the GPU and its self-test."""
    if output and not compile_for:
        raise OctosegError("-o goes with --compile-for")
    for line in as_lines(_compile(compile_for, output) if compile_for else _checks()):
        typer.echo(line)


def as_lines(facts: Iterable[tuple[str, str]]) -> Iterator[str]:
    return (f"{name:19} {text}" for name, text in facts)


def versions() -> Iterator[tuple[str, str]]:
    """Like `hardware`, this goes into bug reports, and so must hold nothing private."""
    yield "Python", f"{platform.python_version()} on {platform.platform()}"
    for package in PACKAGES:
        found = (entry.version for entry in metadata.distributions(name=package))
        yield package, next(found, "not installed")


def hardware() -> Iterator[tuple[str, str]]:
    import torch

    from octoseg.ops.launch import cpu_kernels
    from octoseg.ops.placement import why_no_cuda

    instructions = cpu_kernels.__name__.rpartition("_")[2]
    yield "CPU kernels", f"{instructions}, {torch.get_num_threads()} threads"
    yield "Built by", str(cpu_kernels.__doc__)
    for index in range(0 if why_no_cuda() else torch.cuda.device_count()):
        card = torch.cuda.get_device_properties(index)
        memory = f"{card.total_memory / 2**30:.0f} GiB"
        yield "GPU", f"{card.name}, sm_{card.major}{card.minor}, {memory}"


def _checks() -> Iterator[tuple[str, str]]:
    yield from versions()
    yield "OpenGL", _opengl()
    yield from hardware()

    from octoseg.ops.placement import CPU, choose_placement
    from octoseg.ops.self_test import disagreement

    fault = disagreement(CPU, "torch")
    yield "CPU self-test", f"{fault} disagrees with the plain reference" if fault else "passed"
    placement = choose_placement()
    yield (
        "GPU self-test",
        "passed" if placement.device != CPU else f"not passed: {placement.reason}",
    )
    yield "Device", str(placement)


def _opengl() -> str:
    """In a process of its own: Qt aborts where it finds no display, and the engine has no Qt."""
    probe = subprocess.run(
        [sys.executable, "-P", "-m", "octoseg_app.opengl"],
        capture_output=True,
        text=True,
        check=False,
    )
    return (
        probe.stdout.strip() or "unavailable: Qt could not start, so the window will not open here"
    )


def _compile(architecture: str, folder: Path | None) -> Iterator[tuple[str, str]]:
    match = re.fullmatch(r"sm_(\d{2,3})", architecture)
    if match is None:
        raise DeviceError(f"--compile-for takes a name such as sm_90, not {architecture!r}")
    from octoseg.ops.nvrtc import compile_kernels
    from octoseg.ops.placement import TRITON_FROM

    cubins = {"kernels": compile_kernels(architecture)}
    yield "NVRTC", f"search, grouping and maps compile for {architecture}"
    if divmod(int(match[1]), 10) < TRITON_FROM:
        yield "Triton", "not used on this card; spconv or torch convolves there"
    elif not find_spec("triton"):
        raise DeviceError("the convolution kernels need Triton: pip install triton")
    else:
        from octoseg.ops.convolution.tensor_cores import compile_variants

        cubins |= dict(compile_variants(int(match[1])))
        yield "Triton", f"{len(cubins) - 1} convolution kernels compile for {architecture}"
    if folder:
        make_folder(folder)
        for name, cubin in cubins.items():
            with replacing(folder / f"{name}-{architecture}.cubin") as stream:
                stream.write(cubin)
