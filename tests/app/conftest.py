import threading

import numpy as np
import plyfile
import pytest

import octoseg
from octoseg_app.ui.window import MainWindow


@pytest.fixture
def window(qtbot):
    window = MainWindow()
    window.show()
    qtbot.waitExposed(window)
    window.activateWindow()
    yield window
    window.close()
    assert not any(thread.name == "engine" for thread in threading.enumerate())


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
    path = tmp_path_factory.mktemp("window") / "<b>room[*].ply"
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
