"""Which shipped model suits a scan. Needs no torch."""

import numpy as np

from octoseg.frames.classifier import shipped_classifier
from octoseg.frames.frame import DIRECTIONS
from octoseg.frames.sampling import main_cluster
from octoseg.frames.shape import SAMPLE_SIZE, Shape
from octoseg.scan.scan import Scan

LEAST_LAND_WIDTH = 8.0  # metres


def choose_model(scan: Scan) -> tuple[str, str]:
    """The shipped model that a scan's size, density and shape point to, and a phrase for why."""
    sample = scan.sample[:SAMPLE_SIZE].astype(float)
    cluster = main_cluster(sample)
    shape = Shape.of(cluster, count=scan.filled_count * len(cluster) // len(sample))
    classifier = shipped_classifier()
    scores = classifier.scores(shape, zeniths=DIRECTIONS["z"][None], unit_lengths=np.ones(1))
    width = np.ptp(shape.facets.points[:, :2], axis=0).max()
    if width > LEAST_LAND_WIDTH:
        scores += classifier.sparseness_priors(np.array([shape.spacing]))
    size = f"{width:.0f}" if width >= 10 else f"{width:.2g}"
    return classifier.domains[scores.argmax()], f"by its shape, {size} m across"
