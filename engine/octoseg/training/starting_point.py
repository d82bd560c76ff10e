"""The network, first weights and schedule that a recipe starts with."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from torch import Tensor

from octoseg.errors import ModelError
from octoseg.labels.labels import stored_labels
from octoseg.models import published
from octoseg.models.base import Network, network_class
from octoseg.models.catalogue import SUFFIX, model_path
from octoseg.models.checkpoints import converted, read_tensors
from octoseg.models.choice import choose_model
from octoseg.models.files import load_model
from octoseg.models.schedule import Schedule
from octoseg.models.spec import ClassSpec, ModelSpec
from octoseg.registry import DEFAULT_DOMAIN, DEFAULT_METHOD, DOMAINS, check_method
from octoseg.scan.scan import Scan
from octoseg.scenes.generators import preset_of
from octoseg.training.recipe import Recipe
from octoseg.training.schedules import FINE_TUNING, FROM_SCRATCH


class StartingPoint(NamedTuple):
    spec: ModelSpec
    schedule: Schedule
    base: Network | None  # the model to go on from


def choose_start(recipe: Recipe, scans: Iterable[Scan]) -> StartingPoint:
    """Reads no more scans than it needs."""
    check_method(recipe.method)
    scans = iter(scans)
    first = next(scans, None)
    preset = recipe.preset or (first.dataset if first else None)
    presets = [*DOMAINS, *published.SPECS]
    if preset is not None and preset not in presets:
        raise ModelError(f"unknown preset {preset!r}; choose from {', '.join(presets)}")
    base = None
    if recipe.start_from and not (preset in published.SPECS and _is_checkpoint(recipe.start_from)):
        base = load_base(recipe)
    method = recipe.method or (base.spec.method if base else DEFAULT_METHOD)

    schedule = FINE_TUNING if base else FROM_SCRATCH
    if preset in published.SPECS:
        network = network_class(method)
        spec = network.paper_spec(published.SPECS[preset])
        schedule = network.paper_schedule(preset, is_from_scratch=not recipe.start_from)
    elif base is not None and preset is None:
        spec = replace(base.spec, specialists=())  # only teaching trains those
    elif recipe.domains:
        spec = preset_of(preset or recipe.domains[0])
    else:
        assert first is not None
        suited, _ = choose_model(first)
        domain = preset or (suited if suited in DOMAINS else DEFAULT_DOMAIN)
        spec = _with_classes_of(chain([first], scans), preset_of(domain))
    spec = replace(spec, method=method, decoder_width=recipe.decoder_width or spec.decoder_width)
    return StartingPoint(spec, schedule, base)


def load_base(recipe: Recipe) -> Network:
    """A shipped model comes in the recipe's method; a file has its own."""
    assert recipe.start_from is not None
    method = recipe.method if recipe.start_from in DOMAINS else None
    return load_model(recipe.start_from, method=method)


def load_first_weights(network: Network, recipe: Recipe, base: Network | None) -> None:
    """Whatever fits by name and shape, of which the U-Net must."""
    if recipe.start_from is None:
        return
    wanted = network.state_dict()
    core = {
        name: tensor
        for name, tensor in wanted.items()
        if name.startswith(("stem", "unet.")) and "transformers" not in name
    }
    given: dict[str, Tensor]
    if base is None:  # another program's checkpoint, such as HAIS, with other heads than ours
        path = model_path(recipe.start_from, method=None)
        tensors = read_tensors(path)
        given = converted(path, tensors, wanted=core, spec=network.spec)
        for head in ("semantic_head", "offset_head"):
            of_head = {name: tensor for name, tensor in wanted.items() if name.startswith(head)}
            with suppress(ModelError):
                given |= converted(path, tensors, wanted=of_head, spec=network.spec)
    else:
        given = {
            name: tensor
            for name, tensor in base.state_dict().items()
            if name in wanted and tensor.shape == wanted[name].shape
        }
    if missing := set(core) - set(given):
        raise ModelError(
            f"{recipe.start_from}: its {min(missing)} does not fit the {network.spec.name} network"
        )
    network.load_state_dict(given, strict=False)
    if base is not None:
        network.adapt_weights(base)


def _is_checkpoint(model: str) -> bool:
    return model_path(model, method=None).suffix.lower() != SUFFIX


def _with_classes_of(scans: Iterable[Scan], preset: ModelSpec) -> ModelSpec:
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
