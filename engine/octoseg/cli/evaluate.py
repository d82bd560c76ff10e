"""`octoseg evaluate`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from octoseg.cli.common import (
    ClassesOption,
    DeviceOption,
    InstanceClassOption,
    InstanceFieldOption,
    JsonOption,
    MethodOption,
    SemanticFieldOption,
    VariantOption,
    progress_bar,
)
from octoseg.errors import ScanError
from octoseg.pipeline.run_spec import RunSpec
from octoseg.progress import Progress
from octoseg.registry import WEIGHTLESS, shipped_models

if TYPE_CHECKING:
    from octoseg.metrics.evaluation import Prediction
    from octoseg.scan.scan import Scan

MODEL_SUFFIXES = (".safetensors", ".pth", ".pt")
COLUMNS = ("objects", "IoU", "AP", "AP50", "AP25", "box AP50", "box AP25")


def evaluate(
    predicted: Annotated[
        Path,
        typer.Argument(help="A scan that Octoseg labelled, a folder of them, or a model to run."),
    ],
    truth: Annotated[
        Path,
        typer.Argument(help="The same points with true labels, a folder, or a data set."),
    ],
    instance_field: InstanceFieldOption = None,
    semantic_field: SemanticFieldOption = None,
    classes: ClassesOption = "",
    instance_class: InstanceClassOption = None,
    void: Annotated[
        list[int] | None,
        typer.Option(metavar="NUMBER", help="Do not score this true class. Repeatable."),
    ] = None,
    min_size: Annotated[
        int | None,
        typer.Option(min=1, help="Smaller instances are not scored; usually 100."),
    ] = None,
    method: MethodOption = None,
    variant: VariantOption = None,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
) -> None:
    """Score labels against the truth."""
    from octoseg.metrics import evaluation
    from octoseg.metrics.truth import TruthOptions, parse_classes

    options = TruthOptions(
        instance_field=instance_field,
        semantic_field=semantic_field,
        classes=parse_classes(classes),
        all_instances_are=instance_class,
        void=tuple(void or ()),
    )
    is_model = predicted.suffix.lower() in MODEL_SUFFIXES or (
        str(predicted) in shipped_models() and not predicted.exists()
    )
    with progress_bar("Scoring") as progress:
        if is_model:
            spec = RunSpec(model=str(predicted), method=method, variant=variant, device=device)
            pairs = _run(spec, truth, progress)
        else:
            pairs = _read(predicted, truth, progress)
        scores = evaluation.evaluate(pairs, options, min_size)
    typer.echo(json.dumps(scores, indent=2) if as_json else _table(scores))


def _read(
    predicted: Path, truth: Path, progress: Progress
) -> Iterator[tuple["Prediction", "Scan"]]:
    from octoseg.formats.files import read
    from octoseg.formats.folders import output_name, scans_in
    from octoseg.metrics.evaluation import Prediction
    from octoseg.metrics.truth import read_labels

    paths = scans_in(predicted)
    truths = scans_in(truth)
    by_name = {
        name: path for path in truths for name in (Path(output_name(path)).stem, output_name(path))
    }
    for index, path in enumerate(paths):
        progress(path.name, index / len(paths))
        twin = truth if truths == [truth] else by_name.get(path.name) or by_name.get(path.stem)
        if twin is None:
            raise ScanError(f"{path}: {truth} has no scan of this name")
        yield Prediction(read_labels(read(path))), read(twin)


def _run(spec: RunSpec, truth: Path, progress: Progress) -> Iterator[tuple["Prediction", "Scan"]]:
    """On a data set, its validation split is scored as in the papers, with overlapping masks."""
    from octoseg.metrics.evaluation import Prediction
    from octoseg.pipeline.segmenter import Segmenter
    from octoseg.training.sources import validation_paths, validation_scans

    loaded = None
    paths = validation_paths([str(truth)])
    for index, path in enumerate(paths):
        progress(path.name, index / len(paths))
        for scan in validation_scans([path]):
            segmenter = Segmenter.from_spec(scan, spec, loaded=loaded)
            if spec.model not in WEIGHTLESS:  # one of those is made for its scan
                loaded = segmenter.model
            yield Prediction.of(segmenter.run(), segmenter.masks() if scan.dataset else None), scan


def _table(scores: dict[str, Any]) -> str:
    rows = [*scores["classes"].items(), ("mean", scores["mean"]), ("pooled", scores["pooled"])]
    width = max(len(name) for name, _ in rows)
    lines = [" " * width + "".join(f"{column:>10}" for column in COLUMNS)]
    for name, row in rows:
        cells = (
            f"{row[c]:10{'d' if c == 'objects' else '.3f'}}" if c in row else " " * 10
            for c in COLUMNS
        )
        lines += [(name.ljust(width) + "".join(cells)).rstrip()] if row else []
    lines.append(
        "  ".join(
            f"{name} {value:.3f}" for name, value in scores["mean"].items() if name not in COLUMNS
        )
    )
    return "\n".join(lines).rstrip()
