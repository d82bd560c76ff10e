import hashlib
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import laspy
import numpy as np
import pyproj
import pytest

import octoseg
from octoseg import Project
from octoseg.errors import ProjectError, ProjectOpenError, ScanMissingError
from octoseg.labels.labels import blank_labels, stored_labels
from octoseg.project.database import sqlite_uri
from octoseg.project.scan_link import projects_of
from octoseg.project.store import Store


@pytest.fixture
def survey(tmp_path):
    """A closed project with one instance, on survey.las."""
    header = laspy.LasHeader(version="1.2", point_format=1)
    header.scales = [0.01, 0.01, 0.00025]
    header.offsets = [770_000, 6_277_000, 0]
    las = laspy.LasData(header)
    las.X, las.Y, las.Z = np.random.default_rng(0).integers(0, 90_000, (3, 5000))
    las.write(tmp_path / "survey.las")
    with Project.create(tmp_path / "a.octoseg", octoseg.read(tmp_path / "survey.las")) as project:
        project.add_instance([3, 4], "shed")
    return project.path


def rewrite_header(las, path):
    las = laspy.convert(las, point_format_id=6, file_version="1.4")
    las.header.add_crs(pyproj.CRS(2154))
    las.change_scaling(scales=[0.001, 0.001, 0.00005], offsets=[770_500.5, 6_277_000.25, -3])
    las.classification[:] = 2
    las.write(path)


def convert(suffix):
    def rewrite(las, path):
        octoseg.write(octoseg.read(path), blank_labels(5000), path.with_suffix(suffix))
        path.unlink()

    return rewrite


@pytest.mark.parametrize("rewrite", [rewrite_header, convert(".laz"), convert(".ply")])
def test_a_project_follows_its_points_through_any_rewrite(survey, rewrite):
    path = survey.with_name("survey.las")
    rewrite(laspy.read(path), path)
    with Project.open(survey) as project:
        assert project.members(1).tolist() == [3, 4]


@pytest.mark.parametrize("order", [[1, 0, *range(2, 5000)], range(4999)], ids=["swapped", "fewer"])
def test_other_points_are_refused(survey, order):
    path = survey.with_name("survey.las")
    laspy.read(path)[list(order)].write(path)
    with pytest.raises(ScanMissingError, match="points have changed"):
        Project.open(survey)
    assert projects_of(octoseg.read(path)) == []


def test_a_scans_projects_are_found_by_its_points(survey, project, tmp_path):
    (tmp_path / "broken.octoseg").write_text("no project")
    renamed = shutil.copy(tmp_path / "survey.las", tmp_path / "renamed.las")
    assert projects_of(octoseg.read(renamed)) == [survey]


def test_a_read_only_project_opens_unchanged_and_goes_on_in_a_copy(survey, tmp_path):
    survey.chmod(0o444)
    before = survey.read_bytes()
    (tmp_path / "survey.las").rename(tmp_path / "moved.las")
    with Project.open(survey) as project:
        project.export(tmp_path / "out.laz")
        for change in (project.undo, lambda: project.save_as(survey)):
            with pytest.raises(ProjectError, match="read-only"):
                change()
        project.save_as(tmp_path / "copy.octoseg")
        project.add_instance([9], "tree")
    assert survey.read_bytes() == before
    with Project.open(tmp_path / "copy.octoseg") as copy:
        assert len(copy.labels.instances) == 2


def test_sqlite_takes_network_paths_and_odd_names(tmp_path):
    share = PureWindowsPath(r"\\server\scans\a b.octoseg")
    assert sqlite_uri(share, "rw") == "file:////server/scans/a%20b.octoseg?mode=rw"
    assert sqlite_uri(PureWindowsPath(r"C:\a.octoseg"), "ro") == "file:///C:/a.octoseg?mode=ro"
    # SQLite's own parser; outside Windows, on a path of a share's form.
    odd = tmp_path / ("é 100% #1.octoseg" if os.name == "nt" else "é 100% #1?.octoseg")
    path = odd if os.name == "nt" else PurePosixPath(f"/{odd}")
    sqlite3.connect(sqlite_uri(path, "rwc"), uri=True).close()
    assert odd.exists()


def test_a_second_opening_in_this_process_leaves_the_lock(project, scan, tmp_path):
    project.add_instance([1], "shed")
    with pytest.raises(ProjectOpenError):
        Project.open(project.path)
    with Project.open(project.path, read_only=True) as copy:
        assert copy.members(1).tolist() == [1]
    with pytest.raises(octoseg.OctosegError, match="is a project"):
        octoseg.read(project.path)
    projects_of(scan)
    code = f"import sqlite3; sqlite3.connect({str(project.path)!r}, 0).execute('BEGIN EXCLUSIVE')"
    other = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "database is locked" in other.stderr


@pytest.mark.parametrize("mode", [0o644, 0o444], ids=["writable", "read-only"])
def test_a_project_of_format_2_opens_whole(shared, tmp_path, mode):
    for name in ("work.octoseg", "town.laz"):
        shutil.copyfile(shared / "released" / name, tmp_path / name)
    (tmp_path / "work.octoseg").chmod(mode)
    expected = stored_labels(octoseg.read(shared / "released" / "expected.laz"))
    assert projects_of(octoseg.read(tmp_path / "town.laz")) == [tmp_path / "work.octoseg"]
    for _ in range(2):
        with Project.open(tmp_path / "work.octoseg") as project:
            assert project.labels.classes == expected.classes
            np.testing.assert_equal(project.labels.as_fields(), expected.as_fields())
        if mode == 0o644:  # now that it is upgraded, only the points count
            laspy.read(tmp_path / "town.laz").write(tmp_path / "town.laz")


def test_a_project_of_format_2_on_a_header_that_counts_too_few_gains_the_rest(tmp_path, survey):
    path = tmp_path / "survey.las"
    content = bytearray(path.read_bytes())
    content[107:111] = (4000).to_bytes(4, "little")
    path.write_bytes(content)
    with closing(Store(survey)) as store:
        (link,) = store.facts["scans"]
        del link["identity"]
        store.update(scans=[link | {"points": 4000, "sha256": hashlib.sha256(content).hexdigest()}])
    for _ in range(2):
        with Project.open(survey) as project:
            assert len(project.labels.instance) == 5000
            assert np.flatnonzero(project.labels.instance).tolist() == [3, 4]
