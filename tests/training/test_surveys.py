import numpy as np
import pytest

from octoseg import Scan
from octoseg.errors import ModelError
from octoseg.models.files import load_model
from octoseg.models.targets import UNKNOWN_INSTANCE
from octoseg.scenes.rng import Rng
from octoseg.training import dataset, preparation, shipped
from octoseg.training.surveys import alterations, composition
from octoseg.training.surveys.labels import BUILDING, GROUND, LABELS, has_label, survey_scene
from tests.benchmarks.outdoor import TILES


def sheet(x, y, z):
    """Points over spans of x and y, at one height."""
    grid = np.mgrid[x[0] : x[1] : 0.25, y[0] : y[1] : 0.25].reshape(2, -1).T
    return np.column_stack([grid, np.full(len(grid), z)])


def scene_of(*parts, ids=None):
    """From pairs of points and an ASPRS code."""
    sizes = [len(points) for points, _ in parts]
    fields = {"classification": np.repeat([code for _, code in parts], sizes)}
    if ids:
        fields["instance"] = np.repeat(ids, sizes)
    scene = survey_scene(Scan.of_points(np.vstack([points for points, _ in parts]), **fields))
    return scene, np.cumsum(sizes) - 1


def test_a_long_block_is_not_one_house_and_unclassified_points_are_no_roof():
    scene, lasts = scene_of(
        (sheet((0, 8), (0, 10), 6), 6),
        (sheet((20, 60), (0, 10), 6), 6),
        (sheet((0, 60), (12, 14), 0), 2),
        (sheet((0, 4), (12, 14), 3), 1),
    )
    assert np.sign(scene.instance[lasts]).tolist() == [1, UNKNOWN_INSTANCE, 0, UNKNOWN_INSTANCE]
    unclassified = LABELS[scene.semantic[-1]]
    assert "tree" in unclassified and "building" not in unclassified


def test_unlabelled_canopy_is_a_plant_of_no_known_instance():
    scene, lasts = scene_of(
        (sheet((0, 4), (0, 4), 9), 5), (sheet((4, 8), (0, 4), 9), 5), ids=[3, 0]
    )
    assert scene.instance[lasts].tolist() == [3, UNKNOWN_INSTANCE]
    assert [LABELS[code] for code in scene.semantic[lasts]] == [("tree",), ("tree", "shrub")]


def test_a_house_stands_on_levelled_land_and_hides_what_is_under_it():
    slope = sheet((-20, 20), (-20, 20), 50)
    slope[:, 2] += 0.1 * slope[:, 0]
    land, _ = scene_of((slope, 2))
    house, _ = scene_of((sheet((-4, 4), (-4, 4), 6), 6), ids=[1])
    scene = composition.stood_in(Rng(0), house, composition.levelled(land))
    ground = scene.points[has_label(scene, GROUND)]
    assert np.abs(ground[:, 2]).max() < 0.3
    assert 3.5 < np.abs(ground[:, :2] - ground[:, :2].mean(axis=0)).max(axis=1).min() < 5
    assert has_label(scene, BUILDING).sum() == (scene.instance == 1).sum() == len(house)


@pytest.fixture
def house_on_a_field():
    return scene_of((sheet((-30, 30), (-30, 30), 0), 2), (sheet((-4, 4), (-4, 4), 6), 6))[0]


@pytest.mark.parametrize("seed", range(3))
def test_a_hall_is_one_building_with_no_ground_under_it(house_on_a_field, seed):
    scene = alterations.with_hall(Rng(seed), house_on_a_field)
    roof = scene.points[scene.instance == scene.instance.max()]
    assert np.ptp(roof[:, :2], axis=0).min() > 14 and roof[:, 2].min() > 3.5
    assert has_label(scene, BUILDING)[scene.instance == scene.instance.max()].all()
    ground = scene.points[has_label(scene, GROUND)]
    assert np.linalg.norm(ground[:, :2] - roof[:, :2].mean(axis=0), axis=1).min() > 6


@pytest.mark.parametrize("seed", range(6))
def test_an_embankment_is_ground_and_bends_no_house(house_on_a_field, seed):
    scene = alterations.with_embankment(Rng(seed), house_on_a_field)
    assert np.ptp(scene.points[has_label(scene, GROUND), 2]) > 0.9
    is_roof = has_label(scene, BUILDING)
    assert len(np.unique(scene.points[is_roof, 2])) <= 1
    is_whole = is_roof.sum() == has_label(house_on_a_field, BUILDING).sum()
    assert ((scene.instance[is_roof] > 0) == is_whole).all()


def test_from_above_a_roof_hides_the_ground(house_on_a_field):
    scene = alterations.seen_from_above(Rng(0), house_on_a_field)
    roof = scene.points[has_label(scene, BUILDING), :2]
    ground = scene.points[has_label(scene, GROUND), :2]
    assert len(roof) == 32**2 and np.abs(ground - roof.mean(axis=0)).max(axis=1).min() > 3.9


def test_no_shipped_recipe_reads_a_check_scan(shared):
    for recipe in shipped.RECIPES.values():
        for path in shipped.survey_paths(recipe, shared / "scans"):
            assert "check" not in path.relative_to(shared).as_posix()
            assert path.stem not in (*TILES, "oaks", "pines_from_ground")


def test_a_recipe_says_which_scans_it_lacks(tmp_path):
    with pytest.raises(ModelError, match="holds aerial/town_"):
        shipped.survey_paths(shipped.RECIPES["aerial"], tmp_path)


def test_one_command_trains_every_method_on_the_surveys(shared, tmp_path, monkeypatch):
    few = ("aerial/delft_2", "aerial/terraces/train_1", "trees/train/*_10")
    recipe = shipped.RECIPES["aerial"]._replace(
        steps=4, further_steps=2, surveys=[f"{name}.laz" for name in few]
    )
    monkeypatch.setitem(shipped.RECIPES, "aerial", recipe)
    monkeypatch.setattr(dataset, "STEP_VOXELS", 0)
    monkeypatch.setattr(preparation, "MAX_UNSEEN_SCENES", 1)
    shipped.main("aerial", tmp_path, scans=shared / "scans", start_from="aerial", length=1)
    twin = load_model(tmp_path / "aerial-dyco3d.safetensors")
    assert twin.spec.method == "dyco3d" and "marsh_10.laz" in twin.spec.recipe["data"]
    assert twin.spec.recipe["start_from"] == "aerial-softgroup.safetensors"
    assert "IDTReeS" in twin.spec.recipe["credits"]
