import torch

from octoseg.models.files import load_model
from octoseg.pipeline.picking.network import load_network, save_network
from octoseg.registry import DOMAINS
from octoseg.scenes.catalogue import Catalogue
from octoseg.scenes.rng import Rng
from octoseg.training.clicks import fitting
from octoseg.training.clicks.scenes import draw_scene
from octoseg.training.recipe import Recipe


def test_the_click_network_learns_from_nothing_and_is_saved(tmp_path, monkeypatch):
    for name, value in {
        "REPORT_STEPS": 15,
        "WARM_UP_STEPS": 1,
        "CROPS_A_STEP": 2,
        "EPISODES": 4,
    }.items():
        monkeypatch.setattr(fitting, name, value)
    models = {name: [load_model(name)] for name in DOMAINS}
    scene = draw_scene(Rng(0), Catalogue(), surveys=None, models=models)
    reports = []
    torch.manual_seed(0)
    network = fitting.fit(
        Recipe((), steps=45, rate=0.01),
        draw_scene=lambda rng: scene,
        checkpoint=tmp_path / "checkpoint",
        on_step=lambda state: reports.append(state.report),
    )
    first, _, last = (report["loss"] for report in reports if report)
    assert last < 0.9 * first
    save_network(network, tmp_path / "clicks.safetensors")
    loaded = load_network(tmp_path / "clicks.safetensors")
    torch.testing.assert_close(loaded.stem, network.stem, atol=1e-3, rtol=1e-3)
