import os
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest
import torch

from octoseg.pipeline import rotations
from octoseg.pipeline.rotations import MAX_AUTOMATIC
from octoseg.scenes.generators import generate

# Before any window test loads Mesa, as the app does.
if find_spec("triton"):
    import_module("triton")


SHARED = Path(os.environ.get("OCTOSEG_TEST_DATA", Path(__file__).parents[2] / "shared"))


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs the real scans and recorded outputs; set OCTOSEG_TEST_DATA")
    return SHARED


@pytest.fixture(scope="session")
def room():
    return generate("indoor", 150_000)


@pytest.fixture(scope="session")
def suburb():
    return generate("aerial", 100_000)


@pytest.fixture(autouse=True)
def private_user_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(tmp_path / "data"))


@pytest.fixture(scope="session", autouse=True)
def few_rotations():
    """Eight runs for every room would take minutes more. Scores are tested with them all."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rotations, "MAX_AUTOMATIC", rotations.MIN_AUTOMATIC)
        yield


@pytest.fixture
def all_rotations(monkeypatch):
    monkeypatch.setattr(rotations, "MAX_AUTOMATIC", MAX_AUTOMATIC)


@pytest.fixture
def set_threads():
    before = torch.get_num_threads()
    yield torch.set_num_threads
    torch.set_num_threads(before)
