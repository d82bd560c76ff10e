"""The controllers with no window, on a worker that runs each request at once."""

import gc
import shutil
import sys
import weakref

import numpy as np
import pytest

import octoseg
from octoseg.labels.labels import stored_labels
from octoseg.models.catalogue import model_path
from octoseg_app.controllers.assembly import Controllers
from octoseg_app.controllers.context import Context
from octoseg_app.controllers.export import as_typed
from octoseg_app.model.activity import Activity, Permissions
from octoseg_app.model.cloud import Cloud
from octoseg_app.model.contents import Corrections, FileLabels, ModelRun
from octoseg_app.model.pane import Side
from octoseg_app.storage import drafts, library


@pytest.fixture
def context():
    context = Context(is_synchronous=True)
    context.failures = []
    context.notifier.failed.connect(context.failures.append)
    yield context
    assert not context.failures


@pytest.fixture
def controllers(context):
    controllers = Controllers(context)
    yield controllers
    controllers.open.close()


@pytest.fixture(scope="module")
def labelled_path(tmp_path_factory, room):
    path = tmp_path_factory.mktemp("controllers") / "room.ply"
    every_fifth = np.arange(0, len(room[0]), 5)
    octoseg.write(room[0].subset(every_fifth), room[1].subset(every_fifth), path)
    return path


@pytest.fixture
def document(context, controllers, labelled_path):
    controllers.open.open(labelled_path)
    return context.document


def test_a_pane_goes_from_the_files_labels_to_a_run_to_corrections(document, controllers):
    assert isinstance(document.labelling, FileLabels)
    controllers.segment.run()
    assert isinstance(document.labelling, ModelRun) and document.pane.ap50 > 0
    small, large = sorted(document.labelling.labels.instances, key=lambda entry: entry.points)[-2:]
    document.select([small.id, large.id])
    controllers.edit.merge()
    assert isinstance(document.labelling, Corrections) and drafts.is_draft(document.project.path)
    assert document.pane.selected == {large.id}
    assert len(document.project.members(large.id)) == small.points + large.points
    controllers.edit.undo()
    assert len(document.project.members(large.id)) == large.points


def test_one_rotation_is_shown_first_and_the_consensus_keeps_its_colours(
    context, controllers, room, tmp_path
):
    shown = []
    context.changes.pane_filled.connect(lambda pane: shown.append(pane.labelling))
    np.savetxt(path := tmp_path / "bare.xyz", room[0].local_points[::2], fmt="%.3f")
    controllers.open.open(path)
    controllers.segment.run()
    first, final = shown[-2:]
    assert [entry.run.result.settings.rotations for entry in (first, final)] == [1, 0]
    is_in_both = (first.labels.instance > 0) & (final.labels.instance > 0)
    tags = [entry.tags[entry.labels.instance[is_in_both]] for entry in (first, final)]
    assert (tags[0] == tags[1]).mean() > 0.8
    controllers.segment.set("min_confidence", 0.5)
    assert shown[-2] is final


def test_opening_a_scan_leaves_nothing_of_the_last(context, controllers, labelled_path):
    controllers.open.open(labelled_path)
    context.document.select([1])
    controllers.edit.approve()
    controllers.display.hide_selected()
    controllers.compare.against_the_file()
    context.document.selection.add(np.int32([1, 2]))
    last_cloud = weakref.ref(context.document.cloud)
    draft = context.document.project.path

    controllers.open.open(labelled_path)
    document = context.document
    assert not (document.is_split or document.project or document.comparison)
    assert not (len(document.selection) or document.look.hidden_ids or document.pane.selected)
    gc.collect()
    assert last_cloud() is None
    octoseg.Project.open(draft).close()  # its lock is gone


def test_a_new_result_is_an_offer_that_blocks_edits(document, context, controllers):
    document.select([1])
    controllers.edit.approve()
    mine = document.corrections
    controllers.segment.run()
    document.select([2])
    controllers.edit.delete()
    assert document.has_offer and document.project.undo_title == "Accept"
    controllers.edit.decline_offer()
    assert document.labelling is mine and context.permissions.can_edit


def test_keeping_a_side_keeps_its_labels_and_its_choices(document, controllers):
    controllers.compare.naive_against_pyramid()
    assert document.pane is document.second and document.comparison is not None
    kept = document.second.labelling.labels
    controllers.compare.keep(Side.B)
    assert document.pane is document.first and document.labelling.labels is kept
    assert document.pane.spec.changes["scaling"] == "pyramid"
    assert document.comparison is None and document.second.labelling is None


def test_another_model_drops_the_tuning_and_another_method_does_not(document, controllers):
    controllers.segment.run()
    controllers.segment.set("radius", 0.09)
    controllers.segment.choose_method("dyco3d")
    assert document.labelling.run.result.settings.radius == 0.09
    controllers.segment.choose_model("generic")
    assert not document.pane.spec.changes and document.labelling.labels.model == "generic"


def test_a_failed_edit_is_reported_and_keeps_the_selected_points(document, context, controllers):
    document.selection.add(np.flatnonzero(document.labelling.labels.instance == 0)[:5])
    controllers.edit.remove_points()
    assert "none of those points" in context.failures.pop() and len(document.selection) == 5


@pytest.mark.parametrize(
    ("activity", "forbidden"),
    [
        (Activity.IDLE, set()),
        (Activity.TEACHING | Activity.SCORING, set()),
        (Activity.OPENING, {"edit", "segment", "export"}),
        (Activity.SEGMENTING, {"edit", "segment", "export"}),
        (Activity.SAVING, {"edit", "close"}),
        (Activity.EXPORTING, {"close"}),
    ],
)
def test_what_each_activity_forbids(document, activity, forbidden):
    permissions = Permissions.of(document, activity)
    names = ("edit", "segment", "export", "close")
    assert {name for name in names if not getattr(permissions, f"can_{name}")} == forbidden


def test_a_model_carries_over_only_to_a_scan_that_it_suits(
    document, context, controllers, labelled_path, suburb, tmp_path
):
    octoseg.write(*suburb, tmp_path / "suburb.ply")
    controllers.segment.choose_model("generic")
    controllers.open.open(labelled_path)
    assert context.document.pane.model == "indoor"
    controllers.segment.add_model(model_path("indoor", method=None))
    controllers.open.open(labelled_path)
    assert [context.document.pane.model] == list(map(str, library.added_models()))
    context.workspace.choose_class("chair")
    controllers.open.open(tmp_path / "suburb.ply")
    assert context.workspace.class_name == "object"
    assert context.document.pane.model == "aerial"


def test_a_draft_is_found_by_its_points_and_not_by_a_name(document, controllers, room, tmp_path):
    document.select([1])
    controllers.edit.approve()
    draft = document.project.path
    found = []
    controllers.open.work_found.connect(found.append)
    namesake = tmp_path / document.cloud.scan.path.name
    octoseg.write(*room, namesake)
    controllers.open.open(namesake)
    assert not found
    controllers.open.open(shutil.copy(document.cloud.scan.path, tmp_path / "renamed.ply"))
    assert [work.drafts for work in found] == [[draft]]


@pytest.mark.parametrize("then", ["edit", "take a result", "save as"])
def test_a_read_only_project_opens_and_goes_on_in_a_copy(
    context, controllers, labelled_path, tmp_path, then
):
    path = tmp_path / "theirs.octoseg"
    with octoseg.Project.create(path, octoseg.read(labelled_path)) as project:
        project.add_instance(range(50), "lamp")
    path.chmod(0o444)
    before = path.read_bytes()
    controllers.open.open(path)
    project = context.document.project
    assert project.is_read_only
    controllers.export.export(tmp_path / "out.ply", controllers.export.shown_labels())
    assert np.count_nonzero(stored_labels(octoseg.read(tmp_path / "out.ply")).instance) == 50
    if then == "edit":
        controllers.edit.undo()
    elif then == "take a result":
        controllers.segment.run()
        controllers.edit.take_offer()
    else:
        controllers.edit.save_as(tmp_path / "mine.octoseg")
    titles = {"edit": None, "take a result": "Take a result", "save as": "New lamp"}
    assert project.undo_title == titles[then] and not project.is_read_only
    assert drafts.drafts() == ([] if then == "save as" else [project.path])
    assert path.read_bytes() == before


def test_no_model_runs_until_an_unclear_frame_is_confirmed(document, context, controllers):
    scan = document.cloud.scan
    document.cloud = Cloud.of(scan.in_frame(scan.frame._replace(basis="unclear")))
    controllers.segment.run()
    assert isinstance(document.labelling, FileLabels)
    controllers.open.choose_frame()
    controllers.segment.run()
    assert isinstance(context.document.labelling, ModelRun)


def test_a_project_that_took_the_files_labels_after_a_run_can_segment(
    document, context, controllers, labelled_path
):
    controllers.segment.run()
    controllers.edit.apply(lambda project: project.remember(chosen_model="the file's own labels"))
    draft = document.project.path
    controllers.open.open(labelled_path)
    controllers.open.open(draft)
    assert context.document.pane.choices.spec.model == "indoor"


def test_a_copied_command_on_windows_quotes_what_a_shell_would_read(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    words = ["segment", r"C:\R&D\scan(2).laz", "-o", r"C:\out.laz", "--set", "sizes=5,9"]
    assert as_typed(words) == r'segment "C:\R&D\scan(2).laz" -o C:\out.laz --set "sizes=5,9"'
