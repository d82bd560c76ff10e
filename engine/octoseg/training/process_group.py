"""Training in several processes, as started by `torchrun`. Alone, all of this does nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import distributed, nn

from octoseg.ops.placement import Placement, choose_placement


@dataclass(frozen=True)
class ProcessGroup:
    rank: int
    size: int
    placement: Placement

    def average_gradients(self, network: nn.Module) -> None:
        """By hand, because a process that found no proposal has no gradient for the refinement."""
        if self.size == 1:
            return
        weights = [weight for weight in network.parameters() if weight.requires_grad]
        flat = torch.cat(
            [(torch.zeros_like(w) if w.grad is None else w.grad).flatten() for w in weights]
        )
        distributed.all_reduce(flat)
        for weight, gradient in zip(
            weights, (flat / self.size).split([w.numel() for w in weights]), strict=True
        ):
            weight.grad = gradient.view_as(weight)

    def agree_on(self, seconds: float) -> float:
        """The first process's clock, so that all take the same rate and stop at the same step."""
        if self.size == 1:
            return seconds
        shared = torch.tensor(seconds, dtype=torch.float64, device=self.placement.device)
        distributed.broadcast(shared, src=0)
        return float(shared)


@contextmanager
def join_process_group(device: str, backend: str) -> Iterator[ProcessGroup]:
    if "LOCAL_RANK" not in os.environ:
        yield ProcessGroup(rank=0, size=1, placement=choose_placement(device, backend))
        return
    if device != "cpu" and torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    placement = choose_placement(device, backend)
    distributed.init_process_group("nccl" if placement.device.type == "cuda" else "gloo")
    try:
        yield ProcessGroup(
            rank=distributed.get_rank(), size=distributed.get_world_size(), placement=placement
        )
    finally:
        distributed.destroy_process_group()
