from dataclasses import replace

import numpy as np
import pytest

from octoseg import Scan, Segmenter
from octoseg.errors import ModelError
from octoseg.models.features import appearance
from octoseg.models.files import load_model, save_model


def with_a_twin(features=None):
    """Its specialist is the same network, which calls everything by another name."""
    model = load_model("aerial")
    twin = load_model("aerial")
    classes = tuple(replace(entry, name=f"my {entry.name}") for entry in twin.spec.classes)
    twin.spec = replace(twin.spec, classes=classes, features=features or twin.spec.features)
    model.set_specialists([twin])
    return model


def test_a_specialist_is_saved_with_its_model_and_its_instances_win(suburb, tmp_path):
    save_model(with_a_twin(), tmp_path / "both.safetensors", compact=False)
    plain = Segmenter(suburb[0], "aerial")
    both = Segmenter(suburb[0], tmp_path / "both.safetensors")
    expected = plain.run()
    result = both.fork().run()
    np.testing.assert_array_equal(result.instance, expected.instance)
    names = np.array(expected.classes, dtype=object)[expected.semantic]
    names[expected.instance > 0] = "my " + names[expected.instance > 0]
    np.testing.assert_array_equal(np.array(result.classes)[result.semantic], names)
    assert [result.classes[index] for index in both.masks().classes] == [
        prefix + expected.classes[index]
        for prefix in ("", "my ")
        for index in plain.masks().classes
    ]


def test_a_scan_without_what_a_specialist_reads_is_refused(suburb):
    model = with_a_twin(features=("constant", "place_in_voxel", "intensity", "heights"))
    with pytest.raises(ModelError, match="has no intensity"):
        Segmenter(Scan.of_points(suburb[0].local_points), model).run()


def test_intensity_does_not_depend_on_the_scanners_scale():
    values = np.array([10, 20, 80])
    greys = [
        appearance(Scan.of_points(np.eye(3), intensity=values * scale), ["intensity"])
        for scale in (1, 256)
    ]
    np.testing.assert_array_equal(*greys)
    assert greys[0][:, 0].tolist() == [85, 127, 204]
