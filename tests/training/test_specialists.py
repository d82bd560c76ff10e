import numpy as np
import pytest
import torch

import octoseg
from octoseg.errors import OverwriteError
from octoseg.labels.labels import Labels
from octoseg.models.files import load_model
from octoseg.progress import no_tick
from octoseg.scan.colors import CHANNELS
from octoseg.training.recipe import Recipe
from octoseg.training.teaching.crops import instance_members
from octoseg.training.teaching.division import divide
from octoseg.training.teaching.labelled_scan import LabelledScan
from octoseg.training.teaching.specialists.fitting import prepare_specialist
from octoseg.training.teaching.teacher import teach_by
from tests.benchmarks.small_objects import matches, only
from tests.training.novelties import lawn_with_heaps


@pytest.fixture(scope="module")
def lawn():
    """Six of the eight heaps are labelled."""
    scan, truth = lawn_with_heaps(count=8, seed=0)
    return LabelledScan(scan, only(truth, ids=range(1, 7))), truth


def divided(labelled):
    return divide([labelled], load_model("aerial"), fields=None, backend="native", tick=no_tick)


@pytest.fixture(scope="module")
def taught(lawn, tmp_path_factory):
    output = tmp_path_factory.mktemp("specialists") / "heaps.safetensors"
    return teach_by(Recipe((), "aerial", steps=90), [lawn[0]], output)


def test_small_heaps_are_told_by_their_colour_and_nothing_is_forgotten(taught):
    scan, truth = lawn_with_heaps(count=6, seed=1)
    result = octoseg.Segmenter(scan, taught.path).run()
    is_heap = result.semantic == result.classes.index("heap")
    found = matches(instance_members(result.instance * is_heap).values(), truth.instance)
    assert sorted(found[:6]) == [1, 2, 3, 4, 5, 6]
    assert taught.verdict[0].startswith("The new model is better: of 1 object held back")
    assert taught.new_classes == ("heap",) and taught.state.step == 90
    assert torch.equal(load_model(taught.path).stem, load_model("aerial").stem)


def test_a_later_teaching_keeps_a_specialist_or_goes_on_with_it(taught, lawn, suburb, tmp_path):
    scan, truth = suburb
    houses = [entry.id for entry in truth.instances if truth.classes[entry.semantic] == "building"]
    other = LabelledScan(scan, only(truth, ids=houses[:1]))
    division = divide([other], load_model(taught.path), fields=None, backend="native", tick=no_tick)
    assert len(division.kept) == 1 and division.needs_main and not division.plans
    steps = []
    again = teach_by(
        Recipe((), str(taught.path), steps=4),
        [lawn[0], other],
        tmp_path / "again.safetensors",
        on_step=lambda state: steps.append(state.done),
    )
    assert steps == [0.25, 0.5, 0.75, 1] and not again.new_classes
    result = octoseg.Segmenter(lawn[0].scan, again.path).run()
    assert result.classes.count("heap") == 1
    assert set(matches(instance_members(result.instance).values(), lawn[1].instance)) >= set(
        range(1, 7)
    )


def test_another_teachings_output_is_not_replaced(taught, lawn):
    with pytest.raises(OverwriteError):
        teach_by(Recipe((), "aerial", steps=1), [lawn[0]], taught.path, overwrite=False)


@pytest.mark.parametrize("telling", ["tones", "intensity", None])
def test_it_reads_what_helps_and_no_more(lawn, telling):
    (scan, labels), truth = lawn
    noise = np.random.default_rng(0).integers(80, 120, (4, len(scan)))
    fields = dict(zip(CHANNELS, scan.colors.T if telling == "tones" else noise[:3], strict=True))
    intensity = noise[3] + 100 * truth.semantic * (telling == "intensity")
    changed = octoseg.Scan.of_points(scan.local_points, intensity=intensity, **fields)
    division = divided(LabelledScan(changed, labels))
    (plan,) = division.plans
    assert plan.spec.features[-1] == (telling or "near_heights")
    assert 0.07 < plan.spec.voxel_size < 0.15 and not division.needs_main


def test_unlabelled_lookalikes_stop_being_background_and_other_finds_stay_so(lawn):
    labelled, _ = lawn
    (plan,) = divided(labelled).plans
    dataset = prepare_specialist(plan, Recipe(()), load_model("aerial"), rank=0).dataset
    scene = plan.crops[0].scene
    raised = scene.points[:, 2] > np.median(scene.points[:, 2]) + 0.03
    instance = np.zeros(len(scene), np.int32)
    instance[raised] = octoseg.ops.radius_components(scene.points[raised], 0.4) + 1
    sure = np.ones(len(scene), np.float32)
    dataset.learn_from_mistakes([Labels(instance, raised * 2, sure, plan.crops[0].classes)])
    targets = dataset.scenes[0].semantic
    redness = scene.colors[:, 0].astype(int) - scene.colors[:, 1]
    assert (targets[raised & (redness > 60)] == 1).mean() < 0.02
    assert (targets[raised & (redness < 10)] == 1).mean() > 0.97
