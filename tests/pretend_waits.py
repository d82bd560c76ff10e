"""How often a run waits for the device. Only for: pytest -p tests.pretend_gpu THIS_FILE"""

import sys
import time
from collections import Counter
from pathlib import Path

import torch
from torch.utils._python_dispatch import TorchDispatchMode

import octoseg
from tests import pretend_gpu
from tests.pretend_gpu import INDEXING, is_flagged, tensors_in

MOST_WAITS = 56  # besides those of the `torch` back end, which is only for old cards
# The host needs their result, or its size.
BLOCKING = (
    "item", "is_nonzero", "_local_scalar_dense", "equal", "nonzero", "masked_select", "bincount",
    "_unique2", "unique_dim", "unique_consecutive",
)  # fmt: skip


class Waits(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.by_file = Counter()

    def count(self):
        pretend_gpu.Event.last_wait = time.perf_counter()
        frame = sys._getframe()
        while not frame.f_globals["__name__"].startswith("octoseg."):
            frame = frame.f_back
        self.by_file[Path(frame.f_code.co_filename).name] += 1

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        name = function.overloadpacket.__name__
        is_masked = name in INDEXING and torch.bool in [t.dtype for t in tensors_in(args[1])]
        is_unsized = name == "repeat_interleave" and "output_size" not in kwargs
        if (name in BLOCKING or is_masked or is_unsized) and any(map(is_flagged, tensors_in(args))):
            self.count()
        return function(*args, **kwargs)


def test_a_run_seldom_waits(suburb, monkeypatch):
    scan = suburb[0].subset((abs(suburb[0].local_points[:, :2]) < 25).all(axis=1).nonzero()[0])
    warm = octoseg.Segmenter(scan, "aerial", device="cuda")
    warm.run()
    waits = Waits()
    plain_moved = pretend_gpu.moved
    plain_new_tensor = torch.Tensor.new_tensor
    plain_tolist = torch.Tensor.tolist

    def moved(tensor, to_gpu, **options):
        if is_flagged(tensor) != to_gpu:
            waits.count()
        return plain_moved(tensor, to_gpu, **options)

    def tolist(tensor):
        if is_flagged(tensor) and sys._getframe(1).f_globals["__name__"].startswith("octoseg."):
            waits.count()
        return plain_tolist(tensor)

    def new_tensor(tensor, *arguments, **options):
        if is_flagged(tensor):
            waits.count()
        return plain_new_tensor(tensor, *arguments, **options)

    monkeypatch.setattr(torch.Tensor, "new_tensor", new_tensor)
    monkeypatch.setattr(pretend_gpu, "moved", moved)
    monkeypatch.setattr(torch.Tensor, "tolist", tolist)
    monkeypatch.setattr(torch.cuda, "synchronize", lambda device=None: waits.count())
    with waits:
        assert octoseg.Segmenter(scan, warm.model, device="cuda").run().instances
    assert waits.by_file.pop("plain.py") < 150
    assert 0 < waits.by_file.total() <= MOST_WAITS, waits.by_file
