"""The methods and domains. Each is one module and one entry here.

An entry names its module and does not import it, so listing them needs no torch.
"""

from dataclasses import dataclass
from pathlib import Path

from octoseg.data import RESOURCES
from octoseg.errors import ModelError


@dataclass(frozen=True, kw_only=True)
class Method:
    title: str
    model_class: str  # as "module:Class"; see `octoseg.models.base` for what it implements
    settings: tuple[str, ...] = ()  # of those that not every method reads, the ones that it does


@dataclass(frozen=True, kw_only=True)
class Domain:
    demo_title: str  # what its generator makes, as in "Segment a demo room"
    module: str  # which defines its `GENERATOR` and its `PRESET`
    is_seen_from_afar: bool = False  # so that its scans may well be sparse
    weights: Path = RESOURCES / "models"  # the folder of its DOMAIN-METHOD.safetensors


METHODS = {
    "softgroup": Method(
        title="SoftGroup++",
        model_class="octoseg.methods.softgroup.network:SoftGroup",
        settings=("score_threshold", "min_share", "mask_threshold", "size_doubt"),
    ),
    "dyco3d": Method(
        title="DyCo3D",
        model_class="octoseg.methods.dyco3d.network:DyCo3D",
        settings=("min_share", "mask_threshold", "size_doubt", "nms_iou"),
    ),
}
DEFAULT_METHOD = "softgroup"

# These have no weights and are made for each scan, so each is a method and a model at once.
GENERIC = "generic"
WEIGHTLESS = {GENERIC: Method(title="Generic", model_class="octoseg.methods.generic:Generic")}

DOMAINS = {
    "indoor": Domain(demo_title="room", module="octoseg.domains.indoor"),
    "aerial": Domain(demo_title="suburb", module="octoseg.domains.aerial", is_seen_from_afar=True),
    "forest": Domain(demo_title="wood", module="octoseg.domains.forest"),
}
DEFAULT_DOMAIN = "indoor"  # whose preset trains on scans that suit none


def shipped_models() -> tuple[str, ...]:
    return (*DOMAINS, *WEIGHTLESS)


def check_method(method: str | None) -> None:
    if method is not None and method not in METHODS:
        raise ModelError(f"unknown method {method!r}; choose from {', '.join(METHODS)}")
