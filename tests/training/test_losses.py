import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy

from octoseg.methods.dyco3d import paper as dyco3d_paper
from octoseg.methods.dyco3d.decoding import Decoded
from octoseg.methods.softgroup import schedules
from octoseg.methods.softgroup.refinement import Refined, RefinementScores
from octoseg.models.outputs import Predictions
from octoseg.models.proposals import Proposals
from octoseg.models.spec import ClassSpec, ModelSpec
from octoseg.scenes.world import Scene
from octoseg.training.batches import batch_of, concatenated
from octoseg.training.examples import Example
from octoseg.training.losses import backbone_losses
from octoseg.training.optimizer import Muon

SPEC = ModelSpec(
    "test", (ClassSpec("floor", False), ClassSpec("chair"), ClassSpec("table")), 1.0, ("constant",)
)
PAPER = schedules.PAPER["s3dis"]


@pytest.fixture
def batch():
    """Voxels in a row: a chair on 0-3, a table on 4-11, floor on 12-13 and two ignored."""
    points = np.column_stack([np.arange(16) + 0.5, np.full((16, 2), 0.5)]).astype(np.float32)
    semantic, instance = (
        np.repeat(values, [4, 8, 2, 2]).astype(np.int32) for values in ([2, 3, 1, 0], [5, 9, 0, -1])
    )
    return batch_of(Example(Scene(points, semantic, instance), np.eye(4, 3, -1, dtype=bool)), SPEC)


def proposals_of(*spans):
    sizes = torch.tensor([0, *map(len, spans)])
    return Proposals(
        torch.tensor([v for span in spans for v in span]).int(),
        sizes.cumsum(0).int(),
        torch.ones(len(spans)).long(),
    )


def test_scenes_keep_their_own_instances_and_keys_in_a_batch(batch):
    both = concatenated([batch, batch])
    assert both.instance.unique().tolist() == [-1, 0, 1, 2, 3, 4]
    assert both.instance_classes[1:].tolist() == [1, 2, 1, 2] and (both.keys.diff() > 0).all()


def test_voxel_losses_are_the_papers(batch):
    torch.manual_seed(0)
    out = Predictions(torch.zeros(16, 1), torch.randn(16, 3), torch.zeros(16, 3))
    weights = torch.tensor([1, 2, 5.0])
    found = backbone_losses(out, batch, weights, SPEC, PAPER)
    truth = torch.tensor([1] * 4 + [2] * 8 + [0, 0, -100, -100])
    assert found["semantic"] == pytest.approx(
        float(cross_entropy(out.logits, truth, weights)), rel=1e-5
    )
    assert found["offset"] == pytest.approx((4 + 16) / 12)
    assert "direction" not in found
    backwards = backbone_losses(
        replace(out, offsets=-batch.offsets), batch, weights, SPEC, dyco3d_paper.SCHEDULE
    )
    assert backwards["direction"] == pytest.approx(2)


def test_votes_must_agree_within_an_instance_and_not_between_two(batch):
    def loss_of(offsets):
        out = Predictions(torch.zeros(16, 1), torch.zeros(16, 3), offsets)
        schedule = replace(PAPER, has_cluster_loss=True)
        return float(backbone_losses(out, batch, torch.ones(3), SPEC, schedule)["cluster"])

    assert loss_of(batch.offsets) == pytest.approx(0, abs=1e-6)
    assert loss_of(batch.offsets + 5) == pytest.approx(0, abs=1e-6)
    assert loss_of(batch.offsets * 0) > 0.2
    # Both balls then hold all 12 voxels.
    dice = np.average([2 * 4 / (12 + 4), 2 * 8 / (12 + 8)], weights=[4 / 34, 8 / 38])
    assert loss_of(-batch.positions) == pytest.approx(1 - dice)


@pytest.mark.parametrize("matches_loosely", [False, True])
def test_refinement_losses_worked_by_hand(batch, matches_loosely):
    proposals = proposals_of(range(5), range(4, 6), range(14, 16))  # good, a fragment, unknown
    class_logits = torch.tensor([[0.5, 0.25, 0.25], [0.1, 0.3, 0.6], [1, 1, 1]]).log()
    scores = RefinementScores(class_logits, torch.full((3, 3), 0.5), torch.ones(9, 3))
    schedule = replace(PAPER, matches_loosely=matches_loosely)
    refined = Refined(proposals, cell_of_member=torch.arange(9), scores=scores)
    found = refined.losses(predictions=None, batch=batch, spec=SPEC, schedule=schedule)
    assert found["class"] == pytest.approx(
        -(math.log(0.5) + math.log(0.3 if matches_loosely else 0.6)) / 2
    )
    assert found["mask"] == pytest.approx((4 * math.log1p(1 / math.e) + math.log1p(math.e)) / 6)
    assert found["iou"] == pytest.approx((0.3**2 + 0.25**2) / 3 if matches_loosely else 0.3**2 / 2)


@pytest.mark.parametrize(("unknown_class", "is_wrong"), [(2, False), (3, True)])
def test_an_unnamed_instance_is_wrong_only_in_another_class(unknown_class, is_wrong):
    """A chair on voxels 0-3, and on 4-5 a chair or a table of which the data name no instance."""
    points = np.column_stack([np.arange(6) + 0.5, np.full((6, 2), 0.5)]).astype(np.float32)
    semantic = np.repeat([2, unknown_class], [4, 2]).astype(np.int32)
    instance = np.repeat([1, -1], [4, 2]).astype(np.int32)
    batch = batch_of(Example(Scene(points, semantic, instance), np.eye(4, 3, -1, dtype=bool)), SPEC)
    proposals = proposals_of(range(6), range(4, 6))
    sure_of_chairs = torch.tensor([[20.0, 0, 0]] * 2)
    scores = RefinementScores(sure_of_chairs, torch.ones(2, 3), torch.full((8, 3), 20.0))
    refined = Refined(proposals, cell_of_member=torch.arange(8), scores=scores)
    found = refined.losses(predictions=None, batch=batch, spec=SPEC, schedule=PAPER)
    assert {name: bool(loss > 0.01) for name, loss in found.items()} == dict.fromkeys(
        found, is_wrong
    )


def test_decoder_losses_worked_by_hand(batch):
    clusters = proposals_of(range(3), range(12, 14))  # in the chair, and on the floor
    decoded = Decoded(
        clusters,
        torch.tensor([0] * 6 + [1] * 2),
        torch.tensor([*range(6), 12, 13]),
        torch.zeros(8),
        torch.ones(8),
    )
    out = Predictions(torch.zeros(16, 1), torch.eye(3)[[1] * 16], torch.zeros(16, 3))
    found = decoded.losses(out, batch, SPEC, dyco3d_paper.SCHEDULE)
    assert found["mask"] == pytest.approx(math.log(2))
    assert found["dice"] == pytest.approx(1 - 2 * 2 / (1.5 + 4), abs=1e-5)


def test_the_papers_schedules():
    assert PAPER.phase(0) == (1, False, False) and PAPER.phase(0.5) == (1, True, True)
    assert PAPER.phase(0.7501).rate_share == pytest.approx(0.5)
    stpls3d = schedules.PAPER["stpls3d"]
    assert stpls3d.phase(39.5 / 128) == (1, True, False) and stpls3d.passes == 512
    assert [
        dyco3d_paper.SCHEDULE.phase(step / 30_000).trains_instance_head for step in (5999, 6001)
    ] == [
        False,
        True,
    ]


def test_muon_evens_out_the_singular_values():
    torch.manual_seed(0)
    weights = [torch.nn.Parameter(torch.zeros(27, width, 32)) for width in (16, 32)]
    for weight, scale in zip(weights, (1, 1000), strict=True):
        weight.grad = torch.randn_like(weight) * torch.logspace(-5, -4, 32) * scale
    Muon(weights, lr=1, weight_decay=0).step()
    for weight in weights:
        values = torch.linalg.svdvals(weight.flatten(0, 1))
        assert 0.6 < values.min() < values.max() < 1.25
        assert (weight * weight.grad).sum() < 0
