import gc
import os
import threading

import numpy as np
import plyfile
import pytest
from PySide6.QtCore import QEvent

import octoseg
from octoseg_app.ui.window import MainWindow
from tests.app.hands import Hands

SIDE = 120  # points along each square's side, 1 m


@pytest.fixture(scope="session")
def quick_collections():
    gc.freeze()  # the libraries' objects
    yield
    gc.unfreeze()  # or Triton reports leaks at the exit


@pytest.fixture(autouse=True)
def collected_garbage(quick_collections):
    """Left to itself, Python may free an earlier test's Qt and VTK objects on a worker's thread."""
    gc.collect()


@pytest.fixture
def make_window(qapp):
    """Closing alone would keep a window's memory, its shortcuts and the pages that it opened."""
    windows = []

    def make_window():
        windows.append(MainWindow())
        return windows[-1]

    yield make_window
    for window in windows:
        window.close()
        window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not any(thread.name == "engine" for thread in threading.enumerate())


@pytest.fixture
def window(make_window, qtbot):
    window = make_window()
    window.show()
    qtbot.waitExposed(window)
    window.activateWindow()
    return window


@pytest.fixture
def settle(qtbot, window):
    def settle():
        qtbot.waitUntil(
            lambda: (
                window.context.worker.is_idle
                and all(view.is_settled for view in window.viewport.views)
            ),
            timeout=120_000,
        )

    return settle


@pytest.fixture(scope="session")
def room_path(tmp_path_factory, room):
    """Without labels, and with a name that Qt could take for markup."""
    name = "&lt;room[1].ply" if os.name == "nt" else "<b>room[*].ply"  # Windows forbids < and *
    path = tmp_path_factory.mktemp("window") / name
    vertices = np.rec.fromarrays(room[0].local_points.T, names="x,y,z")
    plyfile.PlyData([plyfile.PlyElement.describe(vertices, "vertex")]).write(path)
    assert not octoseg.read(path).classes
    return path


@pytest.fixture
def opened(window, settle, room_path):
    window.controllers.open.open(room_path)
    settle()
    return window


@pytest.fixture
def segmented(opened, settle):
    opened.sidebar.controls.segment.click()
    settle()
    return opened


@pytest.fixture
def squares(window, settle, tmp_path):
    """Two unlabelled squares, one half a metre above the other, seen from the top."""
    plan = np.indices((SIDE, SIDE)).reshape(2, -1).T / (SIDE - 1) + (500_000, 0)
    points = np.vstack([np.column_stack([plan, np.full(len(plan), z)]) for z in (0.5, 0)])
    vertices = np.rec.fromarrays(
        [*points.T, np.arange(len(points), dtype="i4") // SIDE**2 + 7], names="x,y,z,treeID"
    )
    plyfile.PlyData([plyfile.PlyElement.describe(vertices, "vertex")]).write(tmp_path / "two.ply")
    window.controllers.open.open(tmp_path / "two.ply")
    settle()
    for name in ("flat", "top", "frame all"):
        window.commands[name].trigger()
    settle()
    return Hands(window, settle)
