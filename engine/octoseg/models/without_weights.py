"""Building a network's shapes alone, for weights that come from elsewhere."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch.overrides import TorchFunctionMode


@contextmanager
def without_weights() -> Iterator[None]:
    """New tensors take no memory."""
    with torch.device("meta"), _WithoutRandomDraws():
        yield


class _WithoutRandomDraws(TorchFunctionMode):
    """For a draw on the meta device, torch would import SymPy, which takes half a second."""

    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function.__name__.endswith("uniform_"):
            return args[0] if args else kwargs["tensor"]
        return function(*args, **(kwargs or {}))
