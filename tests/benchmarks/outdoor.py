"""Scores the aerial model on the real check scans, beside lidR and PDAL's ground filter.

    python -m tests.benchmarks.outdoor SCANS [--model MODEL] [--method METHOD] [--peers BIN]

SCANS holds `aerial/` and `trees/` with the files that docs/models.md lists. BIN is a folder with
`Rscript` and `pdal`:  micromamba create -p peers -c conda-forge r-lidr libpdal-core
"""

import argparse
from pathlib import Path

import numpy as np
from scipy import ndimage

import octoseg
from octoseg.formats import asprs
from octoseg.metrics.matches import Matches, matches_on_labelled_points
from tests.benchmarks import peers

SITES = {"broadleaf": "mlbs", "pine": "osbs", "conifer": "teak", "marsh": "marsh"}
MIN_TREE_POINTS = 20
MIN_HOUSE_POINTS = 100
TILES = {
    "suburb": ("ground", "building"),
    "amsterdam_2": ("ground", "building"),
    "sparse_town": ("ground", "building", "bridge"),
    "power_line_3": ("ground", "wire"),
}
UNSCORED_CODES = (asprs.WATER, 65, 66)  # the last two are IGN's artefacts


def plots_of(scans, site):
    return sorted((scans / "trees" / "check").glob(f"{SITES[site]}_*.laz"))


def tree_f1(plots, find_trees):
    """`find_trees` gives an id for each point of the file at a path."""
    matches = (
        matches_on_labelled_points(
            find_trees(path), octoseg.read(path).fields["instance"], min_size=MIN_TREE_POINTS
        )
        for path in plots
    )
    return Matches.total(matches).f1


def terraces_on_ground(scans):
    """The houses come without ground, so give them some, under the lowest wall point nearby."""
    houses = octoseg.read(scans / "aerial" / "terraces" / "check.laz")
    points = houses.local_points
    corner = points[:, :2].min(axis=0) - 10
    cells = (points[:, :2] - corner).astype(int)
    lowest = np.full(cells.max(axis=0) + 11, np.inf, np.float32)
    np.minimum.at(lowest, tuple(cells.T), points[:, 2])
    is_roofed = np.isfinite(lowest)
    squares = np.argwhere(ndimage.maximum_filter(is_roofed, 11) & ~is_roofed).repeat(6, axis=0)
    levels = ndimage.minimum_filter(lowest, 101).clip(max=np.median(points[:, 2]))
    heights = ndimage.uniform_filter(levels, 21)[tuple(squares.T)] - 0.1
    places = corner + squares + np.random.default_rng(0).random(squares.shape)
    return octoseg.Scan.of_points(
        np.concatenate([points, np.column_stack([places, heights])]),
        instance=np.pad(houses.fields["instance"], (0, len(squares))),
    )


def class_iou(is_predicted, scan, name):
    codes = scan.fields["classification"]
    is_scored = ~np.isin(codes, UNSCORED_CODES)
    is_true = codes == asprs.STANDARD_CODES[name]
    return (is_predicted & is_true).sum() / ((is_predicted | is_true) & is_scored).sum()


def our_scores(scans, segment):
    """`segment` gives the result for a scan."""
    for site in SITES:
        f1 = tree_f1(plots_of(scans, site), lambda path: segment(octoseg.read(path)).instance)
        yield f"{site} trees, F1", f1
    terraces = terraces_on_ground(scans)
    houses = matches_on_labelled_points(
        segment(terraces).instance, terraces.fields["instance"], min_size=MIN_HOUSE_POINTS
    )
    yield "single houses, F1", houses.f1
    for tile, names in TILES.items():
        scan = octoseg.read(scans / "aerial" / f"{tile}.laz")
        result = segment(scan)
        for name in names:
            is_predicted = (np.array(result.classes) == name)[result.semantic]
            yield f"{tile}, {name} IoU", class_iou(is_predicted, scan, name)


def peer_scores(scans, programs):
    for site in SITES:
        plots = plots_of(scans, site)
        found = peers.lidr_trees(programs, plots)
        scores = {setting: tree_f1(plots, trees.get) for setting, trees in found.items()}
        best = max(scores, key=scores.get)
        yield f"{site} trees, F1, by lidR's {best}", scores[best]
    for tile in TILES:
        path = scans / "aerial" / f"{tile}.laz"
        iou = class_iou(peers.smrf_ground(programs, path), octoseg.read(path), "ground")
        yield f"{tile}, ground IoU, by PDAL's smrf", iou


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", type=Path)
    parser.add_argument("--model", help="by default, each scan chooses")
    parser.add_argument("--method")
    parser.add_argument("--peers", type=Path, metavar="BIN")
    arguments = parser.parse_args()

    def segment(scan):
        return octoseg.Segmenter(scan, model=arguments.model, method=arguments.method).run()

    for title, score in our_scores(arguments.scans, segment):
        print(f"{score:.3f}  {title}", flush=True)
    for title, score in peer_scores(arguments.scans, arguments.peers) if arguments.peers else ():
        print(f"{score:.3f}  {title}", flush=True)


if __name__ == "__main__":
    main()
