"""Click to object on the check scans: python -m tests.benchmarks.clicks SCANS [LARGE_SCAN...]

Each click goes to the centre of the largest remaining error.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

import octoseg
from tests.benchmarks import outdoor, small_objects
from tests.benchmarks.accuracy import ROOMS
from tests.benchmarks.rooms.labels import VOID, load_rooms
from tests.benchmarks.rooms.scores import FURNITURE, MIN_SIZE, SCORED_AS
from tests.benchmarks.timing import hardware

CLICKS = 5
# Metres; wrong points closer than this are one error.
INDOOR_LINK = 0.06
OUTDOOR_LINK = 1.0
TREES_A_PLOT = 4
HOUSES = 60


def centre_of_largest_error(points, is_wanted, is_taken, link):
    """Of the largest connected error, the point furthest from its border."""
    errors = []
    for is_wrong in (is_wanted & ~is_taken, is_taken & ~is_wanted):
        if len(wrong := np.flatnonzero(is_wrong)):
            region = octoseg.ops.radius_components(points[wrong], link)
            errors.append(wrong[region == np.bincount(region).argmax()])
    error = max(errors, key=len)
    is_near = np.ones(len(points), dtype=bool)
    for along in points.T:
        is_near &= (along > along[error].min() - 3 * link) & (along < along[error].max() + 3 * link)
    is_near[error] = False
    sample = error[:: len(error) // 500 + 1]
    others = points[is_near]
    others = others[:: len(others) // 8000 + 1] if len(others) else points[:1]
    return int(sample[KDTree(others, balanced_tree=False).query(points[sample])[0].argmax()])


def simulate(pick, points, is_wanted, clicks=CLICKS, link=INDOOR_LINK, scored=None):
    """The IoU and the seconds of each click. Only the points `scored` count, or get a click."""
    count = len(points)
    scored = np.arange(count) if scored is None else scored
    points = np.asfortranarray(points[scored])
    is_wanted = is_wanted[scored]
    inside = []
    outside = []
    is_taken = np.zeros(len(points), dtype=bool)
    rows = []
    for _ in range(clicks):
        if (is_taken == is_wanted).all():
            rows.append((1.0, rows[-1][1]))
            continue
        click = centre_of_largest_error(points, is_wanted, is_taken, link)
        (inside if is_wanted[click] else outside).append(int(scored[click]))
        start = time.perf_counter()
        taken = pick(inside, outside)
        seconds = time.perf_counter() - start
        is_taken = np.zeros(count, dtype=bool)
        is_taken[taken] = True
        is_taken = is_taken[scored]
        rows.append(((is_taken & is_wanted).sum() / (is_taken | is_wanted).sum(), seconds))
    return rows


def ids_from(instance, least_points, most):
    """Evenly from those with enough points."""
    ids = np.flatnonzero(np.bincount(instance)[1:] >= least_points) + 1
    return ids[:: max(len(ids) // most, 1)][:most]


def rooms(scans, model="indoor"):
    """Each object's rows in the table, and its clicks."""
    for room in load_rooms(scans):
        picker = octoseg.Segmenter(room.scan, model).picker()
        scored = room.scored[room.instance[room.scored] != VOID]
        for number in ids_from(room.instance[scored], least_points=MIN_SIZE, most=1000):
            name = room.classes[number - 1]
            is_furniture = SCORED_AS.get(name, name) in FURNITURE
            titles = ["all objects", "furniture" if is_furniture else "all else"]
            titles += ["furniture of " + ", ".join(ROOMS)] * (is_furniture and room.name in ROOMS)
            is_wanted = room.instance == number
            clicks = simulate(picker.pick, room.scan.local_points, is_wanted, scored=scored)
            yield [f"Rooms, with `{model}`: {title}" for title in titles], clicks


def generic(scans):
    return rooms(scans, model="generic")


def trees(scans):
    """Unlabelled canopy may be anyone's, so it does not count."""
    for path in (path for site in outdoor.SITES for path in outdoor.plots_of(scans, site)):
        scan = octoseg.read(path)
        picker = octoseg.Segmenter(scan, "aerial").picker()
        truth = scan.fields["instance"].astype(np.int32)
        scored = np.flatnonzero((truth > 0) | (scan.fields["classification"] == 2))
        for number in ids_from(truth, least_points=outdoor.MIN_TREE_POINTS, most=TREES_A_PLOT):
            is_wanted = truth == number
            clicks = simulate(
                picker.pick, scan.local_points, is_wanted, link=OUTDOOR_LINK, scored=scored
            )
            yield ["Trees"], clicks


def houses(scans):
    scan = outdoor.terraces_on_ground(scans)
    picker = octoseg.Segmenter(scan, "aerial").picker()
    truth = scan.fields["instance"].astype(np.int32)
    x, y, _ = np.ascontiguousarray(scan.local_points.T)
    for number in ids_from(truth, least_points=outdoor.MIN_HOUSE_POINTS, most=HOUSES):
        is_wanted = truth == number
        spot = is_wanted.argmax()
        near = np.flatnonzero((np.abs(x - x[spot]) < 100) & (np.abs(y - y[spot]) < 100))
        yield (
            ["Houses"],
            simulate(picker.pick, scan.local_points, is_wanted, link=OUTDOOR_LINK, scored=near),
        )


def small(scans):
    """About two of the model's voxels across."""
    drone = small_objects.drone_scan(scans)
    cases = {
        "Boulders": (drone, small_objects.boulders(drone)),
        "Heaps": small_objects.heaps(drone, "west"),
    }
    for title, (scan, truth) in cases.items():
        picker = octoseg.Segmenter(scan, "aerial").picker()
        plan = scan.local_points[:, :2]
        for entry in truth.instances[:30]:
            is_wanted = truth.instance == entry.id
            near = np.flatnonzero((np.abs(plan - plan[is_wanted.argmax()]) < 8).all(axis=1))
            yield (
                [title],
                simulate(picker.pick, scan.local_points, is_wanted, link=0.3, scored=near),
            )


def print_table(objects):
    rows = defaultdict(list)
    for titles, clicks in objects:
        for title in titles:
            rows[title].append(clicks)
    for title, clicks in rows.items():
        ious, seconds = np.array(clicks).transpose(2, 0, 1)
        cells = " | ".join(f"{iou:.3f}" for iou in ious.mean(axis=0))
        times = " / ".join(f"{1000 * value:.0f}" for value in np.quantile(seconds, [0.5, 0.95]))
        print(f"| {title} | {len(clicks)} | {cells} | {times} |", flush=True)


def time_large(path):
    """With no run before, and each click far from the last."""
    scan = octoseg.read(path)
    segmenter = octoseg.Segmenter(scan)
    start = time.perf_counter()
    picker = segmenter.picker()
    waits = [time.perf_counter() - start]
    for spot in np.random.default_rng(0).integers(len(scan), size=20):
        start = time.perf_counter()
        picker.pick([spot])
        waits.append(time.perf_counter() - start)
    print(f"{path.name}: ready in {waits[0]:.2f} s; a first click {np.median(waits[1:]):.3f} s")


SETS = {entry.__name__: entry for entry in (rooms, generic, trees, houses, small)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", type=Path)
    parser.add_argument("large", type=Path, nargs="*")
    parser.add_argument("--sets", nargs="*", choices=SETS, default=SETS)
    arguments = parser.parse_args()
    print(hardware(), "\n")
    print("| | Objects | 1 click | 2 | 3 | 4 | 5 | ms, median / 95% |\n" + "|---" * 8 + "|")
    for name in arguments.sets:
        print_table(SETS[name](arguments.scans))
    for large in arguments.large:
        time_large(large)
