"""Projects that 0.2.0 made on files that are now read as other points, or refused."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import octoseg
from octoseg import Project
from octoseg.errors import ScanError, ScanMissingError
from octoseg.labels.labels import stored_labels

TEXTS = ["grid", "matrix", "pandas", "pandas-whole", "time", "id", "time-pts"]
LOW_COUNTS = ["ply-text", "ply-binary", "pcd-text", "pcd-binary", "laz", "tiles"]


@pytest.fixture
def folder(tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "format_2" / "projects.zip", tmp_path)
    return tmp_path


@pytest.mark.parametrize("name", TEXTS + LOW_COUNTS)
def test_it_opens_with_the_points_and_labels_that_it_had(folder, name):
    expected = dict(np.load(folder / f"{name}.npz"))
    for read_only in (True, False, False):  # the second upgrades it
        with Project.open(folder / f"{name}.octoseg", read_only=read_only) as project:
            np.testing.assert_equal({**project.scan.fields, **project.labels.as_fields()}, expected)
            project.export(folder / "labelled.ply")
    exported = octoseg.read(folder / "labelled.ply")
    np.testing.assert_equal(stored_labels(exported).instance, expected["instance"])
    with Project.open(folder / f"{name}.octoseg") as project:
        project.undo()
        project.undo()
        assert not project.labels.instance.any()


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_other_points_of_the_same_size_are_refused(folder, is_upgraded):
    if is_upgraded:
        Project.open(folder / "time.octoseg").close()
    scan = folder / "time.txt"
    scan.write_bytes(scan.read_bytes().replace(b"1", b"2"))
    with pytest.raises(ScanMissingError):
        Project.open(folder / "time.octoseg")


def test_the_scan_alone_is_still_refused(folder):
    Project.open(folder / "laz.octoseg").close()
    with pytest.raises(ScanError, match="but it holds"):
        octoseg.read(folder / "old.laz")
