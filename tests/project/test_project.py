import copy
import os
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import laspy
import numpy as np
import pytest

import octoseg
from octoseg import Project
from octoseg.errors import ProjectError, ScanMissingError
from octoseg.labels.labels import Labels
from octoseg.project import encoding, taking

NAMES = ["chair", "table", "sofa'); DROP TABLE steps; --"]


def result(ids, confidence=0.5):
    ids = np.asarray(ids, dtype=np.int32)
    return Labels(
        ids,
        np.where(ids, 1, 2).astype(np.int32),
        np.full(len(ids), confidence, np.float32),
        ("unlabelled", "chair", "floor"),
    )


class Plain:
    """The same edits on whole arrays, with whole copies for a history."""

    def __init__(self):
        self.instance = np.zeros(60, int)
        self.name = np.full(60, "unlabelled", object)
        self.reviewed = np.zeros(60, bool)
        self.locked = np.zeros(60, bool)

    def put(self, where, number, name):
        where = where & ~self.locked
        self.instance[where] = number
        self.name[where] = name
        self.reviewed[where] = True

    def edit(self, project, random):
        points = random.random(60) < random.choice([0.05, 0.3])
        name = NAMES[random.integers(3)]
        a, b = random.choice(np.append(np.unique(self.instance), 999), 2).tolist()
        in_a = self.instance == a
        in_b = self.instance == b
        class_of_a = self.name[in_a][0] if in_a.any() else None
        match random.integers(10):
            case 0 | 1:
                self.put(points, project.add_instance(points, name), name)
            case 2:
                project.add_to(a, np.flatnonzero(points))
                self.put(points | in_a, a, class_of_a)
            case 3:
                project.remove(points)
                points &= (self.instance > 0) & ~self.locked
                self.reviewed |= np.isin(self.instance, self.instance[points])
                self.put(points, 0, "unlabelled")
            case 4:
                project.merge([a, b])
                self.put(in_a | in_b, a, class_of_a)
            case 5:
                self.put(in_a & points, project.split(a, points), class_of_a)
                self.reviewed |= in_a
            case 6:
                project.set_class([a], name)
                self.put(in_a, a, name)
            case 7:
                project.delete([a])
                self.put(in_a, 0, "unlabelled")
            case 8:
                project.lock([a], is_locked := not self.locked[in_a].any())
                self.locked[in_a] = is_locked
                self.reviewed[in_a] = True
            case 9:
                ids = random.integers(0, 5, 60)
                project.accept(result(ids))
                free = ~self.reviewed
                self.name[free] = np.where(ids, "chair", "floor")[free]
                self.instance[free] = 0
                for number in range(1, 5):
                    if (members := free & (ids == number)).sum() * 2 >= max(
                        (ids == number).sum(), 1
                    ):
                        chosen = project.labels.instance[members][0]
                        assert chosen not in self.instance
                        self.instance[members] = chosen

    def check(self, project):
        labels = project.labels
        np.testing.assert_array_equal(labels.instance, self.instance)
        np.testing.assert_array_equal(np.array(labels.classes)[labels.semantic], self.name)
        np.testing.assert_array_equal(labels.reviewed, self.reviewed)
        assert labels.instances == labels.subset(np.arange(60)).instances
        np.testing.assert_array_equal(
            labels.class_sizes, np.bincount(labels.semantic, minlength=len(labels.classes))
        )
        for instance in labels.instances:
            assert (
                project.members(instance.id).tolist()
                == np.flatnonzero(self.instance == instance.id).tolist()
            )


@pytest.mark.parametrize("seed", range(8))
def test_random_edits_undos_and_reopenings_agree_with_plain_arrays(project, seed, monkeypatch):
    monkeypatch.setattr(encoding, "PART_POINTS", 16)
    monkeypatch.setattr(taking, "POINTS_AT_ONCE", 23)
    random = np.random.default_rng(seed)
    history = [Plain()]
    head = 0
    for action in random.choice(["edit", "undo", "redo", "reopen"], 150, p=[0.62, 0.2, 0.12, 0.06]):
        if action == "edit":
            after = copy.deepcopy(history[head])
            steps = project._store.head
            try:
                after.edit(project, random)
            except ProjectError:
                after = history[head]
            after.check(project)
            if project._store.head > steps:
                history[head + 1 :] = [after]
                head = head + 1
        elif action == "undo":
            assert project.undo() == (head > 0)
            head = max(head - 1, 0)
        elif action == "redo":
            assert project.redo() == (head < len(history) - 1)
            head = min(head + 1, len(history) - 1)
        else:
            project.close()
            project = Project.open(project.path)
        history[head].check(project)
    assert len(history) > 15
    project.close()


def test_corrections_survive_a_new_result_which_is_one_step(project):
    project.accept(result(np.arange(60) // 10))
    mine = project.add_instance(range(5, 25), "chair")
    project.delete([3])
    project.approve([4])
    project.rename_class("floor", "ground")
    before = project.labels
    project.accept(result([0] * 4 + [1] * 12 + [2] * 30 + [3] * 14, confidence=0.9))
    assert (
        project.labels.instance.tolist() == [0] * 5 + [mine] * 20 + [0] * 15 + [4] * 10 + [5] * 10
    )
    assert "floor" not in project.labels.classes and project.labels.confidence[55] == np.float32(
        0.9
    )
    project.undo()
    np.testing.assert_equal(project.labels.as_fields(), before.as_fields())


def test_an_automatic_split_follows_gaps_or_else_makes_even_parts(project):
    chairs = project.add_instance([*range(12), *range(40, 60)], "chair")
    first, second = project.split_into(chairs, 2)
    assert (first, project.members(second).tolist()) == (chairs, list(range(12)))
    thirds = project.split_into(project.add_instance(range(60), "bench"), 3)
    assert all(np.ptp(project.members(part)) < 24 for part in thirds)


@pytest.mark.parametrize("points", [[], [60], [-1], [1.5]])
def test_bad_points_change_nothing(project, points):
    with pytest.raises(ProjectError):
        project.add_instance(points, "chair")
    assert project.labels.classes == ("unlabelled",) and not project.undo()


def test_a_project_is_never_replaced_or_opened_twice(project, scan):
    with pytest.raises(ProjectError, match="already exists"):
        Project.create(project.path, scan)
    with pytest.raises(ProjectError, match="open in another window"):
        Project.open(project.path)
    with (
        Project.create(project.path.with_stem("other"), scan) as other,
        pytest.raises(ProjectError, match="open in another"),
    ):
        other.save_as(project.path, overwrite=True)


def test_saving_as_another_project_needs_overwrite(project, scan):
    other = project.path.with_stem("other")
    Project.create(other, scan).close()
    with pytest.raises(ProjectError, match="already exists"):
        project.save_as(other)
    project.save_as(other, overwrite=True)
    assert project.path == other


def test_a_moved_scan_is_found_and_a_changed_one_refused(project, scan, tmp_path, tmp_path_factory):
    project.add_instance([1, 2], "chair")
    project.close()
    far = shutil.move(scan.path, tmp_path_factory.mktemp("far") / "row.las")
    with pytest.raises(ScanMissingError, match=r"row\.las is no longer"):
        Project.open(project.path)
    Project.open(project.path, scan=far).close()
    (tmp_path / "scans").mkdir()
    near = far.rename(tmp_path / "scans" / "renamed.las")
    with Project.open(project.path) as again:
        assert again.scan.path == near and again.labels.instance.sum() == 2
    changed = laspy.read(near)
    changed.z[59] += 0.001
    changed.write(near)
    with pytest.raises(ScanMissingError, match=r"renamed\.las: .* have changed"):
        Project.open(project.path)


def test_saving_elsewhere_keeps_the_history_and_takes_a_fileless_scan_along(tmp_path):
    (tmp_path / "draft").mkdir()
    with Project.create(
        tmp_path / "draft" / "a.octoseg", octoseg.Scan.of_points(np.eye(3))
    ) as project:
        project.add_instance([0], "chair")
        project.save_as(tmp_path / "b.octoseg")
        project.recolor_class("chair", "#FF8800")
    shutil.rmtree(tmp_path / "draft")
    with Project.open(tmp_path / "b.octoseg") as project:
        assert project.labels.class_colors == (None, "ff8800")
        assert [project.undo() for _ in range(3)] == [True, True, False]


def test_a_project_of_format_1_opens_whole(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "copy")
    with Project.open(folder / "work.octoseg") as project:
        labels = project.labels
        assert (labels.instance.tolist(), labels.reviewed.tolist()) == (
            [3, 3, 1, 2, 2, 0],
            [1, 1, 0, 1, 1, 0],
        )
        assert (labels.classes, labels.class_colors[3]) == (
            ("unlabelled", "seat", "floor", "lamp"),
            "ff8800",
        )
        assert labels.records[2].is_locked and project.redo_title == "Delete"
        assert sum(project.undo() for _ in range(9)) == 5 and not project.labels.semantic.any()
    with Project.open(folder / "work.octoseg") as project:  # now as the upgrade left it
        assert sum(project.redo() for _ in range(5)) == 5
        assert project.labels.instance.tolist() == [3, 3, 1, 2, 2, 0]


def test_foreign_and_newer_files_are_refused(project, tmp_path):
    (tmp_path / "text.octoseg").write_text("hello " * 100)
    with pytest.raises(ProjectError, match="not an Octoseg project"):
        Project.open(tmp_path / "text.octoseg")
    project.close()
    (database := sqlite3.connect(project.path)).execute("PRAGMA user_version = 4")
    database.close()
    with pytest.raises(ProjectError, match="newer Octoseg"):
        Project.open(project.path)


def test_a_full_disk_is_an_error_that_loses_nothing(project):
    project.add_instance([1], "chair")
    project._store._db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(ProjectError, match="disk is full"):
        for count in range(200):
            project.add_instance([2], f"class {count}")
    before = project.labels
    project.close()
    with Project.open(project.path) as again:
        np.testing.assert_equal(
            [again.labels.as_fields(), again.labels.classes], [before.as_fields(), before.classes]
        )


def run_script(name, *arguments):
    done = subprocess.run(
        [sys.executable, Path(__file__).with_name(name), *arguments], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_100_kills_lose_no_finished_edit(project):
    project.close()
    assert int(run_script("kill_while_editing.py", project.path)) > 50
