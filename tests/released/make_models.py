"""Adds small models, and the labels that they gave, to `models.zip`.

Run it in this folder with each release that has a new model format: `make_models.py FORMAT`.
"""

import io
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import torch

import octoseg
from octoseg.models.files import load_model, save_model

# Between them, both methods and every input feature.
MODELS = {"indoor": "softgroup", "aerial": "dyco3d"}
RADII = {"indoor": 0.15, "aerial": 0.5}
SETTINGS = {"min_confidence": 0.02, "min_share": 0, "min_size": 3, "mask_threshold": -3}


def small_twin(domain, method):
    """Its weights are random and coarse, so that they compress."""
    shipped = load_model(domain, method)
    settings = shipped.spec.settings | SETTINGS | {"radius": RADII[domain]}
    small = {"channels": 8, "levels": 2, "attention_width": 16}
    spec = replace(shipped.spec, **small, settings=settings)
    network = type(shipped)(spec)
    for name, tensor in network.state_dict().items():
        if tensor.ndim > 1:
            tensor.copy_(torch.randn_like(tensor).sign() * (tensor.numel() / len(tensor)) ** -0.5)
        elif name.endswith(("bias", "mean")):
            tensor += torch.randn_like(tensor) / 10
        if name.startswith(("class_head", "iou_head")):  # or no proposal would be kept
            tensor.copy_(tensor / 20 + 0.5 * name.endswith("bias"))
    return network


def blobs(voxel_size):
    rng = np.random.default_rng(0)
    centres = rng.uniform(0, 60, (12, 1, 3))
    return (centres + rng.normal(0, 1.5, (12, 150, 3))).reshape(-1, 3) * voxel_size


if __name__ == "__main__":
    torch.manual_seed(0)
    with TemporaryDirectory() as folder, ZipFile("models.zip", "a", ZIP_DEFLATED) as archive:
        for domain, method in MODELS.items():
            name = f"{sys.argv[1]}-{method}"
            network = small_twin(domain, method)
            save_model(network, model := Path(folder, f"{name}.safetensors"))
            points = blobs(network.spec.voxel_size).astype(np.float32)
            result = octoseg.Segmenter(octoseg.Scan.of_points(points), model).run()
            print(name, len(result.instances), "instances")
            np.savez(
                labels := io.BytesIO(),
                points=points,
                classes=result.classes,
                semantic=result.semantic,
                instance=result.instance,
                confidence=result.confidence,
            )
            archive.write(model, model.name)
            archive.writestr(f"{name}.npz", labels.getvalue())
