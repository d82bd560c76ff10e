"""The shipped models. Needs no torch."""

from pathlib import Path

from octoseg.data import RESOURCES
from octoseg.errors import ModelError

TRAINED, GENERIC = ("indoor", "aerial"), "generic"
SHIPPED = (*TRAINED, GENERIC)
METHODS = {"softgroup": "SoftGroup++", "dyco3d": "DyCo3D"}
SUFFIX = ".safetensors"


def check_method(method: str | None) -> None:
    if method is not None and method not in METHODS:
        raise ModelError(f"unknown method {method!r}; choose from {', '.join(METHODS)}")


def model_path(model: str | Path, method: str | None) -> Path:
    check_method(method)
    if model in TRAINED:
        return RESOURCES / "models" / f"{model}-{method or 'softgroup'}{SUFFIX}"
    if model == GENERIC:
        raise ModelError("the generic model has no weights")
    if not Path(model).is_file():
        raise ModelError(
            f"{model}: no such model file; the shipped models are {', '.join(SHIPPED)}"
        )
    return Path(model)
