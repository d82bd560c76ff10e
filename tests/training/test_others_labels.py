"""Learning from another tool's fields, from a collection, and after an earlier teaching."""

import shutil

import numpy as np
import pytest

import octoseg
from octoseg.errors import ModelError
from octoseg.models.files import load_model
from octoseg.training.recipe import LabelFields, Recipe
from octoseg.training.sources import labelled_paths, read_source
from octoseg.training.teaching import preparation, teacher
from octoseg.training.teaching.exemplars import exemplars_of
from octoseg.training.teaching.labelled_scan import LabelledScan
from tests.cli import conftest as commands
from tests.collection import conftest as collections
from tests.scan.samples import save_ply
from tests.training import test_teaching
from tests.training.novelties import scan_with_novelties

run = commands.run
folder = collections.folder
collection = collections.collection
short_runs = test_teaching.short_runs

FIELDS = ["--semantic-field", "scalar_Label", "--instance-field", "scalar_Instance"]


@pytest.fixture
def theirs(tmp_path, room):
    """As CloudCompare saves labels: floats, in its user's own numbers."""
    scan, truth = room
    numbers = np.array([{"chair": 3, "table": 4}.get(name, 9) for name in truth.classes])
    return save_ply(
        tmp_path / "theirs.ply",
        scan.local_points[::3],
        scalar_Label=numbers[truth.semantic[::3]].astype("f4"),
        scalar_Instance=truth.instance[::3].astype("f4"),
    )


def test_numbers_that_are_not_named_are_unlabelled(theirs, room):
    fields = LabelFields(semantic="label", instance="Instance", classes="3=seat")
    _, labels = read_source(theirs, fields)
    is_chair = room[1].semantic[::3] == room[1].classes.index("chair")
    assert labels.classes == ("unlabelled", "seat") and is_chair.any()
    np.testing.assert_array_equal(labels.semantic, is_chair)
    np.testing.assert_array_equal(labels.instance, room[1].instance[::3] * is_chair)


@pytest.mark.parametrize(
    ("start", "expected"),
    [([], {"stool", "table", "background"}), (["--from", "indoor"], {"stool", "table", "floor"})],
    ids=["from scratch", "teaching"],
)
def test_train_takes_any_fields(run, theirs, start, expected):
    command = ["train", theirs, *start, "-o", "m.safetensors", "--steps", 1]
    assert "steps" in run(*command, *FIELDS, "--classes", "3=stool,4=table")
    assert expected <= set(load_model("m.safetensors").spec.class_names)


def test_cloudcompares_labels_train(run, shared):
    path = shared / "faults" / "cloudcompare_labels.ply"
    command = ["train", path, "--from", "indoor", "-o", "m.safetensors", "--steps", 1]
    assert "--semantic-field" in run(*command)
    assert "1 steps" in run(*command, *FIELDS, "--classes", "3=chair,4=table,7=cabinet")


def test_a_collection_gives_its_reviewed_projects_even_while_one_is_open(collection):
    with collection.members[0].open():
        (path,) = labelled_paths(collection.folder)
        labels = LabelledScan.of_file(path).labels
    assert labels.classes[labels.semantic[labels.reviewed > 0][0]] == "table"
    path.unlink()
    with pytest.raises(ModelError, match="none of its scans has reviewed"):
        labelled_paths(collection.folder)


def test_an_earlier_class_is_practised_in_every_later_teaching(tmp_path, room, monkeypatch):
    scan, truth = scan_with_novelties("indoor", 0)
    first = tmp_path / "first.safetensors"
    teacher.teach_by(Recipe((), "indoor", steps=1), [LabelledScan(scan, truth)], first)
    moved = shutil.move(first, tmp_path / "alone.safetensors")
    cone = load_model(moved).spec.class_names.index("cone") - 1

    datasets = []
    prepare = preparation.prepare_teaching

    def watched(*arguments, **keywords):
        prepared = prepare(*arguments, **keywords)
        datasets.append(prepared.dataset)
        return prepared

    monkeypatch.setattr(preparation, "prepare_teaching", watched)
    second = tmp_path / "second.safetensors"
    teacher.teach_by(Recipe((), str(moved), steps=1), [LabelledScan(*room)], second)
    assert any(datasets[0][step].allowed[:, cone].any() for step in range(4))
    kept = exemplars_of(load_model(second).spec)
    assert kept and {cutout.class_index for cutout in kept} == {cone}
    assert octoseg.Segmenter(scan, second).model.spec.class_names[cone + 1] == "cone"
