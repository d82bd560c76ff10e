"""What a newly opened scan starts with as its run."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from octoseg.pipeline.run_spec import RunSpec
from octoseg.registry import DEFAULT_METHOD, DOMAINS, METHODS, shipped_models
from octoseg.settings import SETTING_METADATA
from octoseg_app.model.cloud import Cloud
from octoseg_app.model.document import Document
from octoseg_app.storage import preferences


def is_same_kind(last: Document, cloud: Cloud) -> bool:
    """Whether one domain's model suits both scans."""
    model = last.first.suited_model
    return model in DOMAINS and model == cloud.suited_model[0]


def carried_spec(last: Document | None, cloud: Cloud) -> RunSpec:
    """The last method and device. A model of the user's stays for a scan of the same kind."""
    if last is None:
        return RunSpec(method=DEFAULT_METHOD, device=preferences.recall("device", "auto"))
    spec = last.first.choices.spec
    stays = is_same_kind(last, cloud) and spec.model not in shipped_models()
    return RunSpec(model=spec.model if stays else None, method=spec.method, device=spec.device)


def saved_spec(saved: Mapping[str, Any], otherwise: RunSpec) -> RunSpec:
    """That of the last result that a project took."""
    if "settings" not in saved:
        return otherwise
    # Where the file's labels were chosen, projects hold a phrase in place of a model.
    named = (saved.get("chosen_model") or "", saved["model"])
    models = (model for model in named if model in shipped_models() or Path(model).is_absolute())
    return replace(
        otherwise,
        model=next(models, None),
        method=saved["method"] if saved["method"] in METHODS else otherwise.method,
        changes={
            name: saved["settings"][name] for name in SETTING_METADATA if name in saved["settings"]
        },
    )
