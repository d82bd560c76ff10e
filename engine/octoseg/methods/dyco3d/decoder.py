"""The dynamic convolution: three layers whose weights differ for each cluster."""

import math

import torch
from torch import Tensor

from octoseg.models.masks import sum_by
from octoseg.progress import Tick, no_tick

MIN_WIDTH = 6
BLOCK_ROWS = 32  # voxels that share one copy of their cluster's weights
BLOCKS_AT_ONCE = 2**13


def first_weights(width: int) -> Tensor:
    """A decoder that accepts the voxels voting near the cluster's centre.

    Training starts from this, instead of having to discover it.
    """
    signs = torch.tensor([[1, 0, 0], [0, 1, 0], [0, 0, 1], [-1, 0, 0], [0, -1, 0], [0, 0, -1.0]])
    # Filled in place: to load a model, `torch.cat` would import torch's compiler.
    sizes = [width * (3 + width), width * width, width, 2 * width + 1]
    weights = torch.zeros(sum(sizes))
    first, second, last, biases = weights.split(sizes)
    first = first.view(width, -1).uniform_(-0.05, 0.05)
    first[:6, :3] = signs
    first[:6, 3:6] = signs
    second.view(width, width).uniform_(-0.05, 0.05).fill_diagonal_(1)
    last[:6] = -4
    last[6:] = -0.1
    biases[-1] = 4
    return weights


def decode(weights: Tensor, inputs: Tensor, cluster: Tensor, tick: Tick = no_tick) -> Tensor:
    """(clusters, weights) and (pairs, 3 + width) inputs, sorted by `cluster`, to mask logits.

    Clusters differ in size, so each is padded to whole blocks, which multiply as one batch.
    """
    sizes = sum_by(cluster, torch.ones_like(cluster), len(weights))
    blocks = (sizes + BLOCK_ROWS - 1) // BLOCK_ROWS
    padding = blocks * BLOCK_ROWS - sizes
    shifts = padding.cumsum(0) - padding
    rows = torch.arange(len(cluster), device=cluster.device) + shifts[cluster]
    owner = torch.repeat_interleave(blocks)
    padded = inputs.new_zeros(len(owner) * BLOCK_ROWS, inputs.shape[1]).index_copy(0, rows, inputs)
    padded = padded.view(-1, BLOCK_ROWS, inputs.shape[1])
    logits = [inputs.new_zeros(0, BLOCK_ROWS)]
    for begin in range(0, len(owner), BLOCKS_AT_ONCE):
        tick(begin / len(owner))
        part = slice(begin, begin + BLOCKS_AT_ONCE)
        logits.append(_decode_blocks(weights.index_select(0, owner[part]), padded[part]))
    return torch.cat(logits).flatten().index_select(0, rows)


def _decode_blocks(weights: Tensor, inputs: Tensor) -> Tensor:
    """(blocks, weights) and (blocks, rows, 3 + width) to (blocks, rows)."""
    width = inputs.shape[2] - 3
    shapes = [(width, 3 + width), (width, width), (1, width), (width,), (width,), (1,)]
    parts = weights.split([math.prod(shape) for shape in shapes], dim=1)
    layers = [part.unflatten(1, shape) for part, shape in zip(parts, shapes, strict=True)]
    for index, (matrix, bias) in enumerate(zip(layers[:3], layers[3:], strict=True)):
        inputs = torch.baddbmm(
            bias[:, None], inputs.relu() if index else inputs, matrix.transpose(1, 2)
        )
    return inputs[:, :, 0]
