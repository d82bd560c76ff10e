"""The inventory's figures: python -m tests.benchmarks.inventory SCANS PART... [--3dfin PYTHON]

PYTHON is that of an environment of its own with `pip install 3DFin`. Times are CPU seconds.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import laspy
import numpy as np
import pyogrio
import shapely
from scipy.spatial import KDTree

import octoseg
from octoseg.exports import export
from octoseg.inventory.cutting import cut_along
from octoseg.inventory.ground import terrain_of
from octoseg.inventory.inventory import Inventory, members_of
from octoseg.inventory.options import DEFAULT_OPTIONS
from octoseg.inventory.polygons import Polygons
from octoseg.inventory.table import table_of
from octoseg.metrics.matches import matches_on_labelled_points
from tests.benchmarks.inputs import tiled_las
from tests.benchmarks.outdoor import MIN_HOUSE_POINTS, terraces_on_ground
from tests.inventory.scenes import stand_errors

SAME_STEM = 0.5  # metres
CADASTRE_SHIFT = (0.2, -0.2)  # metres
EAVES = 0.3


def cpu_time(work):
    start = time.process_time()
    output = work()
    return time.process_time() - start, output


def cpu_time_of(*command):
    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start = used()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return used() - start


def trees(scans, folder, arguments):
    circles = [{"arc": 180}, {"arc": 360}, {"arc": 120}, {"twigs": 1.5}, {"spacing": 0.05}]
    ovals = [{"arc": arc, "ratio": ratio} for arc in (360, 180) for ratio in (1.1, 1.3)]
    for options in circles + ovals:
        errors, _ = stand_errors(np.random.default_rng(7), count=80, **options)
        is_found = np.isfinite(errors[1])
        height, diameter, position = 100 * errors[:, is_found].max(axis=1)
        print(
            f"{options}: {is_found.sum()} of 80 stems; worst height {height:.1f} cm, "
            f"diameter {diameter:.1f} cm, position {position:.1f} cm"
        )


def stems(scans, folder, arguments):
    source = scans / "aerial" / "pines_from_ground.laz"
    model = ["--model", arguments.model] if arguments.model else []
    command = [sys.executable, "-m", "octoseg.cli", "segment", source, *model]
    seconds = cpu_time_of(*command, "-o", folder / "ours.csv")
    ours = np.genfromtxt(folder / "ours.csv", delimiter=",", names=True, encoding="utf-8-sig")
    ours = ours[np.isfinite(ours["dbh"])]
    print(f"Octoseg: {len(ours)} diameters in {seconds:.1f} s")
    # The scan's ground was removed, which 3DFin's cloth filter cannot cope with.
    scan = octoseg.read(source)
    data = laspy.read(source)
    data.add_extra_dim(laspy.ExtraBytesParams("Z0", np.float64))
    labels = octoseg.Segmenter(scan, model=arguments.model).run()
    data.Z0 = terrain_of(scan, labels).heights(scan.local_points)
    data.write(normalized := folder / "normalized.laz")
    for title, path in (("as it is", source), ("given our terrain", normalized)):
        runner = Path(__file__).with_name("run_3dfin.py")
        seconds = cpu_time_of(arguments.three_d_fin, runner, path, folder)
        theirs = np.loadtxt(folder / f"{path.stem}_dbh_and_heights.txt")
        distances, twins = KDTree(theirs[:, 2:]).query(np.column_stack([ours["x"], ours["y"]]))
        heights, diameters = theirs[twins, :2].T
        is_same = distances < SAME_STEM
        is_measured = is_same & (diameters > 0)
        print(
            f"3DFin, {title}: {len(theirs)} stems, {(theirs[:, 1] > 0).sum()} diameters in "
            f"{seconds:.1f} s; {is_same.sum()} are ours"
        )
        for name, differences in (
            ("diameter", (ours["dbh"] - diameters)[is_measured]),
            ("position", distances[is_measured]),
            ("height", (ours["height"] - heights)[is_same]),
        ):
            median, most = 100 * np.quantile(np.abs(differences), [0.5, 1])
            print(f"  {name} differs by {median:.1f} cm at the median, {most:.1f} at most")


def footprints(scans, folder, arguments):
    scan = octoseg.read(scans / "aerial" / "suburb.laz")
    export(scan, octoseg.Segmenter(scan).run(), folder / "suburb.gpkg")
    _, _, shapes, (classes,) = pyogrio.raw.read(
        folder / "suburb.gpkg", layer="footprints", columns=["class"]
    )
    shapes = shapely.from_wkb(shapes)
    print(f"{shapely.is_valid(shapes).sum()} of {len(shapes)} footprints are valid")
    describe("buildings", shapes[classes == "building"])
    describe("all classes", shapes)


def describe(title, shapes):
    rings = [shapely.get_rings(shapely.get_parts(shape)) for shape in shapes]
    corners = [(shapely.get_num_coordinates(ring) - 1).sum() for ring in rings]
    overlap = 1 - shapely.union_all(shapes).area / shapely.area(shapes).sum()
    print(f"{len(shapes)} {title}: median {np.median(corners):g} corners, {overlap:.3%} overlap")


def houses(scans, folder, arguments):
    """The cadastre is made from the true houses, set in from their eaves and shifted."""
    scan = terraces_on_ground(scans)
    true = scan.fields["instance"]
    result = octoseg.Segmenter(scan, model="aerial").run()
    members = members_of(scan, replace(result, instance=true)).values()
    lines = [shapely.linestrings(scan.local_points[indices, :2]) for indices in members]
    outlines = shapely.buffer(shapely.concave_hull(lines, 0.3), -EAVES, join_style="mitre")
    outlines = shapely.transform(
        outlines[~shapely.is_empty(outlines)], lambda xy: xy + CADASTRE_SHIFT
    )
    cut = cut_along(scan, result, Polygons(outlines, names=[None] * len(outlines)))
    for title, labels in (("the model alone", result), ("with polygons", cut)):
        matches = matches_on_labelled_points(labels.instance, true, min_size=MIN_HOUSE_POINTS)
        print(f"single houses, {title}: F1 {matches.f1:.3f}")
    seconds, table = cpu_time(lambda: table_of(scan, cut, DEFAULT_OPTIONS))
    describe(f"houses, in {seconds:.1f} s", table.footprints[table.columns["class"] == "building"])


def speed(scans, folder, arguments):
    path = tiled_las(scans / "aerial" / "suburb.laz", arguments.points, folder / "large.laz")
    reading, scan = cpu_time(lambda: octoseg.read(path))
    running, result = cpu_time(lambda: octoseg.Segmenter(scan).run())
    measuring, inventory = cpu_time(lambda: Inventory.of(scan, result))
    print(
        f"{len(scan):,} points, {len(result.instances):,} objects: reading {reading:.1f} s, "
        f"the run {running:.1f} s, measuring {measuring:.2f} s ({measuring / running:.0%})"
    )
    for suffix in (".csv", ".geojson", ".gpkg", ".laz"):
        target = folder / f"out{suffix}"
        seconds, _ = cpu_time(lambda target=target: export(scan, result, target))
        print(f"  the whole export to {suffix}: {seconds:.2f} s ({seconds / running:.0%})")
    first, second, *_ = sorted(inventory.buildings)
    merged = replace(result, instance=np.where(result.instance == second, first, result.instance))
    print(f"  after a merge: {1000 * cpu_time(lambda: inventory.updated(merged))[0]:.0f} ms")


def main():
    parts = {part.__name__: part for part in (trees, stems, footprints, houses, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", type=Path)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--3dfin", dest="three_d_fin", default=sys.executable)
    parser.add_argument("--model", help="for the stems")
    parser.add_argument("--points", type=int, default=10_000_000, help="for the speed")
    arguments = parser.parse_args()
    for name in arguments.parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](arguments.scans, Path(folder), arguments)


if __name__ == "__main__":
    main()
