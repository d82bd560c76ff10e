import threading

import numpy as np

from octoseg import Scan
from octoseg.labels.labels import Labels
from octoseg_app.state.cloud import Cloud
from octoseg_app.state.labelling import Labelling
from octoseg_app.worker import Job, Worker


def test_neighbouring_instances_get_clearly_different_colours():
    random = np.random.default_rng(0)
    points, grid = (
        random.random((60_000, 3)) * (15, 15, 0.1),
        random.permutation(225).reshape(15, 15) + 1,
    )
    instance = grid[tuple(points[:, :2].astype(int).T)].astype(np.int32)
    labels = Labels(
        instance, np.ones_like(instance), np.ones(len(points), np.float32), ("unlabelled", "tile")
    )
    colors = (
        Labelling.of(Cloud.of(Scan.of_points(points)), labels).instance_colors[grid].astype(int)
    )
    assert min(np.abs(np.diff(colors, axis=axis)).max(axis=2).min() for axis in (0, 1)) >= 70


def test_the_newest_request_replaces_the_waiting_ones(qtbot):
    worker, release, ran, delivered = Worker(), threading.Event(), [], []
    for number in range(50):
        worker.submit(
            Job(
                "same", lambda _, n=number: (release.wait(), ran.append(n), n)[-1], delivered.append
            )
        )
    release.set()
    qtbot.waitUntil(lambda: bool(delivered))
    worker.stop()
    assert ran == [0, 49] and delivered == [49]


def test_an_unexpected_error_is_reported_and_the_worker_goes_on(qtbot):
    worker, delivered = Worker(), []
    with qtbot.waitSignal(worker.failed) as failure:
        worker.submit(Job("a", lambda _: 1 / 0, delivered.append))
        worker.submit(Job("b", lambda _: "fine", delivered.append))
    qtbot.waitUntil(lambda: delivered == ["fine"])
    worker.stop()
    assert "ZeroDivisionError" in failure.args[0]
