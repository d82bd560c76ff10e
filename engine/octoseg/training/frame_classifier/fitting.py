"""The network learns to pick the true reading of a crop from all those that inference weighs."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save
from torch import Tensor

from octoseg.errors import ModelError
from octoseg.frames.classifier import LAYERS, Classifier, forward, ramps
from octoseg.frames.frame import DIRECTIONS, UNIT_LENGTHS
from octoseg.frames.weighing import UNIT_PRIORS
from octoseg.registry import DOMAINS, GENERIC
from octoseg.safe_write import replacing
from octoseg.scenes.rng import Rng
from octoseg.training.frame_classifier.examples import Example, is_built

WIDTH = 128
BATCH = 64
FEATURE_NOISE = 0.7  # in standard deviations; real scans differ from ours in every small way
UNIT_SHARES = {"m": 0.5, "cm": 0.2, "mm": 0.14, "ft": 0.08, "in": 0.08}  # of the files shown
MASKED = -1e4


def fit(rng: Rng, examples: Sequence[Example], epochs: int) -> Classifier:
    domains = (*DOMAINS, GENERIC)
    rows = np.concatenate([example.features for example in examples])
    mean = rows.mean(axis=0)
    spread = rows.std(axis=0) + 0.02
    features = torch.from_numpy(
        _padded([(example.features - mean) / spread for example in examples])
    )
    log_lengths = _padded([example.log_lengths for example in examples])
    log_units = np.log([UNIT_LENGTHS[name] for name in UNIT_PRIORS], dtype=np.float32)
    unit_shares = np.array([UNIT_SHARES[name] for name in UNIT_PRIORS])

    torch.manual_seed(int(rng.integers(2**31)))
    weights = _initial(len(mean), size_count=ramps(log_lengths[0]).shape[1], outputs=len(domains))
    optimizer = torch.optim.AdamW(weights.values(), weight_decay=0.1)
    steps = epochs * len(examples) // BATCH
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, max_lr=4e-3, total_steps=steps)
    for _ in range(steps):
        batch = rng.integers(len(examples), size=BATCH)
        chosen = [examples[index] for index in batch]
        units = rng.choice(len(log_units), size=BATCH, p=unit_shares)
        units[[example.domain == GENERIC for example in chosen]] = 0
        in_the_file = log_lengths[batch] - log_units[units, None, None]
        sizes = torch.from_numpy(ramps(in_the_file[:, :, None] + log_units[:, None]))
        noisy = features[batch] + FEATURE_NOISE * torch.randn(features[batch].shape)
        scores = forward(weights, noisy[:, :, None], sizes)  # (batch, candidates, units, domains)
        # With the shares of the units added here, the network itself learns no prior for them.
        scores = scores + torch.from_numpy(_masks(rng, chosen, domains, scores.shape[1:]))
        scores = scores + torch.tensor(np.log(unit_shares), dtype=torch.float32)[:, None]
        truth = [
            (e.up, unit, domains.index(e.domain)) for e, unit in zip(chosen, units, strict=True)
        ]
        targets = np.ravel_multi_index(tuple(np.transpose(truth)), scores.shape[1:])
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(scores.flatten(1), torch.from_numpy(targets)).backward()
        optimizer.step()
        schedule.step()

    arrays = {name: values.detach().numpy() for name, values in weights.items()}
    arrays["features"] = arrays["features"] / spread[:, None]
    arrays["bias_0"] = arrays["bias_0"] - mean @ arrays["features"]
    return Classifier(arrays, domains=domains, levelled=tuple(filter(is_built, DOMAINS)))


def save_classifier(classifier: Classifier, path: Path) -> None:
    names = json.dumps({"domains": classifier.domains, "levelled": classifier.levelled})
    with replacing(path, ModelError) as stream:
        stream.write(save(dict(classifier.weights), metadata={"octoseg": names}))


def _masks(
    rng: Rng, examples: Sequence[Example], domains: Sequence[str], shape: Sequence[int]
) -> np.ndarray:
    """As in inference: only built domains tilt, and only the file's own frame can be generic."""
    masks = np.zeros((len(examples), *shape), dtype=np.float32)
    axis_count = len(DIRECTIONS)
    masks[:, axis_count:, :, [not is_built(domain) for domain in domains]] = MASKED
    masks[..., -1] = MASKED
    for mask, example in zip(masks, examples, strict=True):
        is_turned = example.domain != GENERIC and rng.chance(0.4)
        mask[rng.integers(axis_count) if is_turned else 0, 0, -1] = 0
        mask[len(example.features) :] = MASKED
    return masks


def _initial(feature_count: int, size_count: int, outputs: int) -> dict[str, Tensor]:
    shapes = {"features": (feature_count, WIDTH), "sizes": (size_count, WIDTH), "bias_0": (WIDTH,)}
    for layer in range(1, LAYERS):
        width = WIDTH if layer < LAYERS - 1 else outputs
        shapes |= {f"layer_{layer}": (WIDTH, width), f"bias_{layer}": (width,)}
    return {name: (torch.randn(shape) * 0.07).requires_grad_() for name, shape in shapes.items()}


def _padded(tables: Sequence[np.ndarray]) -> np.ndarray:
    most = max(map(len, tables))
    return np.stack([np.pad(table, ((0, most - len(table)), (0, 0))) for table in tables])
