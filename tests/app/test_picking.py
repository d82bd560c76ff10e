import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

import octoseg
from octoseg_app.model.appearance import Appearance, ColorMode
from octoseg_app.model.tools import Tool
from tests.app.hands import write_ply
from tests.app.screen import picture

LEFT = Qt.MouseButton.LeftButton
VIEWS = [(1, 1.0, False), (3, 2.5, False), (2, 0.5, True), (9, 1.0, False), (1, 4.0, True)]


@pytest.fixture
def numbered(window, monkeypatch):
    """Each point's colour spells its index, so the picture says what is drawn where."""

    def colors(appearance, indices):
        return (indices.astype("<u4") + 2**23).view(np.uint8).reshape(-1, 4)[:, :3].copy()

    monkeypatch.setattr(Appearance, "colors", colors)
    window.viewport.first.set_eye_dome(False)
    return window


def click_what_is_drawn(window, count):
    """The places of the points that were drawn under some clicks, and of those that were picked."""
    view = window.viewport.first
    image = view.grabFramebuffer().convertToFormat(QImage.Format.Format_RGBA8888)
    pixels = np.array(image.constBits()).view("<u4").reshape(image.height(), image.width())
    ratio = image.width() / view.width()
    rows, columns = (
        (np.arange(size) * ratio).astype(int) for size in (view.height(), view.width())
    )
    drawn = (pixels[np.ix_(rows.clip(max=image.height() - 1), columns)] % 2**24).astype(int) - 2**23
    spots = np.random.default_rng(0).permutation(np.argwhere(drawn[1:, 1:] >= 0) + 1)[:count]
    window.commands[Tool.DISTANCE].trigger()
    picked = []
    for y, x in spots.tolist():
        view.gesture.cancel()
        QTest.mouseClick(view, LEFT, pos=QPoint(x, y))
        picked.append(view.gesture._anchors[0])
    assert len(picked) == count
    return view.appearance.cloud.points[drawn[tuple(spots.T)]], np.array(picked)


@pytest.mark.parametrize("name", ["indoor/laser_room.ply", "aerial/amsterdam_2.laz"])
def test_200_clicks_land_on_what_is_drawn(numbered, settle, shared, name):
    numbered.controllers.open.open(shared / "scans" / name)
    settle()
    view = numbered.viewport.first
    whole = view.orbit
    for zoom, point_size, is_flat in VIEWS:
        numbered.context.document.change_look(point_size=point_size)
        view.move_camera(
            whole.turned(60 * zoom, -70).zoomed(zoom, view.width() / 2, view.height() / 2)
        )
        if is_flat:
            numbered.commands["flat"].trigger()
        settle()
        drawn, picked = click_what_is_drawn(numbered, count=40)
        assert np.linalg.norm(drawn - picked, axis=1).max() <= 2 * view.appearance.disc
        assert np.abs((drawn - picked) @ view.orbit.axes[2]).max() < 0.002


@pytest.fixture
def walls(numbered, settle, tmp_path):
    """A sparse wall of points at random, and a dense one a metre behind it, seen from the front."""
    random = np.random.default_rng(0)
    near = random.random((8_000, 3)) * (3, 0.005, 2)
    far = random.random((12_000, 3)) * (3, 0.005, 2) + (0, 1, 0)
    numbered.controllers.open.open(write_ply(tmp_path / "walls.ply", np.vstack([near, far])))
    settle()
    numbered.commands["front"].trigger()
    view = numbered.viewport.first
    view.move_camera(view.orbit.turned(20, 15).zoomed(2.5, view.width() / 2, view.height() / 2))
    settle()
    return numbered


def test_clicks_land_on_the_near_wall(walls):
    drawn, picked = click_what_is_drawn(walls, count=100)
    np.testing.assert_allclose(picked[:, 1], drawn[:, 1], atol=0.01)
    assert np.mean(picked[:, 1] < walls.context.document.cloud.points[:, 1].min() + 0.5) >= 0.97


def test_a_shape_takes_the_near_wall_whole_and_nothing_through_its_chinks(walls):
    view = walls.viewport.first
    middle = view.rect().center()
    walls.commands[Tool.RECTANGLE].trigger()
    QTest.mousePress(view, LEFT, pos=middle - QPoint(150, 120))
    QTest.mouseMove(view, middle + QPoint(150, 120))
    QTest.mouseRelease(view, LEFT, pos=middle + QPoint(150, 120))
    document = walls.context.document
    x, y, _ = view.orbit.project(document.cloud.points[:8_000])
    is_inside = (np.abs(x - middle.x()) < 148) & (np.abs(y - middle.y()) < 118)
    assert is_inside.sum() > 100 and document.selection.mask[:8_000][is_inside].all()
    assert not document.selection.mask[8_000:].any()


def test_points_are_round_and_larger_where_they_are_sparse(window, settle, tmp_path):
    grid = np.indices((60, 60, 1)).reshape(3, -1).T / 60
    points = np.vstack(
        [grid, grid[(grid[:, :2] < 0.5).all(axis=1)] * 2 + (1.5, 0, 0), [(1.25, 0.5, 0)]]
    )
    window.controllers.open.open(write_ply(tmp_path / "grids.ply", points))
    settle()
    view = window.viewport.first
    for name in ("flat", "top", "eye dome"):
        window.commands[name].trigger()
    settle()
    document = window.context.document
    dense, sparse = document.appearance.discs(np.array([1830, 4065]))
    assert sparse / dense == pytest.approx(2, rel=0.15)
    image = picture(view)
    is_drawn = np.abs(image - image[0, 0]).sum(axis=2) > 30
    x, y = (int(axis[0]) for axis in view.orbit.project(document.cloud.points[-1:])[:2])
    disc = is_drawn[y - 25 : y + 25, x - 25 : x + 25]
    assert disc.sum() / disc.any(axis=0).sum() ** 2 == pytest.approx(np.pi / 4, abs=0.08)
    x, y = (int(axis[0]) for axis in view.orbit.project(document.cloud.points[[4065]])[:2])
    assert is_drawn[y - 40 : y + 40, x - 40 : x + 40].all()


@pytest.mark.parametrize("is_flat", [False, True])
def test_eye_dome_lighting_outlines_an_object_and_keeps_its_colour(
    window, settle, tmp_path, is_flat
):
    grid = np.indices((120, 120, 1)).reshape(3, -1).T / 40
    grid[(np.abs(grid[:, :2] - 1.5) < 0.5).all(axis=1), 2] = 0.5
    scan = write_ply(tmp_path / "step.ply", grid, colors=np.full((len(grid), 3), (200, 150, 100)))
    assert octoseg.read(scan).colors is not None
    window.controllers.open.open(scan)
    settle()
    for name in [ColorMode.RGB, "top", *["flat"] * is_flat]:
        window.commands[name].trigger()
    settle()
    view = window.viewport.first
    quarter = view.height() // 4
    middle = view.width() // 2
    reds = picture(view)[2 * quarter, middle - quarter : middle + quarter, 0]
    assert np.median(reds) > 190 and reds[:quarter].min() < 130 and reds[quarter:].min() < 130
