"""Tensors that need be made only once. On a GPU, each would cost launches or a wait."""

from collections.abc import Callable, Iterable
from functools import lru_cache

import torch
from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

_derived = WeakIdKeyDictionary()


def constant(values: Iterable[float], like: Tensor) -> Tensor:
    """`like.new_tensor(values)`, shared by all callers."""
    return _constant(tuple(values), like.dtype, like.device)


@lru_cache(maxsize=256)
def _constant(values: tuple[float, ...], kind: torch.dtype, device: torch.device) -> Tensor:
    with torch.inference_mode(False):  # training may use it too
        return torch.tensor(values, dtype=kind, device=device)


def derived(make: Callable[[], Tensor], *weights: Tensor) -> Tensor:
    """What `make` makes of these weights. In inference it is kept until any of them changes."""
    if not torch.is_inference_mode_enabled() or any(weight.is_inference() for weight in weights):
        forget(weights[0])
        return make()
    state = [(weight.data_ptr(), weight._version) for weight in weights]
    kept = _derived.get(weights[0])
    if kept is None or kept[0] != state:
        kept = _derived[weights[0]] = state, make()
    return kept[1]


def forget(weight: Tensor) -> None:
    """For training, in which not every change of a tensor shows in its version."""
    _derived.pop(weight, None)
