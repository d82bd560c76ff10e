"""Runs other programs on a scan: lidR for trees and PDAL for ground."""

import subprocess
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import laspy
import numpy as np

ALGORITHMS = ("dalponte2016", "silva2016")
WINDOWS = (3, 4, 5)  # metres
CANOPIES = ("raw", "smoothed")


def lidr_trees(programs, paths):
    """For each algorithm, window and canopy model, each file's tree ids."""
    script = Path(__file__).with_name("lidr_trees.R")
    with TemporaryDirectory() as folder:
        subprocess.run([programs / "Rscript", script, folder, *paths], check=True)
        return {
            f"{algorithm}, {window} m, {canopy}": {
                path: np.loadtxt(Path(folder, f"{path.name} {algorithm} {window} {canopy}"), int)
                for path in paths
            }
            for algorithm, window, canopy in product(ALGORITHMS, WINDOWS, CANOPIES)
        }


def smrf_ground(programs, path):
    """Whether each point is ground, at the filter's defaults. It does not see the true classes."""
    source = laspy.read(path)
    source.classification[:] = 1
    for name in ("return_number", "number_of_returns"):  # it refuses a file in which some are 0
        source[name] = np.maximum(source[name], 1)
    with TemporaryDirectory() as folder:
        before = Path(folder, "before.las")
        after = Path(folder, "after.las")
        source.write(before)
        command = [programs / "pdal", "translate", before, after, "smrf"]
        subprocess.run([*command, "--writers.las.forward=all"], check=True)
        filtered = laspy.read(after)
    assert np.allclose(filtered.z, source.z, atol=0.01), "PDAL changed the order of the points"
    return np.asarray(filtered.classification) == 2
