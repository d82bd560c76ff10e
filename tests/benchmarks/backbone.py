"""The backbone against the processor's limit, and against the other stages.

python -m tests.benchmarks.backbone SCAN...
"""

import sys
from functools import partial
from unittest.mock import patch

import numpy as np
import torch

import octoseg
from octoseg.models.choice import choose_model
from octoseg.models.files import load_model
from octoseg.ops.convolution import native
from octoseg.pipeline.voxels import frame, voxelize
from tests.benchmarks.timing import hardware, timed


def dense_rate():
    """Operations a second, in the better of torch's and NumPy's float32 products."""
    square = np.random.default_rng(0).random((2048, 2048), dtype=np.float32)
    products = (
        partial(np.matmul, matrix, matrix)
        if matrix is square
        else partial(torch.mm, matrix, matrix)
        for matrix in (square, torch.from_numpy(square))
    )
    return 2 * 2048**3 / min(timed(product)[0] for product in products)


@torch.inference_mode()
def useful_operations(scan, model):
    """Of the convolutions, counting only the taps that have a neighbour."""
    voxels = voxelize(frame(scan, model.spec), model.spec)
    counts = []
    convolve = native.convolve

    def counting(features, weight, table, *rest):
        counts.append(2 * int((table >= 0).sum()) * weight.shape[1] * weight.shape[2])
        return convolve(features, weight, table, *rest)

    with patch.object(native, "convolve", counting):
        model.predict(voxels.keys, voxels.features)
    return len(voxels), sum(counts)


def main():
    limit = dense_rate()
    print(f"{hardware()}; a dense product runs at {limit / 1e9:.0f} GFLOP/s\n")
    print("| Scan | Points | Voxels | Backbone | Of the dense rate | All other stages |")
    print("|---" * 6 + "|")
    for scan in map(octoseg.read, sys.argv[1:]):
        model = load_model(choose_model(scan)[0])
        runs = [octoseg.Segmenter(scan.in_frame(scan.frame), model).run().seconds for _ in range(8)]
        backbone = np.median([run.pop("backbone") for run in runs[1:]])
        others = np.median([sum(run.values()) for run in runs[1:]])
        voxels, operations = useful_operations(scan, model)
        print(
            f"| {scan.path.stem} | {len(scan):,} | {voxels:,} | {backbone * 1000:,.0f} ms |",
            f"{operations / backbone / limit:.0%} | {others * 1000:,.0f} ms |",
        )


if __name__ == "__main__":
    main()
