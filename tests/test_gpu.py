"""For a GPU: `scripts/gpu-check.sh` runs these. Without one, some run on `pretend_gpu`."""

from importlib.util import find_spec

import numpy as np
import pytest
import torch

import octoseg
from octoseg.models.files import load_model
from octoseg.ops import components, knn
from octoseg.ops.placement import choose_placement
from octoseg.training.recipe import Recipe
from octoseg.training.teaching.labelled_scan import LabelledScan
from octoseg.training.trainer import train
from tests.ops.clouds import CLOUDS
from tests.ops.convolution_checks import check
from tests.pipeline.agreement import agreement

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
LARGE = np.random.default_rng(0).random((1_000_000, 3), dtype=np.float32) * 7


def test_auto_takes_the_gpu():
    placement = choose_placement()
    assert placement.device.type == "cuda", placement.reason


@pytest.mark.parametrize("points", [*CLOUDS.values(), LARGE], ids=[*CLOUDS, "large"])
def test_kernels_equal_the_cpu_exactly(points):
    here = torch.from_numpy(points)
    with torch.cuda.stream(torch.cuda.Stream()):
        for run in (
            lambda p: knn(p, 12, 0.125),
            lambda p: [components.fused_components(p, 0.0625)],
            lambda p: [components.knn_components(p, 0.0625, 4)],
            lambda p: [components.brute_components(p[:20_000], 0.0625)],
        ):
            assert all(map(torch.equal, [tensor.cpu() for tensor in run(here.cuda())], run(here)))


@pytest.mark.parametrize("kind", ["same", "down", "up"])
@pytest.mark.parametrize("widths", [(4, 16), (32, 48), (448, 224)])
def test_triton_equals_dense(kind, widths):
    if choose_placement().backend != "triton":
        pytest.skip(choose_placement().reason)
    check("triton", kind, *widths, tolerance=3e-3, device="cuda")


@pytest.mark.parametrize("backend", ["auto", "torch", "spconv"])
@pytest.mark.parametrize("method", ["softgroup", "dyco3d"])
def test_labels_agree_with_the_cpu(room, suburb, method, backend):
    if backend == "spconv" and not (
        find_spec("spconv") and not __import__("spconv.cppconstants").cppconstants.CPU_ONLY_BUILD
    ):
        pytest.skip("needs spconv's CUDA build")
    for (scan, _), model in ((room, "indoor"), (suburb, "aerial")):
        on_gpu = octoseg.Segmenter(scan, model, method, "cuda", backend).run()
        assert agreement(on_gpu, octoseg.Segmenter(scan, model, method, "cpu").run()) >= 0.995


@pytest.mark.parametrize("method", ["softgroup", "dyco3d"])
def test_training_lowers_the_loss(tmp_path, method):
    state = train(
        Recipe(("indoor",), method=method, steps=120, workers=4), tmp_path / "m.safetensors", "cuda"
    )
    assert state.curve[-1]["semantic"] < 0.8 * state.curve[0]["semantic"]


@pytest.mark.parametrize("method", ["softgroup", "dyco3d"])
def test_a_training_step_changes_the_backbone_and_the_instance_head(tmp_path, method):
    recipe = Recipe(("indoor",), start_from="indoor", method=method, steps=1)
    after = train(recipe, tmp_path / "m.safetensors", "cuda").networks["current"].state_dict()
    before = load_model("indoor", method).state_dict()
    for name in ("stem", "tiny_unet.downs.0.weight"):
        assert after[name].is_cuda and not torch.equal(after[name].cpu(), before[name])


def test_a_cpu_tensor_does_not_mix_with_the_gpus():
    with pytest.raises(RuntimeError, match="same device"):
        torch.ones(2, device="cuda") + torch.ones(2)


def test_tiles_and_clicks_work(suburb):
    scan, truth = suburb
    here, there = (octoseg.Segmenter(scan, "aerial", device=name) for name in ("cpu", "cuda"))
    assert agreement(there.run(memory_budget=0.02), here.run()) >= 0.97
    click = [int(np.flatnonzero(truth.instance)[0])]
    expected, found = (segmenter.picker().pick(click) for segmenter in (here, there))
    assert len(np.intersect1d(expected, found)) > 0.9 * len(np.union1d(expected, found))


def test_teaching_works(suburb, tmp_path):
    scan, truth = suburb
    output = tmp_path / "m.safetensors"
    taught = octoseg.teach(
        [LabelledScan(scan, truth)], "aerial", output, minutes=0.2, device="cuda"
    )
    assert taught.scores["mIoU, held back"][1] > 0.6
