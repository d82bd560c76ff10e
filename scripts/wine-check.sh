#!/bin/sh
# Builds Octoseg for Windows, and runs the engine's tests under Wine. The arguments are pytest's.
# Needs Wine 10 (Debian 13's) and micromamba. docs/install.md says what Wine lacks.
set -eu
cd "$(dirname "$0")/.."
work=${WINE_CHECK_FOLDER:-$PWD/build/wine}
version=$(cat .python-version)
tools=$work/tools
windows=$work/python
packages=$windows/Lib/site-packages

export PATH="$tools/bin:$PATH"
export WINEPREFIX="$work/prefix" WINEDEBUG=-all KMP_AFFINITY=disabled
# Microsoft's C library in place of Wine's, and no dialogs.
export WINEDLLOVERRIDES="ucrtbase=n,b;winedbg.exe,winemenubuilder.exe,mscoree,mshtml=d"

if [ ! -d "$packages/torch" ]; then
  micromamba create --yes --prefix "$tools" --channel conda-forge "python=$version" uv
  micromamba create --yes --prefix "$windows" --channel conda-forge --platform win-64 "python=$version"
  rm -rf "$windows/lib" # or Wine would take it for Lib
  uv pip install --python "$tools" cmake nanobind ninja scikit-build-core ziglang==0.17.1
  uv pip install --python "$tools" --python-platform windows --target "$packages" \
    --requirements pyproject.toml --extra dev
  # Dask would wait forever for the coarse ticks of Windows's clock.
  sed -i 's/^if WINDOWS and .*/if False:/' "$packages/distributed/metrics.py"
fi

# Zig cannot make its cache under Wine, so it builds from Linux.
export OCTOSEG_ZIG="$tools/lib/python$version/site-packages/ziglang/zig"
cmake -S . -B "$work/kernels" -G Ninja --toolchain "$PWD/scripts/zig.cmake" \
  -DCMAKE_BUILD_TYPE=Release -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=AMD64 \
  -DCMAKE_CXX_COMPILER_TARGET=x86_64-windows-gnu \
  -DCMAKE_CXX_FLAGS="--target=x86_64-windows-gnu -mcpu=baseline" \
  -DPython_EXECUTABLE="$tools/bin/python" -DPython_INCLUDE_DIR="$windows/include" \
  -DPython_LIBRARY="$windows/libs/python$(echo "$version" | tr -d .).lib" -DNB_SUFFIX=.pyd \
  -Dnanobind_DIR="$(python -m nanobind --cmake_dir)"
cmake --build "$work/kernels"
rm -rf "$packages"/octoseg*
cp -Rp engine/octoseg app/octoseg_app "$packages"
cmake --install "$work/kernels" --prefix "$packages" >/dev/null
python -c 'import sys, scikit_build_core.build as backend
backend.prepare_metadata_for_build_wheel(sys.argv[1])' "$packages"

# A spawned worker of torch's asks for its parent through PssCaptureSnapshot, which Wine lacks.
# Qt needs the ICU library that Windows has and Wine lacks.
wine "$windows/python.exe" -m pytest -p no:pytest-qt --ignore tests/app "$@" \
  --deselect tests/test_other_systems.py::test_training_feeds_on_workers_that_are_spawned
