import numpy as np

from octoseg import Scan
from octoseg.labels.labels import Labels
from octoseg_app.model.cloud import Cloud
from octoseg_app.model.contents import FileLabels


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
