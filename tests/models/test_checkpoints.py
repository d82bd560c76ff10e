import math
import os

import numpy as np
import pytest
import torch

from octoseg import Scan, Segmenter
from octoseg.errors import AmbiguousModelError, ModelError
from octoseg.models import published
from octoseg.models.files import load_model
from octoseg.models.proposals import PROPOSAL_LEVELS
from octoseg.ops.morton import decode, encode, sort_keys
from octoseg.pipeline.voxels import SCENE_SHIFT, frame, voxelize
from tests.models.authors import recorded_tensors


@pytest.fixture(scope="module")
def tensors(shared):
    return recorded_tensors(shared, "stpls3d")


@pytest.fixture
def load(tmp_path):
    def save_and_load(saved, **options):
        torch.save(saved, tmp_path / "published.pth")
        return load_model(tmp_path / "published.pth", **options)

    return save_and_load


def coloured_scan(count=3000):
    random = np.random.default_rng(0)
    colors = dict(
        zip(
            ("red", "green", "blue"),
            random.integers(256, size=(3, count), dtype=np.uint8),
            strict=True,
        )
    )
    return Scan.of_points(random.random((count, 3)) * (1, 1, 0.1) + (5, 7, 1), **colors)


@pytest.mark.parametrize("backend", ["native", "torch", "spconv"])
@torch.no_grad()
def test_the_network_matches_the_authors_program(shared, tensors, load, backend):
    if backend == "spconv":
        pytest.importorskip("spconv")
    recorded = {
        k: torch.from_numpy(v)
        for k, v in np.load(shared / "parity" / "softgroup_stpls3d.npz").items()
    }
    network = load({"net": tensors, "epoch": 3, "optimizer": {"state": {}}})
    keys, order = sort_keys(encode(recorded["voxels"]))
    out = network.predict(keys, recorded["features"][order], backend)
    cells = recorded["proposal_cells"].long()
    keys, cell_order = sort_keys(encode(cells[:, 1:]) | cells[:, 0] << 3 * PROPOSAL_LEVELS)
    scores = network.refine(keys, recorded["proposal_features"][cell_order], backend)
    for found, expected in [
        (out.logits, recorded["semantic_logits"][order]),
        (out.offsets, recorded["offsets"][order]),
        (scores.class_logits, recorded["class_logits"]),
        (scores.iou_scores, recorded["iou_scores"]),
        (scores.mask_logits, recorded["mask_logits"][cell_order]),
    ]:
        torch.testing.assert_close(found, expected, atol=1e-5, rtol=0)


@pytest.mark.parametrize(
    "axes", [(1, 2, 3, 4, 0), (1, 2, 3, 0, 4)], ids=["spconv 1", "early spconv 2"]
)
def test_older_layouts_and_names_give_the_same_weights(tensors, load, axes):
    old = {
        "module."
        + name.replace("tiny_unet_", "intra_ins_")
        .replace("tiny_unet", "intra_ins_unet")
        .replace("iou_score", "score"): tensor.permute(axes) if tensor.ndim == 5 else tensor
        for name, tensor in tensors.items()
    }
    torch.testing.assert_close(load(old).state_dict(), load(tensors).state_dict(), atol=0, rtol=0)


@pytest.mark.parametrize(
    ("dataset", "parameters"),
    [("scannet", 30_839_600), ("s3dis", 30_838_874), ("stpls3d", 7_714_959)],
)
def test_each_data_set_is_recognised_and_segments(shared, load, dataset, parameters):
    saved = {"net": recorded_tensors(shared, dataset)}
    if dataset == "s3dis":
        with pytest.raises(AmbiguousModelError, match="--variant"):
            load(saved)
    network = load(saved, variant="softgroup")
    assert (
        network.spec.name == dataset and sum(p.numel() for p in network.parameters()) == parameters
    )
    result = Segmenter(coloured_scan(), network).run()
    assert result.classes == network.spec.class_names and result.semantic.min() > 0


def test_a_missing_misshapen_or_extra_tensor_is_named(tensors, load):
    name = "unet.u.u.blocks_tail.block0.conv_branch.2.weight"
    with pytest.raises(ModelError, match=f"{name} is missing"):
        load({key: tensor for key, tensor in tensors.items() if key != name})
    with pytest.raises(
        ModelError, match=rf"{name} is \(47, 3, 3, 3, 96\), not \(48, 3, 3, 3, 96\)"
    ):
        load(tensors | {name: tensors[name][1:]})
    with pytest.raises(ModelError, match=r"extra\.weight"):
        load(tensors | {"extra.weight": torch.ones(1)})


def test_a_pickle_cannot_run_code(load, tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    with pytest.raises(ModelError, match="more than tensors"):
        load({"net": MakesAFolder()})
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize("spec", [published.SCANNET, published.S3DIS], ids=lambda spec: spec.name)
def test_input_is_prepared_as_the_authors_do(spec):
    scan = coloured_scan()
    points = np.column_stack([scan.fields[axis] for axis in "xyz"])
    x, y, z = (points - (points.mean(axis=0) if spec is published.SCANNET else 0)).T
    cos = math.cos(0.35 * math.pi)
    sin = math.sin(0.35 * math.pi)
    turned = np.column_stack([x * cos - y * sin, x * sin + y * cos, z])
    voxels = voxelize(frame(scan, spec), spec)
    cells = decode(voxels.keys)[voxels.voxel_of_point].numpy()
    assert (cells == np.floor(50 * (turned - turned.min(axis=0)))).mean() > 0.999
    members = voxels.voxel_of_point.numpy() == torch.bincount(voxels.voxel_of_point).argmax().item()
    expected = np.hstack([scan.colors / 127.5 - 1, turned])[members].mean(axis=0)
    np.testing.assert_allclose(
        voxels.features[voxels.voxel_of_point[members][0]], expected, atol=1e-5
    )


def test_plain_s3dis_sees_every_fourth_point_apart():
    spec = published.S3DIS_VARIANTS["softgroup"]
    voxels = voxelize(frame(coloured_scan(), spec), spec)
    assert torch.equal(voxels.keys[voxels.voxel_of_point] >> SCENE_SHIFT, torch.arange(3000) % 4)


def test_a_scan_without_colour_is_refused():
    with pytest.raises(ModelError, match="has no colour"):
        frame(Scan.of_points(np.zeros((3, 3))), published.SCANNET)
