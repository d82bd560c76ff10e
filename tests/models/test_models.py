import json
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from octoseg import Scan, Segmenter
from octoseg.data import RESOURCES
from octoseg.errors import ModelError
from octoseg.models.attention import Transformer
from octoseg.models.catalogue import model_path
from octoseg.models.choice import choose_model
from octoseg.models.files import load_model, save_model
from octoseg.ops.morton import encode
from octoseg.pipeline.voxels import Framed, voxelize
from octoseg.scenes.generators import preset_of


@pytest.mark.parametrize("method", ["softgroup", "dyco3d"])
def test_a_model_file_round_trips(tmp_path, method):
    model = load_model("aerial", method)
    save_model(model, tmp_path / "copy.safetensors")
    copy = load_model(tmp_path / "copy.safetensors")
    assert copy.spec == model.spec
    torch.testing.assert_close(copy.state_dict(), model.state_dict(), atol=0, rtol=0)


def test_the_shipped_weights_stay_under_60_mb():
    assert 0 < sum(path.stat().st_size for path in (RESOURCES / "models").iterdir()) < 60e6


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 99}, "newer Octoseg"),
        ({"channels": 10**6}, "size mismatch"),
        ({"levels": 10**9}, "out of range"),
    ],
)
def test_a_bad_header_is_refused(tmp_path, change, message):
    source = model_path("indoor", None)
    with safe_open(source, "pt") as file:
        header = json.loads(file.metadata()["octoseg"]) | change
    save_file(load_file(source), tmp_path / "bad.safetensors", {"octoseg": json.dumps(header)})
    with pytest.raises(ModelError, match=message):
        load_model(tmp_path / "bad.safetensors")


def test_attention_stays_within_its_window():
    torch.manual_seed(0)
    transformer = Transformer(16, 32).eval()
    transformer.leave.weight.data.normal_()
    keys = encode(torch.randint(24, (900, 3))).unique()
    keys = keys[torch.randperm(len(keys))]
    features = torch.randn(len(keys), 16)
    is_inside = keys >> 9 == 3
    alone = transformer(features[is_inside], keys[is_inside])
    torch.testing.assert_close(transformer(features, keys)[is_inside], alone, atol=1e-4, rtol=1e-4)
    assert not torch.allclose(transformer(features[is_inside][1:], keys[is_inside][1:]), alone[1:])


def test_height_features_equal_a_search_of_the_columns():
    points = (
        torch.rand(800, 3, generator=torch.Generator().manual_seed(0)) * torch.tensor([70, 70, 9])
        + 0.01
    )
    voxels = voxelize(Framed(points), preset_of("aerial"))
    height = voxels.positions[:, 2]
    for column, side in enumerate((1, 4, 16), start=-3):
        plan = ((voxels.positions[:, :2] + 0.0137137 * 0.5) / side).floor()
        lowest = torch.where((plan[:, None] - plan).abs().amax(2) <= 1, height, torch.inf).amin(1)
        torch.testing.assert_close(
            voxels.features[:, column], ((height - lowest) / 0.5).log1p() / 2
        )


def test_generic_takes_out_a_slope_and_a_wall_and_parts_trees_whose_crowns_touch():
    random = np.random.default_rng(0)

    def ball(centre, radius, count):
        directions = random.normal(size=(count, 3))
        return centre + directions / np.linalg.norm(directions, axis=1, keepdims=True) * radius

    def tree(x):
        trunk = random.random((1500, 3)) * (0.2, 0.2, 4) + (x, 8, 0)
        return np.vstack([trunk, ball((x, 8, 5), 1.55, 12_000)])

    ground = random.random((90_000, 3)) * (16, 16, 0)
    wall = random.random((30_000, 3)) * (16, 0, 4)
    parts = [ground, wall, tree(5), tree(8), ball((12, 4, 0.6), 0.6, 3000)]
    points = np.vstack(parts)
    part = np.repeat(range(5), [len(p) for p in parts])
    points[:, 2] += 0.2 * points[:, 0]
    result = Segmenter(Scan.of_points(points), "generic").run()
    names = np.array(result.classes)[result.semantic]
    assert (
        np.mean(names[part == 0] == "ground") > 0.98 and np.mean(names[part == 1] == "plane") > 0.9
    )
    found = [np.bincount(result.instance[part == number]) for number in (2, 3, 4)]
    assert len({counts.argmax() for counts in found} - {0}) == 3
    assert all(counts.max() > 0.85 * counts.sum() for counts in found)


def test_real_scans_get_the_model_that_suits_them(shared):
    import octoseg

    for path in sorted((shared / "scans").glob("*/*.*")):
        expected = "forest" if path.stem == "pines_from_ground" else path.parent.name
        assert choose_model(octoseg.read(path))[0] == expected, path.name


@pytest.mark.parametrize(
    ("version", "later_fields"), [(1, ("is_crowded", "is_upright")), (2, ("is_upright",))]
)
def test_a_model_of_an_earlier_format_opens_whole(tmp_path, version, later_fields):
    with safe_open(source := model_path("aerial", None), "pt") as file:
        header = json.loads(file.metadata()["octoseg"]) | {"version": version}
    for entry, name in product(header["classes"], later_fields):
        entry.pop(name, None)
    save_file(load_file(source), tmp_path / "old.safetensors", {"octoseg": json.dumps(header)})
    old = load_model(tmp_path / "old.safetensors")
    shipped = load_model("aerial")
    torch.testing.assert_close(old.state_dict(), shipped.state_dict())
    assert old.spec.classes == tuple(
        replace(entry, **dict.fromkeys(later_fields, False)) for entry in shipped.spec.classes
    )
