"""The network, first weights and schedule that a recipe starts with."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import torch
from torch import Tensor, nn

from octoseg.errors import ModelError
from octoseg.labels.labels import stored_labels
from octoseg.models.base import Network
from octoseg.models.catalogue import SUFFIX, TRAINED, check_method, model_path
from octoseg.models.checkpoints import converted, read_tensors
from octoseg.models.choice import choose_model
from octoseg.models.files import load_model
from octoseg.models.spec import ClassSpec, ModelSpec
from octoseg.ops.batch_norm import NormReLU
from octoseg.scan.scan import Scan
from octoseg.scenes.generators import GENERATORS
from octoseg.training import schedules
from octoseg.training.presets import DYCO3D_CHANGES, PRESETS
from octoseg.training.recipe import Recipe
from octoseg.training.schedules import Schedule


def choose_start(
    recipe: Recipe, scans: Iterable[Scan]
) -> tuple[ModelSpec, Schedule, Network | None]:
    """The spec, the schedule, and the model to go on from. Reads no more scans than it needs."""
    check_method(recipe.method)
    scans = iter(scans)
    first = next(scans, None)
    preset = recipe.preset or (first.dataset if first else None)
    if preset is not None and preset not in PRESETS:
        raise ModelError(f"unknown preset {preset!r}; choose from {', '.join(PRESETS)}")
    is_paper = preset in schedules.SOFTGROUP_PAPER
    base = None
    if recipe.start_from and not (is_paper and _is_checkpoint(recipe.start_from)):
        base = load_model(
            recipe.start_from, recipe.method if recipe.start_from in TRAINED else None
        )

    if base is not None and preset is None:
        spec = base.spec
    elif preset is not None and (is_paper or first is None):
        spec = PRESETS[preset]
    elif generator := next((entry for entry in recipe.data if entry in GENERATORS), None):
        spec = PRESETS[preset or generator]
    else:
        assert first is not None
        suited = choose_model(first)[0]
        spec = _with_own_classes(
            PRESETS[preset or (suited if suited in TRAINED else "indoor")], chain([first], scans)
        )

    method = recipe.method or (base.spec.method if base else "softgroup")
    if method != spec.method:
        spec = replace(
            spec, method=method, **(DYCO3D_CHANGES.get(preset or "", {}) if is_paper else {})
        )
    spec = replace(spec, decoder_width=recipe.decoder_width or spec.decoder_width)
    if not is_paper:
        return spec, schedules.FINE_TUNING if base else schedules.FROM_SCRATCH, base
    if method == "dyco3d":
        return spec, schedules.DYCO3D_PAPER, base
    if preset == "scannet" and not recipe.start_from:
        return spec, schedules.SCANNET_FROM_SCRATCH, base
    return spec, schedules.SOFTGROUP_PAPER[str(preset)], base


def load_first_weights(network: Network, recipe: Recipe, base: Network | None) -> None:
    """Whatever fits by name and shape, of which the U-Net must."""
    if recipe.start_from is None:
        return
    own = network.state_dict()
    core = {
        name: tensor
        for name, tensor in own.items()
        if name.startswith(("stem", "unet.")) and "transformers" not in name
    }
    given: dict[str, Tensor]
    if base is None:  # another program's checkpoint, such as HAIS, with other heads than ours
        path = model_path(recipe.start_from, None)
        tensors = read_tensors(path)
        given = converted(path, tensors, core, network.spec)
        for head in ("semantic_head", "offset_head"):
            with suppress(ModelError):
                given |= converted(
                    path,
                    tensors,
                    {n: t for n, t in own.items() if n.startswith(head)},
                    network.spec,
                )
    else:
        given = {
            name: tensor
            for name, tensor in base.state_dict().items()
            if name in own and tensor.shape == own[name].shape
        }
    if missing := set(core) - set(given):
        raise ModelError(
            f"{recipe.start_from}: its {min(missing)} does not fit the {network.spec.name} network"
        )
    network.load_state_dict(given, strict=False)
    if (
        base
        and len(base.semantic_head) < len(network.semantic_head)
        and base.spec.class_names == network.spec.class_names
    ):
        _pass_through(network.semantic_head, base.semantic_head[-1])


@torch.no_grad()
def _pass_through(head: nn.Sequential, output: nn.Module) -> None:
    """Make DyCo3D's second hidden layer change nothing at first, so the classes stay right."""
    _, first_norm, hidden, norm, last = head
    assert isinstance(first_norm, NormReLU)
    typical = (torch.randn(4096, 1) * first_norm.weight + first_norm.bias).relu()
    mean, deviation = typical.mean(dim=0), typical.std(dim=0)
    hidden.load_state_dict({"weight": torch.eye(len(mean)), "bias": torch.zeros(len(mean))})
    values = {"weight": deviation, "bias": mean, "running_mean": mean, "running_var": deviation**2}
    norm.load_state_dict(norm.state_dict() | values)
    last.load_state_dict(output.state_dict())


def _is_checkpoint(model: str) -> bool:
    return model_path(model, None).suffix.lower() != SUFFIX


def _with_own_classes(preset: ModelSpec, scans: Iterable[Scan]) -> ModelSpec:
    """The classes that the scans list, if all of them carry Octoseg's labels."""
    is_object: dict[str, bool] = {}
    for scan in scans:
        labels = stored_labels(scan)
        if labels is None:
            return preset
        with_instances = {instance.semantic for instance in labels.instances}
        for index, name in enumerate(scan.classes[1:], start=1):
            is_object[name] = is_object.get(name, False) or index in with_instances
    if not any(is_object.values()):
        raise ModelError("the scans have no instances to learn from")
    return replace(preset, classes=tuple(ClassSpec(*entry) for entry in is_object.items()))
