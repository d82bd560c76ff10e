"""Model files: safetensors, with the model's spec as JSON in the header."""

import json
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from octoseg.errors import ModelError
from octoseg.models.catalogue import model_path
from octoseg.models.softgroup import SoftGroup
from octoseg.models.spec import ClassSpec, ModelSpec
from octoseg.safe_write import replacing

FORMAT_VERSION = 1
HALF_PRECISION_FROM = 4096  # values; it halves the file, and small tensors are the sensitive ones


def save_model(network: SoftGroup, path: Path) -> None:
    tensors = {
        name: (tensor.half() if tensor.numel() >= HALF_PRECISION_FROM else tensor)
        .cpu()
        .contiguous()
        for name, tensor in network.state_dict().items()
    }
    header = json.dumps({"version": FORMAT_VERSION, **asdict(network.spec)})
    with replacing(path, ModelError) as stream:
        stream.write(save(tensors, {"octoseg": header}))


def load_model(model: str | Path, method: str = "softgroup") -> SoftGroup:
    """A shipped model by name, or a model file, on the CPU and ready to evaluate."""
    path = model_path(model, method)
    try:
        with safe_open(path, "pt") as file:
            spec = _parse_spec(path, file.metadata() or {})
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        # Built without memory, so that a header cannot ask for more than the file holds.
        with torch.device("meta"):
            network = SoftGroup(spec)
        network.load_state_dict(tensors, assign=True)
    except (SafetensorError, OSError, ValueError, TypeError, KeyError, RuntimeError) as error:
        cause = " ".join(str(error).split())
        raise ModelError(f"{path}: not a usable Octoseg model ({cause})") from error
    return network.float().eval()


def _parse_spec(path: Path, metadata: dict[str, str]) -> ModelSpec:
    if "octoseg" not in metadata:
        raise ModelError(f"{path}: a safetensors file, but not an Octoseg model")
    fields = json.loads(metadata["octoseg"])
    if fields.pop("version") > FORMAT_VERSION:
        raise ModelError(f"{path}: made by a newer Octoseg; upgrade to use it")
    fields["classes"] = tuple(ClassSpec(**entry) for entry in fields["classes"])
    fields["features"] = tuple(fields["features"])
    return ModelSpec(**fields)
