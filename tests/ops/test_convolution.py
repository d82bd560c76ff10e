import pytest
import torch

from octoseg.ops.batch_norm import NormReLU
from tests.ops.convolution_checks import check

KINDS = ["same", "down", "up"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "widths", [(3, 16), (8, 16), (16, 32), (64, 32), (32, 48), (48, 80), (21, 112), (16, 7)]
)
def test_native_equals_dense_with_gradients(cpu_build, kind, widths):
    check("native", kind, *widths)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("count", [0, 1, 700])
@pytest.mark.parametrize("backend", ["native", "torch"])
def test_any_number_of_voxels(backend, kind, count):
    check(backend, kind, 16, 32, count)


def test_fused_batch_norm_equals_torch(cpu_build):
    torch.manual_seed(0)
    ours = NormReLU(48)
    theirs = torch.nn.BatchNorm1d(48, eps=1e-4).double()
    ours.weight.data.normal_(), ours.bias.data.normal_()
    theirs.load_state_dict(ours.state_dict())
    features = (torch.randn(1000, 48) * 2 + 30).requires_grad_()
    slope = torch.randn(1000, 48)
    found = ours(features)
    expected = theirs(features.double()).relu().float()
    outputs = [
        [
            out,
            norm.running_mean,
            norm.running_var,
            *torch.autograd.grad(out, [features, *norm.parameters()], slope),
        ]
        for out, norm in ((found, ours), (expected, theirs))
    ]
    torch.testing.assert_close(*outputs, atol=2e-4, rtol=1e-4, check_dtype=False)
    with torch.no_grad():
        torch.testing.assert_close(
            ours.eval()(features),
            theirs.eval()(features.double()).relu().float(),
            atol=1e-4,
            rtol=1e-4,
        )


def test_a_pinned_norm_trains_like_a_plain_one_in_evaluation():
    torch.manual_seed(0)
    norm = NormReLU(16)
    features = torch.randn(300, 16, requires_grad=True)
    norm.running_mean.normal_()
    norm.is_pinned = True
    mean = norm.running_mean.clone()
    outcomes = []
    for is_training in (True, False):
        out = norm.train(is_training)(features)
        outcomes.append(
            [out, *torch.autograd.grad(out.square().sum(), [features, *norm.parameters()])]
        )
    torch.testing.assert_close(*outcomes, rtol=1e-4, atol=1e-4)
    assert torch.equal(norm.running_mean, mean)
