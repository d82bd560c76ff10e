import numpy as np

from octoseg import Scan
from octoseg.labels.labels import Labels
from octoseg_app.model.appearance import PROGRESS_COLORS
from octoseg_app.model.cloud import Cloud
from octoseg_app.model.contents import FileLabels
from octoseg_app.model.palette import INSTANCE_COLORS, contrasts, rgb


def test_neighbouring_instances_get_clearly_different_colours():
    random = np.random.default_rng(0)
    points = random.random((60_000, 3)) * (15, 15, 0.1)
    grid = random.permutation(225).reshape(15, 15) + 1
    instance = grid[tuple(points[:, :2].astype(int).T)].astype(np.int32)
    labels = Labels(
        instance, np.ones_like(instance), np.ones(len(points), np.float32), ("unlabelled", "tile")
    )
    labelling = FileLabels.of(Cloud.of(Scan.of_points(points)), labels)
    colors = labelling.instance_colors[grid].astype(int)
    assert min(np.abs(np.diff(colors, axis=axis)).max(axis=2).min() for axis in (0, 1)) >= 70
    hues = labelling.tags[grid] % len(INSTANCE_COLORS)
    contrast = contrasts(INSTANCE_COLORS)
    assert contrast[hues[1:], hues[:-1]].min() > 0.12
    assert contrast[hues[:, 1:], hues[:, :-1]].min() > 0.12


def test_contrast_is_that_of_the_colour_vision_that_sees_least():
    red_and_green, blue_and_yellow = (
        contrasts(rgb(pair))[0, 1] for pair in (["d95f3c", "6f9c2e"], ["2f55e0", "ffd426"])
    )
    assert red_and_green < 0.05 and blue_and_yellow > 0.3
    assert contrasts(PROGRESS_COLORS)[np.triu_indices(3, 1)].min() > 0.17
