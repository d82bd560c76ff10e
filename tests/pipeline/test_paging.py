import os

import numpy as np

import octoseg
from octoseg.ops import paging


def test_outputs_in_temporary_files_give_the_same_labels_and_go_with_the_run(suburb, monkeypatch):
    scan = suburb[0].subset((abs(suburb[0].local_points[:, :2]) < 25).all(axis=1).nonzero()[0])
    expected = octoseg.Segmenter(scan, "aerial", device="cpu").run(memory_budget=0.01)
    monkeypatch.setattr(paging, "PAGED_FROM", 1)
    segmenter = octoseg.Segmenter(scan, "aerial", device="cpu")
    np.testing.assert_array_equal(segmenter.run(memory_budget=0.01).instance, expected.instance)
    assert len(paging._mappings) == (3 if hasattr(os, "posix_fallocate") else 0)
    del segmenter
    assert not paging._mappings
