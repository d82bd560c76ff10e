"""Click to object on the indoor check scans: python -m tests.benchmarks.clicks SCANS [LARGE_SCAN]

Each click goes to the centre of the largest remaining error.
"""

import argparse
import statistics
import time
from functools import partial
from pathlib import Path

import numpy as np
from scipy.sparse import block_array, csgraph, csr_array
from scipy.spatial import KDTree

import octoseg
from octoseg.pipeline.picking.judges import SHIPPED, load_judges
from octoseg.pipeline.picking.patches import BACKDROP, INSTANCE
from tests.benchmarks.accuracy import ROOMS
from tests.benchmarks.timing import hardware, timed

CLICKS = 5
LINK = 0.06  # metres; wrong points closer than this are one error


def centre_of_largest_error(points, is_wanted, is_taken):
    """Of the largest connected error, the point furthest from its border."""
    errors = []
    for is_wrong in (is_wanted & ~is_taken, is_taken & ~is_wanted):
        if len(wrong := np.flatnonzero(is_wrong)):
            region = octoseg.ops.radius_components(points[wrong], LINK)
            errors.append(wrong[region == np.bincount(region).argmax()])
    error = max(errors, key=len)
    is_near = np.ones(len(points), dtype=bool)
    for along in points.T:
        is_near &= (along > along[error].min() - 0.2) & (along < along[error].max() + 0.2)
    is_near[error] = False
    sample, others = error[:: len(error) // 1500 + 1], points[is_near]
    others = others[:: len(others) // 30_000 + 1] if len(others) else points[:1]
    return int(sample[KDTree(others, balanced_tree=False).query(points[sample])[0].argmax()])


def simulate(pick, points, is_wanted, clicks=CLICKS):
    """The IoU and the seconds of each click."""
    inside, outside, is_taken, rows = [], [], np.zeros(len(points), dtype=bool), []
    for _ in range(clicks):
        if (is_taken == is_wanted).all():
            rows.append((1.0, rows[-1][1]))
            continue
        click = centre_of_largest_error(points, is_wanted, is_taken)
        (inside if is_wanted[click] else outside).append(click)
        start = time.perf_counter()
        taken = pick(inside, outside)
        seconds, is_taken = time.perf_counter() - start, np.zeros(len(points), dtype=bool)
        is_taken[taken] = True
        rows.append(((is_taken & is_wanted).sum() / (is_taken | is_wanted).sum(), seconds))
    return rows


def graph_cut(part, judges):
    """The other method: a minimum cut over the same patches, with the same chances of a border."""
    patches, patch_of_point = part.outliner.patches, np.empty(len(part.points), int)
    patch_of_point[part.points] = np.repeat(np.arange(len(part.sizes)), part.sizes)
    ties = (200 * (1 - patches.border_chances(judges.border)) ** 2).astype(np.int32) + 1
    links = csr_array((ties, tuple(patches.pairs)), shape=(len(patches),) * 2)
    links, traits, source, sink = links + links.T, patches.traits, len(patches), len(patches) + 1

    def pick(inside, outside):
        wanted, unwanted = patch_of_point[inside], patch_of_point[outside]
        is_same = np.isin(traits[INSTANCE], traits[INSTANCE, wanted])
        pulls = np.where(is_same, 20, -1 - 60 * traits[BACKDROP]).astype(np.int32)
        pulls[wanted], pulls[unwanted] = 10**6, -(10**6)
        ends = [csr_array(own.clip(0)[None]) for own in (pulls, -pulls)]
        nothing = csr_array((1, 1), dtype=np.int32)
        network = block_array(
            [[links, None, ends[1].T], [ends[0], nothing, None], [None, None, nothing]],
            format="csr",
        )
        left = network - csgraph.maximum_flow(network, source, sink).flow
        reached = csgraph.breadth_first_order(left > 0, source, return_predecessors=False)
        return np.flatnonzero(np.isin(patch_of_point, reached))

    return pick


def full_run(scan, model):
    return octoseg.Segmenter(scan.in_frame(scan.frame), model).run()


def compare_methods(folder, judges, with_others):
    rows, shares = {}, []
    for room in ROOMS:
        scan = octoseg.read(folder / "indoor" / f"{room}.laz")
        picker, truth = (
            octoseg.Segmenter(scan, "indoor").picker(judges=judges),
            scan.fields["instance"],
        )
        methods = {"Learnt": picker.pick}
        if with_others:
            methods["Graph cut"] = graph_cut(picker.part, judges)
            methods["Learnt, generic model"] = (
                octoseg.Segmenter(scan, "generic").picker(judges=judges).pick
            )
        run = timed(partial(full_run, scan, "indoor"), 3)[0]
        for name, pick in methods.items():
            own = [simulate(pick, scan.local_points, truth == n) for n in np.unique(truth)[1:]]
            rows.setdefault(name, []).extend(own)
            if name == "Learnt":
                shares += (np.array(own)[..., 1] / run).ravel().tolist()
    print("| Method | 1 click | 2 | 3 | 4 | 5 | A click takes |\n" + "|---" * 7 + "|")
    for name, own in rows.items():
        ious, seconds = np.array(own).transpose(2, 0, 1)
        cells = " | ".join(f"{iou:.3f}" for iou in ious.mean(axis=0))
        print(f"| {name} | {cells} | {np.median(seconds) * 1000:.1f} ms |")
    print(
        f"Of a full run: 1/{1 / statistics.median(shares):.0f} as a rule,",
        f"1/{1 / max(shares):.0f} at worst",
    )


def time_large(path):
    """Each click is far from the last, so each must prepare its surroundings."""
    segmenter = octoseg.Segmenter(octoseg.read(path))
    result = segmenter.run()
    picker, random = segmenter.picker(), np.random.default_rng(0)
    spots = iter(random.choice(np.flatnonzero(result.instance), 10))
    seconds, run = timed(lambda: picker.pick([next(spots)]), 9)[0], sum(result.seconds.values())
    print(
        f"{path.name}: a first click takes {seconds * 1000:.0f} ms, 1/{run / seconds:.0f} of a run"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", type=Path)
    parser.add_argument("large", type=Path, nargs="*")
    parser.add_argument("--judges", type=Path, default=SHIPPED)
    parser.add_argument("--quick", action="store_true", help="only the shipped method")
    arguments = parser.parse_args()
    print(hardware(), "\n")
    compare_methods(arguments.scans, load_judges(arguments.judges), not arguments.quick)
    for large in arguments.large:
        time_large(large)
