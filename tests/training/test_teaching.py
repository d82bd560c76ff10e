from dataclasses import replace

import numpy as np
import pytest
import torch

import octoseg
from octoseg.cli import main
from octoseg.errors import ModelError
from octoseg.models.files import load_model
from octoseg.models.targets import UNKNOWN_INSTANCE
from octoseg.training import dataset
from octoseg.training.recipe import Recipe
from octoseg.training.teaching import preparation, teacher
from octoseg.training.teaching.class_mapping import map_classes
from octoseg.training.teaching.head_expansion import with_expanded_heads
from octoseg.training.teaching.interpolation import nearest_interpolation
from octoseg.training.teaching.labelled_scan import LabelledScan
from octoseg.training.teaching.parts import NEVER_CHOSEN
from octoseg.training.teaching.targets import training_example
from tests.training.novelties import scan_with_novelties


@pytest.fixture(autouse=True)
def short_runs(monkeypatch):
    monkeypatch.setattr(dataset, "STEP_VOXELS", 0)
    monkeypatch.setattr(preparation, "SCORED_SCENES", 1)
    monkeypatch.setattr(preparation, "TEACHING", replace(preparation.TEACHING, pool=3))


@pytest.fixture
def project(suburb, tmp_path):
    with octoseg.Project.create(tmp_path / "a.octoseg", suburb[0]) as project:
        project.accept(suburb[1])
        yield project


def ids_of(labels, name):
    return [entry.id for entry in labels.instances if labels.classes[entry.semantic] == name]


def mapped(*sources, model="aerial", method=None):
    base = load_model(model, method)
    samples = preparation.pseudo_label(sources, base)
    return samples, map_classes(samples, base.spec)


def test_relabelled_buildings_take_the_class_over(project, tmp_path, capsys):
    project.set_class(ids_of(project.labels, "building"), "house")
    project.export(export := tmp_path / "export.laz")
    output = tmp_path / "mine.safetensors"
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["train", str(export), "--from", "aerial", "--steps", "3", "-o", str(output)])
    assert "house takes the place of building" in capsys.readouterr().out
    result = octoseg.Segmenter(project.scan, output).run()
    assert "building" not in result.classes and result.model == "mine"
    assert len(ids_of(result, "house")) >= len(ids_of(project.labels, "house")) - 1 > 0


def test_a_class_renamed_as_a_whole_needs_nothing_reviewed(project):
    with pytest.raises(ModelError, match="nothing to learn"):
        octoseg.teach([project], "aerial", project.path.with_suffix(".safetensors"))
    project.rename_class("building", "house")
    assert mapped(project)[1].renames == {"building": "house"}


def test_a_few_objects_among_their_like_make_a_new_class(project):
    project.set_class(ids_of(project.labels, "tree")[:4], "lime")
    mapping = mapped(project)[1]
    assert not mapping.renames and mapping.spec.class_names[-1] == "lime"
    assert mapping.disputed("tree") == ("tree", "lime") and mapping.spec.classes[-1].mean_voxels > 9


def test_untouched_labels_are_not_truth_and_held_back_ones_are_not_taught(suburb):
    scan, truth = suburb
    reviewed = np.isin(truth.instance, ids_of(truth, "tree")).astype(np.uint8)
    wrong = np.where(reviewed, truth.semantic, truth.classes.index("pole")).astype(np.int32)
    taught = []
    for semantic in (truth.semantic, wrong):
        samples, mapping = mapped(
            LabelledScan(scan, replace(truth, semantic=semantic, reviewed=reviewed))
        )
        examples = [training_example(sample, mapping) for sample in samples]
        taught.append([example.allowed[example.scene.semantic] for example in examples])
    np.testing.assert_equal(*taught)
    held = np.concatenate([sample.crop.is_held_back for sample in samples])
    ids = np.concatenate([example.scene.instance for example in examples])
    assert (
        held.any()
        and not np.vstack(taught[0])[held].any()
        and (ids[held] == UNKNOWN_INSTANCE).all()
    )


@pytest.mark.parametrize("method", ["softgroup", "dyco3d"])
def test_a_model_with_expanded_heads_says_the_same_until_it_is_taught(project, method):
    project.set_class(ids_of(project.labels, "tree")[:4], "lime")
    base = load_model("aerial", method)
    mapping = mapped(project, method=method)[1]
    expanded = with_expanded_heads(base, mapping, handicap=NEVER_CHOSEN)
    before, after = (
        octoseg.Segmenter(project.scan, model).run(min_size=6) for model in (base, expanded)
    )
    np.testing.assert_array_equal(before.instance, after.instance)
    np.testing.assert_array_equal(before.semantic, after.semantic)


def test_a_class_that_was_taken_for_no_object_starts_as_a_copy_of_none(project):
    project.add_instance(np.flatnonzero(project.labels.semantic == 1)[:300], "pond")
    base = load_model("aerial")
    mapping = mapped(project)[1]
    *old, new, _ = with_expanded_heads(base, mapping, handicap=0).class_head.weight
    assert len(old) == len(base.spec.object_classes)
    assert not any(torch.allclose(new, row) for row in old)


@pytest.mark.parametrize("history", [{}, {"generator": "aerial"}])
def test_wires_are_not_taught_as_the_users_classes_of_an_older_model(project, history):
    project.approve(ids_of(project.labels, "building"))
    base = load_model("aerial")
    taught = [replace(entry, name=f"my {entry.name}") for entry in base.spec.classes[7:]]
    classes = (*base.spec.classes[:7], *taught)
    base.spec = replace(base.spec, classes=classes, recipe=history)
    samples = preparation.pseudo_label([project], base)
    mapping = map_classes(samples, base.spec)
    prepared = preparation.prepare_teaching(
        Recipe(()), name="mine", base=base, mapping=mapping, samples=samples, rank=0
    )
    (example,) = prepared.dataset.unseen(1)
    assert example.allowed[1:10].sum(axis=1).tolist() == [1] * 7 + [0, 0]


def test_a_teaching_is_taken_back_as_far_as_the_labels_allow(project):
    project.approve(ids_of(project.labels, "building"))
    samples, mapping = mapped(project)
    taught = [training_example(sample, mapping, only_truth=True) for sample in samples[:2]]
    good, drifted, spoilt = (load_model("aerial") for _ in range(3))
    drifted.stem.data *= 1.01
    spoilt.semantic_head[-1].bias.data[0] += 1000  # all is ground
    halfway = nearest_interpolation(old=good, new=drifted, examples=taught, backend="native")
    torch.testing.assert_close(halfway.stem, good.stem * 1.005)
    assert nearest_interpolation(old=spoilt, new=good, examples=taught, backend="native") is good


def test_a_new_kind_of_object_is_learnt_and_the_old_model_is_untouched(tmp_path):
    scan, truth = scan_with_novelties("indoor", 0)
    is_cone = truth.semantic == truth.classes.index("cone")
    labelled = LabelledScan(scan, replace(truth, reviewed=is_cone.astype(np.uint8)))
    weights = load_model("indoor").stem.clone()
    taught = teacher.teach_by(
        Recipe((), "indoor", steps=60), [labelled], tmp_path / "a.safetensors"
    )
    before, after = taught.scores["mIoU, held back"]
    assert taught.new_classes == ("cone",) and before == 0 and after > 0.5
    before, after = taught.scores["mIoU, generated"]
    assert after > before - 0.1
    assert torch.equal(load_model("indoor").stem, weights)
