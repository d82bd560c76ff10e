"""The paper's network on 4.5M indoor points at 2 cm: python -m tests.benchmarks.gpu

Its weights are untrained. The backbone really runs, and then grouping and refinement get the
generator's true classes and offsets, with noise.
"""

import argparse
from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np
import torch

from octoseg import Scan, Segmenter
from octoseg.errors import DeviceError
from octoseg.methods.softgroup.network import SoftGroup
from octoseg.ops.placement import choose_placement
from octoseg.pipeline.voxels import frame, voxelize
from octoseg.scenes.generators import generate, preset_of
from octoseg.scenes.world import Scene
from octoseg.training.batches import batch_of
from octoseg.training.examples import Example, allowed_classes
from tests.benchmarks.timing import timed

SPEC = replace(preset_of("indoor"), voxel_size=0.02, channels=32, levels=7, blocks=2, settings={})


class Informed(SoftGroup):
    def __init__(self, scan, labels):
        super().__init__(SPEC)
        allowed = allowed_classes([(name,) for name in labels.classes], SPEC)
        truth = batch_of(
            Example(Scene(scan.local_points, labels.semantic, labels.instance), allowed), SPEC
        )
        self.register_buffer("logits", truth.allowed * 6 + torch.randn(truth.allowed.shape))
        self.register_buffer("offsets", truth.offsets + 0.05 * torch.randn(truth.offsets.shape))
        # So that every proposal gives a mask, and the flattening has its real load.
        for bias in (self.class_head.bias[:1], self.iou_head.bias, self.mask_head[-1].bias):
            bias.data.fill_(5)

    def predict(self, *arguments):
        return replace(super().predict(*arguments), logits=self.logits, offsets=self.offsets)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--points", type=int, default=4_500_000)
    arguments = parser.parse_args()
    placement = choose_placement(arguments.device)
    scan, labels = generate("indoor", arguments.points)
    model = Informed(scan, labels).to(placement.device).eval()
    points = np.column_stack([scan.fields[axis] for axis in "xyz"])
    time = partial(timed, wait=placement.wait)

    def whole_run():
        segmenter = Segmenter(Scan.of_points(points), model, device=arguments.device)
        return segmenter, segmenter.run(memory_budget=32)

    seconds, (segmenter, result) = time(whole_run)
    print(f"{placement}: {len(scan):,} points, {len(result.instances)} instances")
    rows = {"points to labels": seconds} | {f"  {stage}": s for stage, s in result.seconds.items()}
    radii = count(0.041, 0.001)
    rows["after a radius change"] = time(
        lambda: segmenter.run(memory_budget=32, radius=next(radii))
    )[0]
    with torch.inference_mode():
        voxels = voxelize(frame(scan, SPEC).to(placement.device), SPEC)
        for backend in dict.fromkeys([placement.backend, "spconv", "torch"]):
            try:
                choose_placement(arguments.device, backend)
            except DeviceError as error:
                print(f"no time for {backend}: {error}")
                continue
            rows[f"backbone with {backend}"] = time(
                partial(model.predict, voxels.keys, voxels.features, backend), 3
            )[0]
    print("\n".join(f"{name:24}{value * 1000:10.1f} ms" for name, value in rows.items()))


if __name__ == "__main__":
    main()
