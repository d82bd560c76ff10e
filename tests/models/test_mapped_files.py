import shutil
import sys

import psutil
import pytest

from octoseg.models.catalogue import model_path
from octoseg.models.files import load_model


@pytest.mark.skipif(sys.platform == "darwin", reason="psutil lists no mappings there")
def test_a_loaded_model_lets_go_of_its_file_so_that_windows_can_replace_it(tmp_path):
    path = shutil.copy(model_path("aerial", method=None), tmp_path / "mapped.safetensors")
    network = load_model(path)
    assert not [entry for entry in psutil.Process().memory_maps() if path.name in entry.path]
    assert network.spec.classes
