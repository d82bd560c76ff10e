import numpy as np

from octoseg.metrics.matches import Matches, matches_on_labelled_points


def test_only_labelled_points_and_large_instances_count():
    true = np.repeat([1, 0, 2, 2, 3, 4], [4, 9, 3, 3, 1, 3])
    # Right, though it spills on no truth; two halves; too small; missed.
    predicted = np.repeat([7, 7, 1, 2, 3, 0], [4, 9, 3, 3, 1, 3])
    found = matches_on_labelled_points(predicted, true, min_size=2)
    assert found == Matches(matched=1, predicted=3, true=3)
    assert Matches.total([found, Matches(matched=2, predicted=2, true=2)]).f1 == 0.6
