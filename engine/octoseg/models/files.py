"""Model files: safetensors, with the model's spec as JSON in the header."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from octoseg.errors import ModelError
from octoseg.models.base import Network, build_network
from octoseg.models.catalogue import SUFFIX, model_path
from octoseg.models.checkpoints import load_checkpoint
from octoseg.models.spec import ClassSpec, ModelSpec
from octoseg.models.without_weights import without_weights
from octoseg.safe_write import replacing

# Each has added fields to the spec, whose defaults stand in for them in older files.
FORMAT_VERSION = 4
HALF_PRECISION_FROM = 2048  # values; it halves the file, and small tensors are the sensitive ones
MAX_LEVELS = 8
MAX_BLOCKS = 16


def save_model(network: Network, path: Path, compact: bool = True) -> None:
    tensors = {
        name: (tensor.half() if compact and tensor.numel() >= HALF_PRECISION_FROM else tensor)
        .cpu()
        .contiguous()
        for name, tensor in network.state_dict().items()
    }
    with replacing(path, ModelError) as stream:
        stream.write(save(tensors, {"octoseg": _header(network.spec)}))


def has_spec(path: Path, spec: ModelSpec) -> bool:
    """Whether the file is a model with this spec, which includes how it was trained."""
    try:
        with safe_open(path, "pt") as file:
            return (file.metadata() or {}).get("octoseg") == _header(spec)
    except (SafetensorError, OSError):
        return False


def load_model(model: str | Path, method: str | None = None, variant: str | None = None) -> Network:
    """A shipped model by name, a model file or a published checkpoint; on the CPU, ready to run."""
    path = model_path(model, method)
    network = _read(path) if path.suffix.lower() == SUFFIX else load_checkpoint(path, variant)
    if method not in (None, network.spec.method):
        raise ModelError(f"{path}: is a {network.spec.method} model, not a {method} one")
    for name, tensor in network.state_dict().items():
        if not tensor.sum().isfinite():
            raise ModelError(f"{path}: the tensor {name} is not finite")
    return network


def copied_tensors(file: Any) -> dict[str, torch.Tensor]:
    """safetensors maps its file, which Windows then refuses to replace or delete."""
    return {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118


def _header(spec: ModelSpec) -> str:
    return json.dumps({"version": FORMAT_VERSION, **asdict(spec)})


def _read(path: Path) -> Network:
    try:
        with safe_open(path, "pt") as file:
            spec = _parse_spec(path, file.metadata() or {})
            tensors = copied_tensors(file)
        # Built without memory, so that a header cannot ask for more than the file holds.
        with without_weights():
            network = build_network(spec)
        network.load_state_dict(tensors, assign=True)
    except (SafetensorError, OSError, ValueError, TypeError, KeyError, RuntimeError) as error:
        cause = " ".join(str(error).split())[:300]
        raise ModelError(f"{path}: not a usable Octoseg model ({cause})") from error
    return network.float().eval()


def _parse_spec(path: Path, metadata: dict[str, str]) -> ModelSpec:
    if "octoseg" not in metadata:
        raise ModelError(f"{path}: a safetensors file, but not an Octoseg model")
    fields = json.loads(metadata["octoseg"])
    if fields.pop("version") > FORMAT_VERSION:
        raise ModelError(f"{path}: made by a newer Octoseg; upgrade to use it")
    return _spec_of(fields)


def _spec_of(fields: dict[str, Any]) -> ModelSpec:
    fields["specialists"] = tuple(map(_spec_of, fields.get("specialists", ())))
    fields["classes"] = tuple(ClassSpec(**entry) for entry in fields["classes"])
    fields["features"] = tuple(fields["features"])
    spec = ModelSpec(**fields)
    if not (
        1 <= spec.levels <= MAX_LEVELS
        and 1 <= spec.blocks <= MAX_BLOCKS
        and 0 <= spec.coarse_blocks <= MAX_BLOCKS
        and spec.channel_step >= 0
        and spec.voxel_size > 0
        and spec.grouped_classes
    ):
        raise ValueError("its levels, blocks, widths, voxel size or classes are out of range")
    return spec
