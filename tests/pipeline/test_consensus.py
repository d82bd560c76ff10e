import numpy as np
import pytest
import torch

from octoseg import Scan, Segmenter
from octoseg.metrics.precision import pooled_ap50
from octoseg.pipeline.consensus import MIN_IOU, MIN_SHARE, agreed_masks
from octoseg.pipeline.flattening import flatten, numbered
from octoseg.pipeline.rotations import rotation_count
from octoseg.settings import Settings


def run_of(owner, classes, confidences):
    """An owner of -1 is none."""
    owner = torch.tensor(owner)
    return numbered(
        owner.masked_fill(owner < 0, len(classes)),
        classes=torch.tensor([*classes, -1], dtype=torch.int32),
        confidences=torch.tensor([*confidences, -1], dtype=torch.float32),
    )


def test_a_merge_a_class_and_a_false_object_are_outvoted():
    apart = run_of([0] * 10 + [1] * 10 + [-1] * 5, classes=[3, 3], confidences=[0.8, 0.8])
    other_class = run_of([0] * 10 + [1] * 10 + [-1] * 5, classes=[3, 5], confidences=[0.8, 0.8])
    wrong = run_of([0] * 20 + [1] * 5, classes=[3, 4], confidences=[0.9, 0.7])
    agreed = flatten(agreed_masks([wrong, apart, other_class, apart]), 25)
    is_kept = agreed.confidences >= 0.2
    assert (agreed.ids * is_kept)[agreed.owner].tolist() == [1] * 10 + [2] * 10 + [0] * 5
    assert agreed.classes[is_kept & (agreed.ids > 0)].unique().tolist() == [3]


@pytest.mark.parametrize("seed", range(5))
def test_the_masks_are_those_of_plain_loops(seed):
    rng = np.random.default_rng(seed)
    runs = [
        run_of(np.sort(rng.integers(-1, 5, 60)), rng.integers(1, 4, 5), rng.random(5))
        for _ in range(4)
    ]
    instances = [
        ((run.owner == row).numpy(), float(run.confidences[row]), int(run.classes[row]) - 1, run)
        for run in runs
        for row in run.owner.unique()[:-1]
    ]

    def support(mask):
        ious = np.array([(mask & other).sum() / (mask | other).sum() for other, *_ in instances])
        best = [np.argmax(ious * [entry[3] is run for entry in instances]) for run in runs]
        is_match = np.isin(np.arange(len(ious)), best) & (ious > MIN_IOU)
        return ious * is_match * [entry[1] for entry in instances]

    expected = []
    for members, *_ in instances:
        mask = np.average([entry[0] for entry in instances], 0, support(members)) > MIN_SHARE
        by_class = np.bincount([entry[2] for entry in instances], support(mask))
        expected.append(((by_class.sum() + by_class.max()) / 8, by_class.argmax(), mask))
    expected.sort(key=lambda entry: -entry[0])
    masks = agreed_masks(runs)
    assert masks.confidences.tolist() == pytest.approx([entry[0] for entry in expected])
    for index, (_, label, mask) in enumerate(expected):
        assert masks.classes[index] == label
        voxels = masks.voxel_of_pair[masks.mask_of_pair == index]
        assert sorted(voxels.tolist()) == np.flatnonzero(mask).tolist()


def test_runs_that_found_nothing_agree_on_nothing():
    assert len(agreed_masks([run_of([-1] * 4, [], [])] * 3)) == 0


@pytest.mark.parametrize(
    ("changes", "voxels", "count"),
    [
        ({"rotations": 0}, 50_000, 8),
        ({"rotations": 0}, 400_000, 3),
        ({"rotations": 0}, 400_001, 1),
        ({"rotations": 4}, 5_000_000, 4),
        ({"rotations": 4, "late_devoxelization": False}, 50_000, 1),
        ({}, 50_000, 1),
    ],
)
def test_the_number_of_rotations(all_rotations, changes, voxels, count):
    assert rotation_count(Settings().changed(changes), voxels) == count


def test_regrouping_reuses_every_rotation_s_backbone_whatever_the_order_of_points(room):
    scan, labels = room
    segmenter = Segmenter(scan, "indoor", device="cpu")
    passes = []
    segmenter.model.unet.register_forward_hook(lambda *_: passes.append(1))
    done = []
    result = segmenter.run(rotations=3, progress=lambda _, share: done.append(share))
    assert pooled_ap50([(result, labels)]) > 0.65
    assert done == sorted(done) and done[-1] <= 1
    changed = segmenter.fork().run(rotations=3, radius=0.08)
    assert len(passes) == 3

    order = np.random.default_rng(0).permutation(len(scan))
    shuffled = Scan.of_points(np.column_stack([scan.fields[axis][order] for axis in "xyz"]))
    fresh = Segmenter(shuffled, "indoor", device="cpu").run(rotations=3, radius=0.08)
    assert (fresh.instance == changed.instance[order]).all()
