"""Scans as users have them: other units and axes, meshes, noise, strays and tiles."""

import laspy
import numpy as np
import pytest

import octoseg
from octoseg.errors import ScanError
from octoseg.exports import export
from octoseg.frames.frame import UPRIGHT_AXES
from octoseg.labels.labels import blank_labels, stored_labels
from octoseg.metrics.precision import pooled_ap50
from octoseg.scenes.indoor import seating
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import box, joined, moved
from tests.scan.samples import POINTS, save_ply

TURNS = {"z": np.eye(3), "y": np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])}
TURNS["-y"] = TURNS["y"].T


def agreement(first, second):
    return pooled_ap50([(first, second)])


@pytest.mark.parametrize(("unit", "size"), [("m", 1), ("cm", 100), ("mm", 1000)])
@pytest.mark.parametrize("up", TURNS)
def test_a_rooms_unit_and_way_up_are_inferred(room, tmp_path, unit, size, up):
    points = room[0].local_points
    scan = octoseg.read(save_ply(tmp_path / "a.ply", points.astype(float) @ TURNS[up] * size + 5e5))
    is_usual = (unit, up) == ("m", "z")
    assert str(scan.frame) == f"{unit}, {up} up ({'assumed' if is_usual else 'inferred'})"
    np.testing.assert_allclose(scan.local_points, points, atol=0.01)


def test_the_real_scans_stay_as_they_are_and_the_phone_scan_is_stood_up(shared):
    for path in shared.glob("scans/*/*.*"):
        frame = octoseg.read(path).frame
        assert frame.basis != "unclear", path
        assert frame.up == "z" and (frame.units == (1, 1)) != ("feet" in path.name), path
    assert octoseg.read(shared / "formats" / "phone_scan_yup.ply").frame[1:3] == ("y", "inferred")


def test_a_doubt_is_reported_and_a_choice_is_kept(room, tmp_path):
    path = save_ply(tmp_path / "feet.ply", room[0].local_points / 0.0254)
    assert octoseg.read(path).frame.basis == "unclear"
    with pytest.raises(ScanError, match=r"feet.ply: .* does not suit metres, so give --unit"):
        octoseg.Segmenter(octoseg.read(path)).run()
    scan = octoseg.read(path, unit="in")
    np.testing.assert_allclose(scan.local_points, room[0].local_points, atol=1e-5)
    octoseg.write(scan, room[1], tmp_path / "out.laz")
    octoseg.Project.create(tmp_path / "a.octoseg", scan).close()
    with octoseg.Project.open(tmp_path / "a.octoseg") as project:
        assert project.scan.units == octoseg.read(tmp_path / "out.laz").units == (0.0254, 0.0254)
    with pytest.raises(ScanError, match="unknown unit"):
        octoseg.read(path, unit="furlong")


def test_a_facade_is_not_laid_flat(tmp_path):
    random = np.random.default_rng(0)
    wall = random.random((30_000, 3)) * (30, 0.02, 14)
    wall[:4000, 1] = -random.random(4000) * 1.5  # balconies and sills
    assert octoseg.read(save_ply(tmp_path / "a.ply", wall)).frame[1:3] == ("z", "assumed")


@pytest.mark.parametrize("up", UPRIGHT_AXES)
def test_no_way_up_mirrors_a_scan(up):
    points = octoseg.Scan.of_points(np.vstack([np.eye(3), np.zeros((4, 3))])).reframed(up=up)
    assert np.linalg.det(points.local_points[:3]) == 1
    assert points.local_points["xyz".index(up[-1]), 2] == (-1 if "-" in up else 1)


def test_a_mesh_of_few_vertices_is_segmented_by_its_faces(tmp_path):
    chairs = [moved(seating.chair(Rng(seed)), 1.5 * seed - 1.5, 0) for seed in range(3)]
    floor = box((-3, 3), (-2, 2), (0, 0))
    mesh = joined([floor, box((-3, 3), (2, 2), (0, 2.5)), *chairs]).reshape(-1, 3)
    path = save_ply(tmp_path / "mesh.ply", mesh, np.arange(len(mesh)).reshape(-1, 3).tolist())
    result = octoseg.Segmenter(scan := octoseg.read(path)).run()
    assert len(result.instance) == len(scan) == len(mesh) and result.model == "indoor"
    assert [result.classes[instance.semantic] for instance in result.instances] == ["chair"] * 3


def test_noise_changes_nothing(suburb, tmp_path):
    points = suburb[0].local_points
    haze = np.random.default_rng(0).permutation(points)[:9000] + (3, 0, 1.5)
    codes = np.concatenate([np.ones(len(points)), np.resize([7, 18, 1], 9000)]).astype(np.uint8)
    withheld = (np.arange(len(codes)) >= len(points)) & (codes == 1)
    scan = octoseg.Scan.of_points(
        np.vstack([points, haze]), classification=codes, withheld=withheld
    )
    octoseg.write(scan, blank_labels(len(scan)), tmp_path / "hazy.laz")
    hazy = octoseg.read(tmp_path / "hazy.laz")
    result = octoseg.Segmenter(hazy).run()
    clean = octoseg.Segmenter(hazy.subset(np.arange(len(points)))).run()
    assert not result.semantic[len(points) :].any()
    np.testing.assert_array_equal(result.instance[: len(points)], clean.instance)


# Duplicates in one place move the median, and the voxel grid with it. The generic model has learnt
# no tolerance of that, so its duplicates are spread evenly.
@pytest.mark.parametrize(
    ("model", "repeated"), [("aerial", slice(2000)), ("generic", slice(None, None, 50))]
)
def test_strays_duplicates_and_nan_spoil_nothing(suburb, model, repeated):
    points = suburb[0].local_points
    odd = np.array([[np.nan, 0, 0], [9000, -4000, 700], [0, 0, -3000], [np.inf, 1e30, 0]])
    result = octoseg.Segmenter(
        octoseg.Scan.of_points(np.vstack([points, points[repeated], odd])), model
    ).run()
    once = result.subset(slice(len(points)))
    twice = result.subset(slice(len(points), -4))
    assert (
        np.array_equal(once.instance[repeated], twice.instance) and not result.instance[-4:].any()
    )
    assert agreement(once, octoseg.Segmenter(suburb[0], model).run()) > 0.9


def test_class_7_is_noise_only_in_las_and_its_copies(tmp_path):
    path = save_ply(tmp_path / "a.ply", POINTS, classification=np.full(len(POINTS), 7, np.uint8))
    assert len(octoseg.read(path).noise) == 0


@pytest.fixture
def tiles(suburb, tmp_path):
    scan = suburb[0]
    paths = [tmp_path / name for name in ("west.laz", "east.las")]
    sides = [np.flatnonzero((scan.local_points[:, 0] < 0) == side) for side in (True, False)]
    for path, side in zip(paths, sides, strict=True):
        octoseg.write(scan.subset(side), blank_labels(len(side)), path)
    return paths, np.concatenate(sides)


def test_tiles_are_one_scene_and_go_back_to_their_own_files(suburb, tiles, tmp_path):
    paths, order = tiles
    result = octoseg.Segmenter(scene := octoseg.read(paths)).run()
    whole = octoseg.Segmenter(suburb[0]).run().subset(order)
    assert agreement(result, whole) > 0.97
    with pytest.raises(ScanError, match="is the input"):
        octoseg.write(scene, result, tmp_path)
    export(scene, result, tmp_path / "out", classification={"tree": 5})
    west, east = (laspy.read(tmp_path / "out" / path.name) for path in paths)
    np.testing.assert_array_equal(west.X, laspy.read(paths[0]).X)
    assert set(west.instance) & set(east.instance) - {0} and 5 in np.array(east.classification)
    again = stored_labels(octoseg.read([tmp_path / "out" / path.name for path in paths]))
    np.testing.assert_array_equal(again.instance, result.instance)
    octoseg.write(scene, result, tmp_path / "one.laz")
    np.testing.assert_allclose(
        octoseg.read(tmp_path / "one.laz").local_points, scene.local_points, atol=1e-4
    )


def test_tiles_labelled_one_by_one_do_not_share_ids(tiles):
    counts = []
    for path in tiles[0]:
        result = octoseg.Segmenter(scan := octoseg.read(path), "aerial").run()
        octoseg.write(scan, result, path, overwrite_input=True)
        counts.append(len(result.instances))
    assert len(stored_labels(octoseg.read(tiles[0])).instances) == sum(counts)


def test_a_project_of_tiles_finds_them_again(tiles, tmp_path):
    with octoseg.Project.create(tmp_path / "a.octoseg", octoseg.read(tiles[0])) as project:
        project.add_instance([0, len(project.scan) - 1], "shed")
    (far := tmp_path / "far" / "away").mkdir(parents=True)
    moved_tiles = [path.rename(far / path.name) for path in tiles[0]]
    with octoseg.Project.open(tmp_path / "a.octoseg", moved_tiles[1]) as project:
        assert project.scan.paths == moved_tiles and project.labels.instance[[0, -1]].all()


def test_tiles_in_different_units_are_refused(tiles):
    for path, unit in zip(tiles[0], ("m", "ft"), strict=False):
        scan = octoseg.read(path, unit=unit)
        octoseg.write(scan, blank_labels(len(scan)), path, overwrite_input=True)
    with pytest.raises(ScanError, match=r"east.las: its unit is not that of west.laz"):
        octoseg.read(tiles[0])
