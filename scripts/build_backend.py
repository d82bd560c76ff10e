"""scikit-build-core, which fetches Zig's C++ compiler where the machine has none."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from scikit_build_core import build
from scikit_build_core.build import (  # noqa: F401
    build_sdist,
    get_requires_for_build_sdist,
    prepare_metadata_for_build_editable,
    prepare_metadata_for_build_wheel,
)

ZIG = ["ziglang==0.17.1", "ninja"]
NEEDS_CPP_20 = "#include <bit>\nint zeros = std::countl_zero(1u);"
VISUAL_CPP = "Microsoft.VisualStudio.Component.VC.Tools.x86.x64"


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    return build.get_requires_for_build_wheel(config_settings) + _compiler_packages()


def get_requires_for_build_editable(config_settings: Any = None) -> list[str]:
    return build.get_requires_for_build_editable(config_settings) + _compiler_packages()


def build_wheel(*arguments: Any, **options: Any) -> str:
    _choose_compiler()
    return build.build_wheel(*arguments, **options)


def build_editable(*arguments: Any, **options: Any) -> str:
    _choose_compiler()
    return build.build_editable(*arguments, **options)


def _compiler_packages() -> list[str]:
    return [] if _has_compiler() else ZIG


def _choose_compiler() -> None:
    zig = find_spec("ziglang")
    if zig is None or zig.origin is None or _has_compiler():
        return
    program = Path(zig.origin).with_name("zig.exe" if sys.platform == "win32" else "zig")
    os.environ["OCTOSEG_ZIG"] = program.as_posix()
    os.environ["CMAKE_TOOLCHAIN_FILE"] = Path(__file__).resolve().with_name("zig.cmake").as_posix()
    os.environ["CMAKE_GENERATOR"] = "Ninja"
    os.environ["SKBUILD_BUILD_DIR"] = "build/zig-{wheel_tag}"


def _has_compiler() -> bool:
    if os.environ.get("CXX"):
        return True
    if sys.platform == "win32":
        installer = Path(os.environ["PROGRAMFILES(X86)"], "Microsoft Visual Studio", "Installer")
        search = ["-products", "*", "-version", "16.11", "-requires", VISUAL_CPP]
        return bool(_output([installer / "vswhere.exe", *search, "-property", "installationPath"]))
    # Without Apple's tools, `c++` opens a dialog that offers them.
    if sys.platform == "darwin" and _output(["xcode-select", "--print-path"]) is None:
        return False
    check = ["c++", "-std=c++20", "-fsyntax-only", "-xc++", "-"]
    return _output(check, text=NEEDS_CPP_20) is not None


def _output(command: list[Any], text: str = "") -> bytes | None:
    """None if the program is missing or fails."""
    try:
        return subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return None
