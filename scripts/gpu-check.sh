#!/bin/sh
# On a GPU machine: builds Octoseg into build/gpu, runs the GPU tests and prints the timings.
# Downloads nothing. docs/gpu.md lists the packages that must be there.
set -eu
cd "$(dirname "$0")/.."
PYTHON=${PYTHON:-python3}

"$PYTHON" -c 'import sys, torch; sys.exit(0 if torch.cuda.is_available() else "torch sees no CUDA GPU")'
"$PYTHON" -m pip install --quiet --no-index --no-deps --no-build-isolation --ignore-requires-python \
  --upgrade --target build/gpu .
export PYTHONPATH="$PWD/build/gpu"

"$PYTHON" -m pytest -q tests/test_gpu.py
if command -v compute-sanitizer >/dev/null; then
  # Without torch's memory pool, so that every tensor has bounds of its own.
  PYTORCH_NO_CUDA_MEMORY_CACHING=1 compute-sanitizer --error-exitcode 1 \
    "$PYTHON" -m pytest -q tests/test_gpu.py -k "(exactly and not large) or equals_dense"
else
  echo "compute-sanitizer is not installed, so memory accesses were not checked"
fi
"$PYTHON" -m tests.benchmarks.gpu
