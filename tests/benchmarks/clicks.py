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
from octoseg.pipeline.picking.networks import SHIPPED, load_networks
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
    sample = error[:: len(error) // 1500 + 1]
    others = points[is_near]
    others = others[:: len(others) // 30_000 + 1] if len(others) else points[:1]
    return int(sample[KDTree(others, balanced_tree=False).query(points[sample])[0].argmax()])


def simulate(pick, points, is_wanted, clicks=CLICKS):
    """The IoU and the seconds of each click."""
    inside = []
    outside = []
    is_taken = np.zeros(len(points), dtype=bool)
    rows = []
    for _ in range(clicks):
        if (is_taken == is_wanted).all():
            rows.append((1.0, rows[-1][1]))
            continue
        click = centre_of_largest_error(points, is_wanted, is_taken)
        (inside if is_wanted[click] else outside).append(click)
        start = time.perf_counter()
        taken = pick(inside, outside)
        seconds = time.perf_counter() - start
        is_taken = np.zeros(len(points), dtype=bool)
        is_taken[taken] = True
        rows.append(((is_taken & is_wanted).sum() / (is_taken | is_wanted).sum(), seconds))
    return rows


def graph_cut(prepared, networks):
    """The other method: a minimum cut over the same patches, with the same chances of a border."""
    patches = prepared.masker.patches
    patch_of_point = np.empty(len(prepared.points), int)
    patch_of_point[prepared.points] = np.repeat(np.arange(len(prepared.sizes)), prepared.sizes)
    ties = (200 * (1 - patches.border_chances(networks.border)) ** 2).astype(np.int32) + 1
    links = csr_array((ties, tuple(patches.pairs)), shape=(len(patches),) * 2)
    links = links + links.T
    features = patches.features
    source = len(patches)
    sink = len(patches) + 1

    def pick(inside, outside):
        wanted = patch_of_point[inside]
        unwanted = patch_of_point[outside]
        is_same = np.isin(features[INSTANCE], features[INSTANCE, wanted])
        pulls = np.where(is_same, 20, -1 - 60 * features[BACKDROP]).astype(np.int32)
        pulls[wanted] = 10**6
        pulls[unwanted] = -(10**6)
        ends = [csr_array(side.clip(0)[None]) for side in (pulls, -pulls)]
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


def compare_methods(folder, networks, with_others):
    rows = {}
    shares = []
    for room in ROOMS:
        scan = octoseg.read(folder / "indoor" / f"{room}.laz")
        picker = octoseg.Segmenter(scan, "indoor").picker(networks=networks)
        truth = scan.fields["instance"]
        methods = {"Learnt": picker.pick}
        if with_others:
            methods["Graph cut"] = graph_cut(picker.region, networks)
            methods["Learnt, generic model"] = (
                octoseg.Segmenter(scan, "generic").picker(networks=networks).pick
            )
        run = timed(partial(full_run, scan, "indoor"), 3)[0]
        for name, pick in methods.items():
            clicked = [simulate(pick, scan.local_points, truth == n) for n in np.unique(truth)[1:]]
            rows.setdefault(name, []).extend(clicked)
            if name == "Learnt":
                shares += (np.array(clicked)[..., 1] / run).ravel().tolist()
    print("| Method | 1 click | 2 | 3 | 4 | 5 | A click takes |\n" + "|---" * 7 + "|")
    for name, clicked in rows.items():
        ious, seconds = np.array(clicked).transpose(2, 0, 1)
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
    picker = segmenter.picker()
    random = np.random.default_rng(0)
    spots = iter(random.choice(np.flatnonzero(result.instance), 10))
    seconds = timed(lambda: picker.pick([next(spots)]), 9)[0]
    run = sum(result.seconds.values())
    print(
        f"{path.name}: a first click takes {seconds * 1000:.0f} ms, 1/{run / seconds:.0f} of a run"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", type=Path)
    parser.add_argument("large", type=Path, nargs="*")
    parser.add_argument("--networks", type=Path, default=SHIPPED)
    parser.add_argument("--quick", action="store_true", help="only the shipped method")
    arguments = parser.parse_args()
    print(hardware(), "\n")
    compare_methods(arguments.scans, load_networks(arguments.networks), not arguments.quick)
    for large in arguments.large:
        time_large(large)
