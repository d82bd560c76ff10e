"""Where a model's weights are. Needs no torch."""

from pathlib import Path

from octoseg.errors import ModelError
from octoseg.registry import DEFAULT_METHOD, DOMAINS, WEIGHTLESS, check_method, shipped_models

SUFFIX = ".safetensors"


def model_path(model: str | Path, method: str | None) -> Path:
    check_method(method)
    if model in DOMAINS:
        path = DOMAINS[str(model)].weights / f"{model}-{method or DEFAULT_METHOD}{SUFFIX}"
        if not path.is_file():
            raise ModelError(f"the {model} model has no {method or DEFAULT_METHOD} weights")
        return path
    if model in WEIGHTLESS:
        raise ModelError(f"the {model} model has no weights")
    if not Path(model).is_file():
        shipped = ", ".join(shipped_models())
        raise ModelError(f"{model}: no such model file; the shipped models are {shipped}")
    return Path(model)
