from dataclasses import replace

import pytest
import torch

from octoseg.models.base import Model
from octoseg.models.masks import Masks
from octoseg.models.outputs import Predictions
from octoseg.models.spec import ClassSpec, ModelSpec
from octoseg.pipeline.completion import completed
from octoseg.pipeline.elements import Elements
from octoseg.pipeline.flattening import flatten
from octoseg.pipeline.grouping import group
from octoseg.pipeline.selection import select
from octoseg.pipeline.voxels import Voxels
from octoseg.settings import Settings

HOUSE = ClassSpec("house", mean_voxels=100, is_crowded=True, is_upright=True)
SETTINGS = Settings(base_size=1, radius=0.5, min_size=5, min_share=0)


def instances_of(roofs, house=HOUSE, min_confidence=0.2):
    """The ids on each roof. A roof is a voxel count, where they vote, and a confidence."""
    spec = ModelSpec("test", (ClassSpec("ground", False), house), 1.0, ("constant",))
    sizes, centres, confidences = map(torch.tensor, zip(*roofs, strict=True))
    roof = torch.repeat_interleave(sizes)
    rows = torch.arange(len(roof))
    offsets = torch.rand(len(roof), 3, generator=torch.Generator().manual_seed(0))
    positions = centres[roof] - offsets
    logits = torch.tensor([0, 20.0]).expand(len(roof), 2)
    predictions = Predictions(features=logits, logits=logits, offsets=offsets)
    elements = Elements(spec, Voxels(rows, positions, logits, rows.int()), predictions)
    masks = Masks.ranked(torch.ones_like(sizes), confidences, roof, rows)
    panoptic = completed(flatten(masks, len(roof)), elements, SETTINGS)
    instance = next(panoptic.labels(elements.unclaimed, min_confidence))
    return [part.unique().tolist() for part in instance.split(sizes.tolist())]


SURE = (100, (0, 0, 0), 0.9)


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        pytest.param((40, (2, 0, 9), 0.05), 1, id="a rejected part joins its house"),
        pytest.param((40, (6, 0, 0), 0.05), 2, id="a rejected neighbour is a house"),
        pytest.param((3, (6, 0, 0), 0.8), 1, id="a scrap joins a house nearby"),
        pytest.param((3, (50, 0, 0), 0.8), 0, id="a lone scrap is no house"),
        pytest.param((8, (50, 0, 0), 0.8), 2, id="a shed stays"),
    ],
)
def test_what_becomes_of_a_second_roof(other, expected):
    assert instances_of([SURE, other]) == [[1], [expected]]


def test_a_rejected_roof_is_a_house_of_the_least_confidence_even_alone():
    rejected = [(40, (0, 0, 0), 0.05)]
    assert instances_of(rejected) == [[1]]
    assert instances_of(rejected, min_confidence=0.21) == [[0]]


def test_other_classes_are_left_as_they_were():
    roofs = [SURE, (40, (2, 0, 9), 0.05), (3, (50, 0, 0), 0.8)]
    assert instances_of(roofs, house=replace(HOUSE, is_upright=False)) == [[1], [0], [2]]


def proposal_count(votes, spread, house=HOUSE):
    spec = ModelSpec("test", (house,), 1.0, ("constant",))
    offsets = torch.tensor([0, spread, 0.0]).repeat(len(votes), 1)
    predictions = Predictions(features=offsets, logits=offsets[:, :1], offsets=offsets)
    classes = select(Model(spec), votes - offsets, predictions, SETTINGS)
    return len(group(classes, spec, SETTINGS))


def test_upright_objects_are_grouped_in_plan():
    votes = torch.tensor([[0, 0, 0], [0, 0, 9.0]]).repeat(20, 1)
    assert proposal_count(votes, spread=1) == 1
    assert proposal_count(votes, spread=1, house=replace(HOUSE, is_upright=False)) == 2


@pytest.mark.parametrize(
    ("between", "spread", "expected"),
    [
        pytest.param(5, 2, 2, id="two houses"),
        pytest.param(5, 8, 1, id="a hall, by its long offsets"),
        pytest.param(38, 2, 1, id="a ridge without a valley"),
    ],
)
def test_which_peaks_are_objects(between, spread, expected):
    counts = torch.tensor([40, 44, 40, between, between, between, 40, 42, 40])
    votes = torch.repeat_interleave(counts)[:, None] * torch.tensor([0.75, 0, 0]) + 0.2
    assert proposal_count(votes, spread) == expected
