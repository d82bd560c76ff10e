import numpy as np
import pytest

import octoseg
from octoseg.labels.labels import blank_labels


@pytest.fixture
def scan(tmp_path):
    """Sixty points in a row, from a file."""
    points = np.column_stack([np.arange(60.0), np.arange(60) % 2, np.arange(60) % 5])
    octoseg.write(octoseg.Scan.of_points(points), blank_labels(60), tmp_path / "row.las")
    return octoseg.read(tmp_path / "row.las")


@pytest.fixture
def project(scan, tmp_path):
    with octoseg.Project.create(tmp_path / "work.octoseg", scan) as project:
        yield project
