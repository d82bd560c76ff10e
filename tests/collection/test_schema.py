import os
import shutil
from dataclasses import replace
from pathlib import Path

import laspy
import numpy as np
import pytest

import octoseg
from octoseg import Project, load_schema
from octoseg.errors import OctosegError, ProjectError, SchemaError
from octoseg.labels.labels import stored_labels
from octoseg.labels.schema_file import preset_names
from octoseg.metrics.truth import TruthOptions, read_labels
from tests.collection.conftest import PREDICTED, SCHEMA


def names_of(project):
    """Of the five groups of points."""
    return [project.labels.classes[index] for index in project.labels.semantic[::10]]


def numbers_in(path):
    if path.is_dir():
        return np.load(path / "segment.npy")[::10].tolist()
    if path.suffix == ".label":
        return (np.fromfile(path, "<u4") & 0xFFFF)[::10].tolist()
    scan = octoseg.read(path)
    return scan.fields[scan.find("semantic")][::10].tolist()


@pytest.mark.parametrize("name", ["x.laz", "x.ply", "x.label", "x"])
def test_every_export_writes_the_schemas_numbers_and_opens_again(collection, tmp_path, name):
    with collection.members[0].open() as project:
        project.export(tmp_path / name, layout=None if "." in name else "pointcept")
    assert numbers_in(tmp_path / name) == [40, 40, 7, 3, 0 if "." in name else -1]
    scan = octoseg.read(tmp_path / name)
    labels = stored_labels(scan)
    assert [labels.classes[i] for i in labels.semantic[::10]] == [
        "seat",
        "seat",
        "table",
        "floor",
        "unlabelled",
    ]
    assert labels.instance[::10].tolist() == [1, 2, 3, 0, 0]
    for options in (TruthOptions(), TruthOptions(classes={7: ("table",)})):
        truth = read_labels(scan, options)
        assert truth.groups[truth.semantic[20]] == ("table",)


@pytest.mark.parametrize(
    ("number", "name", "message"),
    [
        (70_000, "x.label", "up to 65,535"),
        (0, "x.label", "0 is unlabelled"),
        (0, "x.las", "writes 0"),
    ],
)
def test_a_number_that_a_format_cannot_hold_is_an_error(
    collection, tmp_path, number, name, message
):
    collection.change_schema(collection.schema.changed("table", id=number))
    with collection.members[0].open() as project:
        with pytest.raises(OctosegError, match=message):
            project.export(tmp_path / name)
        project.export(tmp_path / "arrays", layout="pointcept")
    assert numbers_in(tmp_path / "arrays")[2] == number and not (tmp_path / name).exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("id = 7", "id = 40", r"class 2 \('table'\): id 40 is taken by class 1 \('seat'\)"),
        ("id = 7", 'id = "7"', r"class 2 \('table'\): Expected `int`, got `str`"),
        ("id = 7", "", r"class 2 \('table'\): missing required field `id`"),
        ("id = 7", "id = -1", r"class 2 \('table'\): its id must"),
        ("id = 7", 'id = 7\nfrom = ["sofa"]', r"class 2 .* from 'sofa' is taken"),
        ("id = 7", 'id = 7\ncolour = "red"', r"class 2 .* unknown field `colour`"),
        ("#F2C14E", "yellow", r"class 1 \('seat'\): its color"),
        ('"floor"', '"table"', r"class 3 .* name 'table' is taken"),
        ('name = "table"', "name = table", "line 11"),
        ("[[class]]", "[[classes]]", "unknown field `classes`"),
    ],
)
def test_a_faulty_schema_names_the_entry(tmp_path, old, new, message):
    (tmp_path / "schema.toml").write_text(SCHEMA.replace(old, new))
    with pytest.raises(SchemaError, match=rf"schema\.toml: .*{message}"):
        load_schema(tmp_path)


@pytest.mark.parametrize(
    ("preset", "name", "number"),
    [
        ("asprs", "tree", 5),
        ("s3dis", "chair", 8),
        ("scannet20", "chair", 4),
        ("scannet20-nyu40", "chair", 5),
        ("SemanticKITTI", "vehicle", 10),
    ],
)
def test_the_presets_take_the_shipped_models_classes(preset, name, number):
    assert preset.lower() in preset_names() and load_schema(preset).taking(name).id == number


def swapped(schema):
    seat, table, floor = schema.classes
    classes = [replace(seat, name="table"), replace(table, name="seat"), floor]
    return schema.edited(classes, renames={"seat": "table", "table": "seat"})


def reused(schema):
    schema = schema.renamed("table", "desk")
    return schema.edited([*schema.classes, replace(schema.classes[2], name="table", id=9)], {})


@pytest.mark.parametrize(
    ("change", "names", "numbers"),
    [
        (lambda s: s.renamed("table", "desk"), ["seat", "seat", "desk"], [40, 40, 7]),
        (lambda s: s.renamed("seat", "table"), ["table"] * 3, [7, 7, 7]),
        (lambda s: s.changed("seat", id=1), ["seat", "seat", "table"], [1, 1, 7]),
        (swapped, ["table", "table", "seat"], [40, 40, 7]),
        (reused, ["seat", "seat", "desk"], [40, 40, 7]),
    ],
)
def test_a_change_reaches_every_project_without_writing_any(
    collection, tmp_path, change, names, numbers
):
    members = collection.members[:2]
    before = [member.project.read_bytes() for member in members]
    collection.change_schema(change(collection.schema))
    for member in members:
        with member.open() as project:
            assert names_of(project) == [*names, "floor", "unlabelled"]
            project.export(tmp_path / f"{member.name}.laz")
        assert numbers_in(tmp_path / f"{member.name}.laz") == [*numbers, 3, 0]
    assert [member.project.read_bytes() for member in members] == before
    assert "# Ours" in (collection.folder / "schema.toml").read_text()
    totals = collection.totals(member.summary() for member in members)
    assert totals[names[0]].instances == 2 * names.count(names[0]) and totals[names[0]].scans == 2


def test_an_interrupted_change_changes_nothing(collection, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(SchemaError, match="No space"):
        collection.change_schema(collection.schema.renamed("seat", "table"))
    assert (collection.folder / "schema.toml").read_text() == SCHEMA


def test_a_name_changed_by_hand_is_followed_by_its_number(collection):
    (collection.folder / "schema.toml").write_text(SCHEMA.replace('"table"', '"desk"'))
    with collection.members[0].open() as project:
        assert names_of(project)[2] == "desk"


def test_a_class_that_comes_back_after_a_merge_takes_the_models_again(collection):
    merged = collection.schema.renamed("table", "floor")
    assert merged.taking("table").name == "floor"
    again = merged.edited([*merged.classes, collection.schema.named("table")], renames={})
    assert again.taking("table").id == 7


def test_undo_and_redo_pass_over_a_change_of_the_schema(collection):
    with collection.members[0].open() as project:
        collection.change_schema(collection.schema.renamed("seat", "table"))
        project.reload_schema()
        project.paint(range(40, 50), "floor")
    with collection.members[0].open() as project:
        seen = [names_of(project)]
        while project.undo():
            seen.append(names_of(project))
        assert len(seen) == 4 and seen[2] == ["table"] * 3 + ["floor", "unlabelled"]
        for names in seen[-2::-1]:
            assert project.redo() and names_of(project) == names
        assert not project.redo() and project.labels.classes == ("unlabelled", "table", "floor")


def test_reviewed_points_of_a_removed_class_stop_an_export(collection, tmp_path):
    seat, _, floor = collection.schema.classes
    collection.change_schema(collection.schema.edited([seat, floor], renames={}))
    with collection.members[1].open() as project:
        project.export(tmp_path / "b.laz")
    assert numbers_in(tmp_path / "b.laz") == [40, 40, 0, 3, 0]
    with collection.members[0].open() as project:
        assert names_of(project)[2] == "table"
        with pytest.raises(SchemaError, match="reviewed points of table"):
            project.export(tmp_path / "a.laz")


def test_a_projects_classes_are_the_schemas(collection):
    with collection.members[2].open() as project:
        assert project.labels.classes == ("unlabelled", "seat", "table", "floor")
        assert project.labels.class_colors[1] == "f2c14e" and project.undo_title is None
        for edit in (
            lambda: project.add_instance([1], "lamp"),
            lambda: project.rename_class("seat", "stool"),
        ):
            with pytest.raises(ProjectError, match="schema"):
                edit()


def test_a_new_result_clears_what_the_schema_leaves_out(collection):
    with collection.members[1].open() as project:
        project.accept(replace(PREDICTED, semantic=np.full(50, 5, np.int32)))
        assert not project.labels.semantic.any() and not project.labels.instances


def test_a_project_of_format_1_joins_whole(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "project/format_1", tmp_path / "old")
    with Project.open(folder / "work.octoseg", read_only=True) as project:
        before = project.labels
    (folder / "schema.toml").write_text(SCHEMA + '[[class]]\nname = "light"\nid = 9\nfrom = "lamp"')
    with Project.open(folder / "work.octoseg") as project:
        np.testing.assert_array_equal(project.labels.instance, before.instance)
        assert project.redo_title == "Delete"
        project.export(tmp_path / "out.las")
    assert laspy.read(tmp_path / "out.las").semantic.tolist() == [9, 9, 40, 40, 40, 3]


def test_a_project_of_format_2_joins_whole(shared, tmp_path):
    for name in ("work.octoseg", "town.laz"):
        shutil.copyfile(shared / "released" / name, tmp_path / name)
    expected = stored_labels(octoseg.read(shared / "released/expected.laz"))
    octoseg.Collection.create(tmp_path, "asprs")
    with Project.open(tmp_path / "work.octoseg") as project:
        np.testing.assert_array_equal(project.labels.instance, expected.instance)
        assert "high vegetation" in project.labels.classes and "tree" not in project.labels.classes
    assert octoseg.Collection(tmp_path).members[0].project.name == "work.octoseg"
