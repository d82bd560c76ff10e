"""A large scan in the window, which low limits make of a small one."""

import numpy as np
import pytest

import octoseg
from octoseg.formats.disk_table import DiskTable
from octoseg.labels.labels import stored_labels
from octoseg_app.controllers import drafting
from octoseg_app.controllers.assembly import Controllers
from octoseg_app.controllers.context import Context
from octoseg_app.jobs import opening
from octoseg_app.storage import drafts


@pytest.fixture(params=["synchronous", "with threads"])
def app(request, qtbot, tmp_path, room, monkeypatch):
    monkeypatch.setattr(drafting, "FROM_POINTS", 1)
    monkeypatch.setattr(opening, "ON_DISK_FROM", 1)
    some = np.arange(0, len(room[0]), 5)
    octoseg.write(room[0].subset(some), room[1].subset(some), tmp_path / "room.laz")
    context = Context(is_synchronous=request.param == "synchronous")
    context.notifier.failed.connect(pytest.fail)
    controllers = Controllers(context)

    def settle():
        qtbot.waitUntil(
            lambda: context.worker.is_idle and context.draft_worker.is_idle, timeout=60_000
        )

    controllers.open.open(tmp_path / "room.laz")
    settle()
    yield context, controllers, settle
    controllers.open.close()
    assert not list(drafts.folder().glob(".*"))


def test_the_first_edit_finds_its_draft_made_of_the_labels_on_show(app, monkeypatch):
    context, controllers, settle = app
    controllers.segment.choose_model("generic")
    controllers.segment.run()
    settle()
    shown = context.document.labelling.labels
    assert not drafts.drafts()
    assert len(list(drafts.folder().iterdir())) == 1
    monkeypatch.setattr(octoseg.Project, "accept", lambda *_: pytest.fail("taken again"))
    controllers.edit.apply(lambda project: project.delete([1]))
    settle()
    (path,) = drafts.drafts()
    with octoseg.Project.open(path, read_only=True) as saved:
        np.testing.assert_array_equal(saved.labels.instance, shown.instance * (shown.instance != 1))
        assert saved.settings["chosen_model"] == "generic"


def test_a_scan_that_was_only_looked_at_leaves_nothing_and_exports_whole(app, tmp_path):
    context, controllers, settle = app
    assert isinstance(context.document.cloud.scan.original.records, DiskTable)
    assert context.early_draft is not None
    labels = controllers.export.shown_labels()
    options = {"classification": {"floor": 2}}
    controllers.export.export(tmp_path / "window.laz", labels, **options)
    settle()
    plain = octoseg.read(tmp_path / "room.laz")
    octoseg.exports.export(plain, stored_labels(plain), tmp_path / "plain.laz", **options)
    assert (tmp_path / "window.laz").read_bytes() == (tmp_path / "plain.laz").read_bytes()
    assert not context.document.cloud.scan.fields["classification"].any()
    assert not drafts.drafts()
