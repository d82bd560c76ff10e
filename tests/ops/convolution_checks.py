"""Checks of a convolution back end against dense torch. A script too, for Triton's interpreter."""

import torch
from torch.nn.functional import conv3d, conv_transpose3d

from octoseg.ops import morton
from octoseg.ops.convolution import build_levels

SIDE = 12


def dense(kind, keys, coarse_keys, features, weight):
    sources, targets = {
        "same": (keys, keys),
        "down": (keys, coarse_keys),
        "up": (coarse_keys, keys),
    }[kind]
    grid = features.new_zeros(SIDE, SIDE, SIDE, features.shape[1])
    grid = grid.index_put(tuple(morton.decode(sources).long().T), features).permute(3, 0, 1, 2)
    side = 3 if kind == "same" else 2
    kernel = weight.view(side, side, side, *weight.shape[1:]).permute(4, 3, 0, 1, 2)
    if kind == "up":
        out = conv_transpose3d(grid, kernel.transpose(0, 1), stride=2)
    else:
        out = conv3d(grid, kernel, stride=4 - side, padding=side - 2)
    return out.permute(1, 2, 3, 0)[tuple(morton.decode(targets).long().T)]


def check(backend, kind, in_width, out_width, count=700, tolerance=1e-5, device="cpu"):
    torch.manual_seed(0)
    keys = morton.encode(torch.randint(SIDE, (count, 3))).unique()
    coarse_keys = (keys >> 3).unique()
    rows_in, rows_out = (len(coarse_keys if kind == coarse else keys) for coarse in ("up", "down"))
    shapes = [
        (rows_in, in_width),
        (27 if kind == "same" else 8, in_width, out_width),
        (rows_out, out_width),
    ]
    features, weight, residual = inputs = [torch.randn(s, requires_grad=True) for s in shapes]
    before = torch.randn(2, in_width)
    after = torch.randn(2, out_width)
    link = getattr(build_levels(keys.to(device), 2, backend)[0], kind)

    def assert_close(found, expected):
        scale = float(expected.detach().abs().max()) if expected.numel() else 0
        torch.testing.assert_close(found.float().cpu(), expected, rtol=0, atol=tolerance * scale)

    with torch.no_grad():
        sums = dense(kind, keys, coarse_keys, (features * before[0] + before[1]).relu(), weight)
        extras = {"before": before, "residual": residual, "after": after}
        found = link.convolve(
            features.to(device), weight.to(device), **{k: v.to(device) for k, v in extras.items()}
        )
        assert_close(found, ((sums + residual) * after[0] + after[1]).relu())

    slope = torch.randn(rows_out, out_width) * 1e-7  # too small for unscaled float16
    expected = dense(kind, keys, coarse_keys, features, weight) + residual
    found = link.convolve(features.to(device), weight.to(device), residual=residual.to(device))
    assert_close(found, expected)
    gradients = (torch.autograd.grad(out.cpu(), inputs, slope) for out in (found, expected))
    for pair in zip(*gradients, strict=True):
        assert_close(*pair)


if __name__ == "__main__":
    for case in [
        ("same", 4, 16),
        ("same", 32, 48),
        ("down", 16, 32),
        ("up", 48, 160),
        ("down", 16, 16, 0),
        ("up", 16, 16, 4000),
    ]:
        check("triton", *case, tolerance=3e-3)
    print("Triton agrees")
