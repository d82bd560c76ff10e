"""Tensors named and laid out as in the SoftGroup authors' program, turned into ours."""

import re
from collections.abc import Mapping

from torch import Tensor

_RENAMES = [
    (r"^input_conv\.0\.weight", "stem"),
    (r"^output_layer\.0", "unet.norm"),
    (r"^tiny_unet_outputlayer\.0", "tiny_unet.norm"),
    (r"^(semantic|offset)_linear\.3", r"\1_head.2"),
    (r"^(semantic|offset|mask)_linear", r"\1_head"),
    (r"^cls_linear", "class_head"),
    (r"^iou_score_linear", "iou_head"),
    (r"conv_branch\.0", "first.norm"),
    (r"conv_branch\.2", "first"),
    (r"conv_branch\.3", "second.norm"),
    (r"conv_branch\.5", "second"),
    (r"i_branch\.0\.weight", "shortcut"),
    (r"conv\.0", "conv.norm"),
    (r"conv\.2", "conv"),
    (r"\.block(\d)", r".\1"),
]
_PARTS = {"blocks": "heads", "blocks_tail": "tails", "conv": "downs", "deconv": "ups"}


def from_authors(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """A state dict for `SoftGroup` from one with spconv 2's (out, x, y, z, in) weights."""
    return {
        _our_name(name): tensor.flatten(1, 3).permute(1, 2, 0) if tensor.ndim == 5 else tensor
        for name, tensor in tensors.items()
    }


def _our_name(name: str) -> str:
    for pattern, replacement in _RENAMES:
        name = re.sub(pattern, replacement, name)
    # They nest each level inside the last as `u`; we number them.
    return re.sub(
        rf"unet\.((?:u\.)*)({'|'.join(_PARTS)})\.",
        lambda match: f"unet.{_PARTS[match[2]]}.{len(match[1]) // 2}.",
        name,
    )
