"""Checkpoints with the authors' names and shapes, from the recorded layout."""

import json

import numpy as np
import torch


def recorded_tensors(shared, dataset):
    shapes = json.loads((shared / "parity" / "checkpoint_keys.json").read_text())[dataset]
    return {name: _values(index, name, shape) for index, (name, shape) in enumerate(shapes.items())}


def _values(index, name, shape):
    if not shape:
        return torch.tensor(0)
    draw = np.random.RandomState(index).uniform(-1, 1, shape)
    if name.endswith("running_var"):
        values = 1 + 0.3 * draw
    elif len(shape) > 1:
        values = draw * np.sqrt(3 / np.prod(shape[1:]))
    else:
        values = 1 + 0.2 * draw if name.endswith("weight") else 0.1 * draw
    return torch.from_numpy(values).float()
