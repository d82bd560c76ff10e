import zipfile

import numpy as np
import pytest

from octoseg.registry import DOMAINS
from octoseg.scenes.catalogue import Catalogue, read_catalogue
from octoseg.scenes.generators import generate, generator_of
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import extent


@pytest.mark.parametrize("kind", DOMAINS)
@pytest.mark.parametrize("points", [1, 5000, 700_001])
def test_a_survey_has_exactly_the_points_asked_for(kind, points):
    scan, labels = generate(kind, points)
    assert len(scan) == len(labels.instance) == points
    assert [entry.id for entry in labels.instances] == list(range(1, labels.instance.max() + 1))


@pytest.mark.parametrize("kind", DOMAINS)
def test_the_seed_decides_the_scan(kind):
    first, again, other = (generate(kind, 3000, seed)[0].local_points for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@pytest.mark.parametrize("kind", DOMAINS)
def test_training_scenes_cover_every_class_and_keep_instances_to_one(kind):
    generator = generator_of(kind)
    seen = set()
    is_object = np.array([False, *(entry.is_object for entry in generator.classes)])
    for seed in range(16):
        scene = generator.training_scene(Rng(seed), Catalogue())
        members = scene.subset(scene.instance > 0)
        assert np.isfinite(scene.points).all() and is_object[members.semantic].all()
        assert len(np.unique(members.instance * 100 + members.semantic)) == len(
            np.unique(members.instance)
        )
        seen |= set(np.unique(scene.semantic).tolist())
    assert seen == set(range(1, len(is_object)))


def test_a_furniture_library_is_sized_and_stood_upright(tmp_path):
    pytest.importorskip("trimesh")
    with zipfile.ZipFile(tmp_path / "mine.sh3f", "w") as archive:
        entry = {
            "name": "Café chair",
            "category": "Kitchen",
            "model": "/c.obj",
            "width": 40,
            "depth": 50,
            "height": 90,
        }
        listing = "".join(f"{key}#1={value}\r\n" for key, value in entry.items())
        archive.writestr("PluginFurnitureCatalog.properties", listing.encode("latin-1"))
        archive.writestr(
            "c.obj", "v 0 0 0\nv 7 0 0\nv 0 0 7\nv 0 7 0\nvn 0 1 0\nf 1//1 2//1 3//1\nf 1 2 4\n"
        )
    (mesh,) = read_catalogue(tmp_path).meshes["chair"]
    np.testing.assert_allclose(extent(mesh), [[-0.2, -0.25, 0], [0.2, 0.25, 0.9]], atol=1e-6)
    assert (mesh[0, :, 2] == 0).all()
