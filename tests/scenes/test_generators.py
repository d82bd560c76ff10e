import numpy as np
import pytest

from octoseg.registry import DOMAINS
from octoseg.scenes.catalogue import Catalogue
from octoseg.scenes.generators import generate, generator_of
from octoseg.scenes.rng import Rng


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
