"""Scores the forest model beside `generic`: on generated plots, and by the stems of a real one.

python -m tests.benchmarks.forest SCANS
"""

import sys
from pathlib import Path

import numpy as np

import octoseg
from octoseg.metrics.matches import Matches, matches_on_labelled_points
from octoseg.ops import radius_components
from octoseg.registry import GENERIC, METHODS
from octoseg.scenes import forest
from octoseg.scenes.catalogue import Catalogue
from octoseg.scenes.rng import Rng


def stems_of(scan):
    """The points of each stem, in a slice under the crowns."""
    points = scan.local_points
    heights = points[:, 2] - points[:, 2].min()
    in_slice = np.flatnonzero((heights > 1.5) & (heights < 3.5))
    stem = radius_components(points[in_slice], radius=0.1)
    return [in_slice[stem == index] for index in np.flatnonzero(np.bincount(stem) > 300)]


def matches_in(plot, **choice):
    result = octoseg.Segmenter(octoseg.Scan.of_points(plot.points), **choice).run()
    trees = plot.instance * (plot.semantic == forest.TREE)
    return matches_on_labelled_points(result.instance, trees, min_size=50)


def main():
    plots = [forest.training_scene(Rng(5, index), Catalogue()) for index in range(24)]
    pines = octoseg.read(Path(sys.argv[1]) / "aerial" / "pines_from_ground.laz")
    stems = stems_of(pines)
    for choice in [*({"model": "forest", "method": name} for name in METHODS), {"model": GENERIC}]:
        f1 = Matches.total(matches_in(plot, **choice) for plot in plots).f1
        instance = octoseg.Segmenter(pines, **choice).run().instance
        stem_counts = np.bincount([np.bincount(instance[stem]).argmax() for stem in stems])
        print(
            f"{choice}: generated F1 {f1:.3f}; {(stem_counts[1:] == 1).sum()} of {len(stems)} "
            f"real stems alone in one of {instance.max()} instances"
        )


if __name__ == "__main__":
    main()
