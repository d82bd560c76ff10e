"""A quick check that a device and a back end agree with the CPU."""

import torch

from octoseg.ops import knn, radius_components
from octoseg.ops.cells import voxelize
from octoseg.ops.convolution import build_levels


@torch.no_grad()
def disagreement(device: torch.device, backend: str) -> str | None:
    """The first step that gives another answer than on the CPU, if any does."""
    generator = torch.Generator().manual_seed(0)
    points = torch.rand(3000, 3, generator=generator)
    there = points.to(device)
    if not torch.equal(radius_components(there, 0.05).cpu(), radius_components(points, 0.05)):
        return "grouping"
    if not torch.equal(knn(there, 8, 0.1)[0].cpu(), knn(points, 8, 0.1)[0]):
        return "neighbour search"
    keys = voxelize(points, 0.08).keys
    if not torch.equal(voxelize(there, 0.08).keys.cpu(), keys):
        return "voxelizing"

    features, same, down, up, norm = (
        torch.randn(shape, generator=generator)
        for shape in [(len(keys), 16), (27, 16, 16), (8, 16, 32), (8, 32, 16), (2, 16)]
    )
    outputs = []
    for where, name in ((device, backend), (torch.device("cpu"), "native")):
        level = build_levels(keys.to(where), 2, name)[0]
        assert level.down and level.up
        out = level.same.convolve(
            features.to(where), same.to(where) / 16, before=norm.to(where), after=norm.to(where)
        )
        coarse = level.down.convolve(out, down.to(where) / 8)
        outputs.append(level.up.convolve(coarse, up.to(where) / 8).float().cpu())
    error = (outputs[0] - outputs[1]).abs().max() / outputs[1].abs().max()
    return None if error < 0.01 else "convolution"
