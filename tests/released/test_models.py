"""Models of the released formats give the labels that they gave then."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import octoseg


@pytest.mark.parametrize("method", ["softgroup", "dyco3d"])
@pytest.mark.parametrize("version", [1, 2])
def test_an_old_model_gives_its_old_labels(tmp_path, version, method):
    shutil.unpack_archive(Path(__file__).with_name("models.zip"), tmp_path)
    model = tmp_path / f"{version}-{method}.safetensors"
    with np.load(model.with_suffix(".npz")) as old:
        scan = octoseg.Scan.of_points(old["points"]).reframed(unit="m", up="z")
        result = octoseg.Segmenter(scan, model, device="cpu").run()
        assert list(result.classes) == list(old["classes"])
        assert len(result.instances) >= 3
        np.testing.assert_array_equal(result.semantic, old["semantic"])
        np.testing.assert_array_equal(result.instance, old["instance"])
        np.testing.assert_allclose(result.confidence, old["confidence"], atol=1e-4)
