from dataclasses import replace

import numpy as np
import pytest
import torch

from octoseg.methods.dyco3d import decoder
from octoseg.methods.dyco3d.decoding import non_maximum_suppression
from octoseg.methods.dyco3d.network import DyCo3D
from octoseg.models.base import Model
from octoseg.models.class_scores import likeliest_classes
from octoseg.models.masks import Masks
from octoseg.models.outputs import Predictions
from octoseg.models.spec import ClassSpec, ModelSpec
from octoseg.pipeline.flattening import flatten
from octoseg.pipeline.grouping import group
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
    x = positions[:, 0]
    y = positions[:, 1]
    truth = (
        ((x < 20) & (y < 10))
        + 2 * ((x > 30) & (x < 50) & (y < 10))
        + 3 * ((x == 55.5) & (y == 4.5))
    )
    centres = torch.stack([positions[truth == number].mean(0) for number in range(4)])
    logits = torch.eye(3)[torch.tensor([0, 1, 1, 2])[truth]] * 20
    return positions, logits, centres[truth] - positions, truth


def votes_of(positions, logits, offsets, spec, settings):
    predictions = Predictions(features=logits, logits=logits, offsets=offsets)
    return select(Model(spec), positions, predictions, settings)


def as_sets(proposals):
    return [set(part.tolist()) for part in proposals.voxels.split(proposals.starts.diff().tolist())]


def test_the_pyramid_coarsens_only_the_large_class_and_its_inverse_restores_it(scene):
    *inputs, truth = scene
    big, small = classes = votes_of(*inputs, SPEC, SETTINGS)
    assert (big.level, len(big.voxels), len(big.votes)) == (2, 400, 100)
    assert (small.level, len(small.votes)) == (1, 1)
    assert as_sets(group(classes, SPEC, SETTINGS)) == [
        set((truth == n).nonzero()[:, 0].tolist()) for n in (1, 2, 3)
    ]


@pytest.mark.parametrize(("mean_voxels", "level"), [(200, 1), (2000, 2)])
def test_small_objects_hold_their_class_at_a_low_level(scene, mean_voxels, level):
    spec = replace(SPEC, classes=tuple(replace(c, mean_voxels=mean_voxels) for c in SPEC.classes))
    big, _ = votes_of(*scene[:3], spec, SETTINGS.changed({"cap_levels": True}))
    assert (big.level, big.is_capped) == (level, level == 1)


def test_naive_scaling_loses_the_small_object(scene):
    classes = votes_of(*scene[:3], SPEC, SETTINGS.changed({"scaling": "naive", "naive_level": 3}))
    assert [entry.level for entry in classes] == [3, 3]
    assert len(classes[0].voxels) > 400 and len(classes[1].voxels) == 0


def test_a_doubtful_voxel_votes_in_both_its_classes():
    logits = torch.tensor([[0.05, 0.6, 0.35]]).log()
    classes = votes_of(torch.zeros(1, 3), logits, torch.zeros(1, 3), SPEC, SETTINGS)
    assert as_sets(group(classes, SPEC, SETTINGS)) == [{0}, {0}]


def random_masks(members):
    pairs = (
        torch.tensor([(mask, voxel) for mask, voxels in enumerate(members) for voxel in voxels])
        .view(-1, 2)
        .long()
    )
    return Masks(torch.arange(len(members)) % 3, torch.linspace(1, 0.1, len(members)), *pairs.T)


MEMBERS = st.lists(st.sets(st.integers(0, 24), max_size=12), max_size=14)


@given(MEMBERS)
def test_flattening_equals_taking_the_masks_in_turn(members):
    expected = np.zeros(25, dtype=int)
    for voxels in members:
        free = [voxel for voxel in voxels if not expected[voxel]]
        if free and 2 * len(free) >= len(voxels):
            expected[free] = expected.max() + 1
    unclaimed = likeliest_classes(torch.tensor([[0.0, 0, 0, 9]] * 25))
    instance, semantic, _ = flatten(random_masks(members), 25).labels(unclaimed, 0)
    assert instance.tolist() == expected.tolist()
    assert torch.equal(semantic == 4, instance == 0)


@given(MEMBERS)
def test_suppression_equals_comparing_every_pair(members):
    kept = []
    for voxels in members:
        kept.append(
            not any(
                is_kept and len(voxels & other) > 0.3 * len(voxels | other)
                for is_kept, other in zip(kept, members, strict=False)
            )
        )
    assert non_maximum_suppression(random_masks(members), max_iou=0.3).tolist() == kept


def test_the_decoder_has_the_papers_177_weights_and_runs_alike_in_blocks(monkeypatch):
    monkeypatch.setattr(decoder, "BLOCKS_AT_ONCE", 2)
    torch.manual_seed(0)
    network = DyCo3D(SPEC)
    weights = torch.randn(4, 177)
    assert network.controller.out_features == 177
    cluster = torch.repeat_interleave(torch.tensor([70, 0, 1, 32]))
    inputs = torch.randn(len(cluster), 11)
    found = decoder.decode(weights, inputs, cluster)
    for row, row_weights, logit in zip(inputs, weights[cluster], found, strict=True):
        w1, w2, w3, b1, b2, b3 = row_weights.split([88, 64, 8, 8, 8, 1])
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
    network = DyCo3D(SPEC)
    clusters = group(votes_of(positions, logits, offsets, SPEC, SETTINGS), SPEC, SETTINGS)
    decoded = network.instance_head(positions, out, clusters)
    assert len(clusters) == count and len(decoded.logits) == 6 * count
    assert decoded.masks(SPEC, SETTINGS, 0).sizes.tolist() == [6] * count
    if count:
        decoded.logits.sum().backward()
        assert network.controller.bias.grad.abs().sum() > 0


def test_a_cluster_whose_first_voxel_ties_with_another_class_is_still_decoded():
    offsets = torch.randn(6, 3, generator=torch.manual_seed(0))
    logits = torch.tensor([[20, 20, 0.0]] + [[0, 20, 0]] * 5)
    out = Predictions(torch.zeros(6, 16), logits, offsets)
    clusters = group(votes_of(-offsets, logits, offsets, SPEC, SETTINGS), SPEC, SETTINGS)
    decoded = DyCo3D(SPEC).instance_head(-offsets, out, clusters)
    assert decoded.voxel_of_pair.sort().values.tolist() == [1, 2, 3, 4, 5]
