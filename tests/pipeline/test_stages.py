from dataclasses import replace

import numpy as np
import pytest
import torch

from octoseg.models.base import Predictions
from octoseg.models.dyco3d import DyCo3D
from octoseg.models.spec import ClassSpec, ModelSpec
from octoseg.pipeline import decoding
from octoseg.pipeline.flattening import flatten, likeliest_classes
from octoseg.pipeline.grouping import group
from octoseg.pipeline.masks import Masks
from octoseg.pipeline.selection import select
from octoseg.settings import Settings
from tests.seeded import given, st

SPEC = ModelSpec(
    "test", (ClassSpec("floor", False), ClassSpec("big"), ClassSpec("small")), 1.0, ("constant",)
)
SETTINGS = Settings(
    base_size=1, radius=0.5, min_size=1, pyramid_thresholds=(100, 1000), cap_levels=False
)


@pytest.fixture
def scene():
    """A floor with two 20 x 10 objects and one of a single voxel, all voting perfectly."""
    positions = torch.cartesian_prod(torch.arange(60.0), torch.arange(12.0), torch.zeros(1)) + 0.5
    x, y = positions[:, 0], positions[:, 1]
    truth = (
        ((x < 20) & (y < 10))
        + 2 * ((x > 30) & (x < 50) & (y < 10))
        + 3 * ((x == 55.5) & (y == 4.5))
    )
    centres = torch.stack([positions[truth == number].mean(0) for number in range(4)])
    logits = torch.eye(3)[torch.tensor([0, 1, 1, 2])[truth]] * 20
    return positions, logits, centres[truth] - positions, truth


def as_sets(proposals):
    return [set(part.tolist()) for part in proposals.voxels.split(proposals.starts.diff().tolist())]


def test_the_pyramid_coarsens_only_the_large_class_and_its_inverse_restores_it(scene):
    *inputs, truth = scene
    big, small = classes = select(*inputs, SPEC, SETTINGS)
    assert (big.level, len(big.voxels), len(big.votes)) == (2, 400, 100)
    assert (small.level, len(small.votes)) == (1, 1)
    assert as_sets(group(classes, SPEC, SETTINGS)) == [
        set((truth == n).nonzero()[:, 0].tolist()) for n in (1, 2, 3)
    ]


@pytest.mark.parametrize(("mean_voxels", "level"), [(200, 1), (2000, 2)])
def test_small_objects_hold_their_class_at_a_low_level(scene, mean_voxels, level):
    spec = replace(SPEC, classes=tuple(replace(c, mean_voxels=mean_voxels) for c in SPEC.classes))
    big, _ = select(*scene[:3], spec, SETTINGS.changed({"cap_levels": True}))
    assert (big.level, big.is_capped) == (level, level == 1)


def test_naive_scaling_loses_the_small_object(scene):
    classes = select(*scene[:3], SPEC, SETTINGS.changed({"scaling": "naive", "naive_level": 3}))
    assert [entry.level for entry in classes] == [3, 3]
    assert len(classes[0].voxels) > 400 and len(classes[1].voxels) == 0


def test_a_doubtful_voxel_votes_in_both_its_classes():
    logits = torch.tensor([[0.05, 0.6, 0.35]]).log()
    classes = select(torch.zeros(1, 3), logits, torch.zeros(1, 3), SPEC, SETTINGS)
    assert as_sets(group(classes, SPEC, SETTINGS)) == [{0}, {0}]


def random_masks(members):
    pairs = (
        torch.tensor([(mask, voxel) for mask, own in enumerate(members) for voxel in own])
        .view(-1, 2)
        .long()
    )
    return Masks(torch.arange(len(members)) % 3, torch.linspace(1, 0.1, len(members)), *pairs.T)


MEMBERS = st.lists(st.sets(st.integers(0, 24), max_size=12), max_size=14)


@given(MEMBERS)
def test_flattening_equals_taking_the_masks_in_turn(members):
    expected = np.zeros(25, dtype=int)
    for own in members:
        free = [voxel for voxel in own if not expected[voxel]]
        if free and 2 * len(free) >= len(own):
            expected[free] = expected.max() + 1
    unclaimed = likeliest_classes(torch.tensor([[0.0, 0, 0, 9]] * 25))
    instance, semantic, _ = flatten(random_masks(members), 25).labels(unclaimed, 0)
    assert instance.tolist() == expected.tolist()
    assert torch.equal(semantic == 4, instance == 0)


@given(MEMBERS)
def test_suppression_equals_comparing_every_pair(members):
    kept = []
    for own in members:
        kept.append(
            not any(
                is_kept and len(own & other) > 0.3 * len(own | other)
                for is_kept, other in zip(kept, members, strict=False)
            )
        )
    assert decoding._survivors(random_masks(members), 0.3).tolist() == kept


def test_the_decoder_has_the_papers_177_weights_and_runs_alike_in_blocks(monkeypatch):
    monkeypatch.setattr(decoding, "BLOCKS_AT_ONCE", 2)
    torch.manual_seed(0)
    network, weights = DyCo3D(SPEC), torch.randn(4, 177)
    assert network.controller.out_features == 177
    cluster = torch.repeat_interleave(torch.tensor([70, 0, 1, 32]))
    inputs = torch.randn(len(cluster), 11)
    found = decoding._decode_in_blocks(network, weights, inputs, cluster, lambda done: None)
    for row, own, logit in zip(inputs, weights[cluster], found, strict=True):
        w1, w2, w3, b1, b2, b3 = own.split([88, 64, 8, 8, 8, 1])
        expected = w3 @ (w2.view(8, 8) @ (w1.view(8, 11) @ row + b1).relu() + b2).relu() + b3[0]
        torch.testing.assert_close(logit, expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("count", [0, 1, 3000])
def test_decoding_any_number_of_clusters_stays_local_and_has_gradients(count):
    torch.manual_seed(0)
    centres = (
        torch.cartesian_prod(torch.arange(60.0), torch.arange(50.0), torch.zeros(1))[:count] * 30
    )
    offsets = torch.randn(count * 6 + 5, 3)
    positions = torch.cat([centres.repeat_interleave(6, dim=0), torch.zeros(5, 3)]) - offsets
    logits = torch.eye(3)[[1] * count * 6 + [0] * 5] * 20
    out = Predictions(torch.randn(len(logits), 16), logits, offsets)
    network, clusters = (
        DyCo3D(SPEC),
        group(select(positions, logits, offsets, SPEC, SETTINGS), SPEC, SETTINGS),
    )
    decoded = decoding.decode(network, positions, out, clusters)
    assert len(clusters) == count and len(decoded.logits) == 6 * count
    assert decoded.masks(SPEC, SETTINGS, 0).sizes.tolist() == [6] * count
    if count:
        decoded.logits.sum().backward()
        assert network.controller.bias.grad.abs().sum() > 0


def test_a_cluster_whose_first_voxel_ties_with_another_class_is_still_decoded():
    offsets = torch.randn(6, 3, generator=torch.manual_seed(0))
    logits = torch.tensor([[20, 20, 0.0]] + [[0, 20, 0]] * 5)
    out = Predictions(torch.zeros(6, 16), logits, offsets)
    clusters = group(select(-offsets, logits, offsets, SPEC, SETTINGS), SPEC, SETTINGS)
    decoded = decoding.decode(DyCo3D(SPEC), -offsets, out, clusters)
    assert decoded.voxel_of_pair.sort().values.tolist() == [1, 2, 3, 4, 5]
