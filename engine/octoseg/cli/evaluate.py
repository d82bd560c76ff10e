"""`octoseg evaluate`."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from octoseg.cli.common import JsonOption
from octoseg.errors import OctosegError, ScanError

COLUMNS = ("objects", "IoU", "AP", "AP50", "AP25", "box AP50", "box AP25")


def evaluate(
    predicted: Annotated[
        Path, typer.Argument(help="A scan that Octoseg labelled, or a folder of them.")
    ],
    truth: Annotated[
        Path,
        typer.Argument(help="The same points with true labels, or a folder with the same names."),
    ],
    instance_field: Annotated[
        str | None, typer.Option(metavar="NAME", help="The truth's instance ids.")
    ] = None,
    semantic_field: Annotated[
        str | None, typer.Option(metavar="NAME", help="The truth's class numbers.")
    ] = None,
    classes: Annotated[
        str,
        typer.Option(
            metavar="1=floor,2=sofa+bed", help="What those numbers mean. The others are background."
        ),
    ] = "",
    instance_class: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The class of every true instance, if the truth has no classes."
        ),
    ] = None,
    void: Annotated[
        list[int] | None,
        typer.Option(metavar="NUMBER", help="Do not score this true class. Repeatable."),
    ] = None,
    min_size: Annotated[
        int, typer.Option(min=1, help="AP leaves out instances with fewer points.")
    ] = 100,
    as_json: JsonOption = False,
) -> None:
    """Score labels against the truth."""
    from octoseg.metrics import evaluation
    from octoseg.metrics.truth import TruthOptions
    from octoseg.scan.files import read

    options = TruthOptions(
        instance_field, semantic_field, _parse_classes(classes), instance_class, tuple(void or ())
    )
    scans = ((read(ours), read(theirs)) for ours, theirs in _pairs(predicted, truth))
    scores = evaluation.evaluate(scans, options, min_size)
    typer.echo(json.dumps(scores, indent=2) if as_json else _table(scores))


def _parse_classes(text: str) -> dict[int, tuple[str, ...]]:
    classes = {}
    for entry in filter(str.strip, text.split(",")):
        match = re.fullmatch(r"\s*(-?\d+)\s*=(.+)", entry)
        if match is None:
            raise OctosegError(f"--classes: {entry!r} is not of the form NUMBER=NAME")
        classes[int(match[1])] = tuple(sorted(name.strip() for name in match[2].split("+")))
    return classes


def _pairs(predicted: Path, truth: Path) -> list[tuple[Path, Path]]:
    from octoseg.scan.files import scans_in

    if not truth.is_dir():
        return [(predicted, truth)]
    truths = scans_in(truth)
    by_name = {path.stem: path for path in truths} | {path.name: path for path in truths}
    pairs = []
    for path in scans_in(predicted):
        if path.stem not in by_name:
            raise ScanError(f"{path}: {truth} has no scan of this name")
        pairs.append((path, by_name.get(path.name, by_name[path.stem])))
    return pairs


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
