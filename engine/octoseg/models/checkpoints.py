"""Reading the SoftGroup authors' checkpoints: strictly, and nothing but their tensors."""

import re
from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor

from octoseg.errors import AmbiguousModelError, ModelError
from octoseg.models import published
from octoseg.models.base import Network, build_network
from octoseg.models.spec import ModelSpec
from octoseg.models.without_weights import without_weights

CLASS_LAYER = "semantic_linear.3.weight"
FIRST_LAYER = "input_conv.0.weight"
_OLD_NAMES = {
    "intra_ins_unet": "tiny_unet",
    "intra_ins_outputlayer": "tiny_unet_outputlayer",
    "score_linear": "iou_score_linear",
}
_PARTS = {"heads": "blocks.block", "tails": "blocks_tail.block", "downs": "conv.", "ups": "deconv."}
_OURS_TO_THEIRS = [
    (r"^stem", FIRST_LAYER),
    (r"^unet\.norm", "output_layer.0"),
    (r"^tiny_unet\.norm", "tiny_unet_outputlayer.0"),
    (r"^(semantic|offset)_head\.2", r"\1_head.3"),
    (r"^(semantic|offset|mask)_head", r"\1_linear"),
    (r"^class_head", "cls_linear"),
    (r"^iou_head", "iou_score_linear"),
    (r"first\.norm", "conv_branch.0"),
    (r"first", "conv_branch.2"),
    (r"second\.norm", "conv_branch.3"),
    (r"second", "conv_branch.5"),
    (r"shortcut", "i_branch.0.weight"),
    (r"conv\.norm", "conv.0"),
    (r"conv\.weight", "conv.2.weight"),
]


def load_checkpoint(path: Path, variant: str | None = None) -> Network:
    """The data set is told from the tensors' shapes. `variant` is needed for S3DIS alone."""
    tensors = read_tensors(path)
    by_class_count = {len(spec.classes): spec for spec in published.SPECS.values()}
    shape = tuple(_tensor(path, tensors, CLASS_LAYER).shape)
    if not shape or shape[0] not in by_class_count:
        raise ModelError(
            f"{path}: {CLASS_LAYER} is {shape}, which fits none of ScanNet, S3DIS and STPLS3D"
        )
    spec = by_class_count[shape[0]]
    if spec is published.S3DIS:
        if variant not in published.S3DIS_VARIANTS:
            raise AmbiguousModelError(
                f"{path}: the two S3DIS checkpoints look alike; say which this is "
                "with --variant softgroup or --variant softgroup++",
                tuple(published.S3DIS_VARIANTS),
            )
        spec = published.S3DIS_VARIANTS[variant]
    with without_weights():
        network = build_network(spec)
    wanted = network.state_dict()
    network.load_state_dict(converted(path, tensors, wanted, spec), assign=True)
    if extra := set(tensors) - set(map(their_name, wanted)):
        raise ModelError(f"{path}: has a tensor {min(extra)}, which the {spec.name} network lacks")
    return network.float().eval()


def read_tensors(path: Path) -> dict[str, Tensor]:
    try:
        saved = torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # what a broken pickle raises is not documented
        raise ModelError(
            f"{path}: not a model file, or one that holds more than tensors"
        ) from error
    named = saved.get("net", saved) if isinstance(saved, Mapping) else None
    if not isinstance(named, Mapping) or not all(
        isinstance(value, Tensor) for value in named.values()
    ):
        raise ModelError(f"{path}: not a SoftGroup checkpoint: it has no tensors under 'net'")
    tensors = {}
    for name, tensor in named.items():
        part, dot, rest = str(name).removeprefix("module.").partition(".")
        tensors[_OLD_NAMES.get(part, part) + dot + rest] = tensor
    return tensors


def converted(
    path: Path, tensors: Mapping[str, Tensor], wanted: Mapping[str, Tensor], spec: ModelSpec
) -> dict[str, Tensor]:
    """Their tensors under the names and in the shapes of `wanted`."""
    # Where the library that saved it keeps a weight's (x, y, z, in, out).
    first = _tensor(path, tensors, FIRST_LAYER).shape
    if first[4:] == (spec.channels,):
        axes = (0, 1, 2, 3, 4)  # spconv 1
    elif first[3:4] == (spec.channels,):
        axes = (0, 1, 2, 4, 3)  # early spconv 2
    else:
        axes = (1, 2, 3, 4, 0)  # spconv 2
    ours = {}
    for name, like in wanted.items():
        tensor = _tensor(path, tensors, their_name(name))
        shape = list(like.shape)
        if like.ndim == 3:
            sides = [round(shape[0] ** (1 / 3))] * 3 + shape[1:]
            shape = [sides[axes.index(axis)] for axis in range(5)]
        if list(tensor.shape) != shape:
            raise ModelError(
                f"{path}: {their_name(name)} is {tuple(tensor.shape)}, not {tuple(shape)}"
            )
        ours[name] = (tensor.permute(axes).flatten(0, 2) if like.ndim == 3 else tensor).contiguous()
    return ours


def their_name(name: str) -> str:
    # We number the levels; they nest each inside the last as `u`.
    name = re.sub(
        rf"({'|'.join(_PARTS)})\.(\d+)\.",
        lambda match: "u." * int(match[2]) + _PARTS[match[1]],
        name,
    )
    for pattern, replacement in _OURS_TO_THEIRS:
        name = re.sub(pattern, replacement, name)
    return name


def _tensor(path: Path, tensors: Mapping[str, Tensor], name: str) -> Tensor:
    if name not in tensors:
        raise ModelError(f"{path}: the tensor {name} is missing")
    return tensors[name]
