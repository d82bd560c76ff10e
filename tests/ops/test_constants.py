import torch

from octoseg.ops.batch_norm import NormReLU


def test_a_norm_is_folded_once_and_again_after_any_change():
    norm = NormReLU(3).eval()

    def folded():
        with torch.inference_mode():
            return norm.folded()

    def check():
        torch.testing.assert_close(folded(), folded_afresh())

    def folded_afresh():
        scale = norm.weight / (norm.running_var + norm.eps).sqrt()
        return torch.stack([scale, norm.bias - norm.running_mean * scale])

    assert folded() is folded()
    norm.train()(torch.arange(12.0).view(4, 3))
    check()
    norm.load_state_dict(NormReLU(3).state_dict())
    check()
    norm.weight.data = torch.full((3,), 2.0)
    check()
    assert norm.folded().requires_grad
