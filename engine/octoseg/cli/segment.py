"""`octoseg segment`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from octoseg.cli.common import (
    BackendOption,
    DeviceOption,
    MethodOption,
    UnitOption,
    UpOption,
    VariantOption,
    frame_remark,
    progress_bar,
    tell,
    write_json,
)
from octoseg.errors import OctosegError, ScanError
from octoseg.safe_write import make_folder

if TYPE_CHECKING:
    from octoseg.pipeline.batch import Outcome, Task


def segment(
    scans: Annotated[
        list[Path],
        typer.Argument(help="Scans, folders of them, or a data set's folder."),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A file; for several scans, a folder.")
    ],
    model: Annotated[
        str | None,
        typer.Option(
            metavar="indoor|aerial|generic|FILE",
            help="By default the scan's extent and density choose.",
        ),
    ] = None,
    method: MethodOption = None,
    variant: VariantOption = None,
    scaling: Annotated[
        str | None,
        typer.Option(metavar="pyramid|naive|none", help="How large classes are coarsened."),
    ] = None,
    radius: Annotated[
        float | None, typer.Option(metavar="METRES", help="Votes this close are joined.")
    ] = None,
    settings: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Any other settings.")
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Any one setting. Repeatable."),
    ] = None,
    box: Annotated[
        tuple[float, float, float, float, float, float] | None,
        typer.Option(
            metavar="X Y Z X Y Z",
            help="Only between these corners, in metres from the scan's median point.",
        ),
    ] = None,
    unit: UnitOption = None,
    up: UpOption = None,
    join: Annotated[
        bool, typer.Option("--join", help="The scans are adjoining tiles of one scene.")
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Share the scans out on a Dask cluster.")
    ] = None,
    redo: Annotated[
        bool, typer.Option("--redo", help="Also segment the scans that a folder already holds.")
    ] = False,
    device: DeviceOption = "auto",
    backend: BackendOption = "auto",
    layout: Annotated[
        Literal["scan", "scannet"],
        typer.Option("--format", help="A labelled scan, or the ScanNet benchmark's masks."),
    ] = "scan",
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.json", help="Write the instances and timings here.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Let the output replace its input.")
    ] = False,
) -> None:
    """Find the instances in scans, and write them with their labels."""
    from octoseg.formats.folders import scans_in
    from octoseg.models.catalogue import SHIPPED
    from octoseg.pipeline import batch
    from octoseg.pipeline.settings import Settings, from_text, read_settings
    from octoseg.scan.scan import Scan

    changes = read_settings(settings) if settings else {}
    for name, _, text in (assignment.partition("=") for assignment in assignments or ()):
        changes[name] = from_text(name, text)
    changes |= {
        name: value
        for name, value in (("scaling", scaling), ("radius", radius))
        if value is not None
    }
    Settings().changed(changes)
    Scan.of_points([[0, 0, 0]]).reframed(unit, up)  # a wrong name fails once, not for every scan
    sources = [path for entry in scans for path in scans_in(entry, "validation")]
    is_joined = join and len(sources) > 1
    to_folder = layout == "scannet" or output.is_dir() or sources != scans[:1]
    to_folder &= not (is_joined and output.suffix and not output.is_dir())
    destinations = _destinations(sources, output, to_folder, layout, overwrite)
    if report and any(report.resolve() == path.resolve() for path in (*sources, *destinations)):
        raise ScanError(f"{report}: the report would replace a scan")
    if is_joined and layout == "scannet":
        raise OctosegError("--join does not go with --format scannet")

    pairs = (
        [(sources, output)]
        if is_joined
        else [([source], own) for source, own in zip(sources, destinations, strict=True)]
    )
    if scheduler:  # the workers stand in other folders
        pairs = [([path.absolute() for path in own], to.absolute()) for own, to in pairs]
        model = model if model is None or model in SHIPPED else str(Path(model).absolute())
    options = batch.Options(
        *(model, method, variant, changes, box, unit, up, device, backend),
        as_masks=layout == "scannet",
        may_overwrite=overwrite,
        resumes=to_folder and layout == "scan" and not (redo or is_joined),
        wants_reports=report is not None,
    )
    tasks = [batch.Task(tuple(own), to, options) for own, to in pairs]
    outcomes: dict[Path, dict[str, Any]] = {}
    for task, outcome in (
        batch.run_on_cluster(tasks, scheduler) if scheduler else batch.run_here(tasks, progress_bar)
    ):
        if "error" in outcome and len(tasks) == 1:
            raise ScanError(outcome["error"])
        _announce(task, outcome)
        told = {"error": outcome["error"]} if "error" in outcome else outcome["report"] or {}
        outcomes[task.destination] = {"scan": str(task.sources[0]), **told}
    reports = [outcomes[task.destination] for task in tasks]
    if report:
        write_json(reports[0] if len(reports) == 1 else reports, report)
    if failures := sum("error" in own for own in reports):
        raise OctosegError(f"{failures:,} of {len(tasks):,} scans failed; the rest are in {output}")


def _announce(task: "Task", outcome: "Outcome") -> None:
    if "error" in outcome:
        tell(f"octoseg: {outcome['error']}")
        return
    if outcome.get("skipped"):
        typer.echo(f"{task.destination}: already done")
        return
    name, report, why = task.sources[0].name, outcome["report"], outcome["why"]
    if remark := frame_remark(name, outcome["frame"], outcome["basis"]):
        tell(remark)
    tell(f"{name}: {report['model']} model{f' ({why})' if why else ''} on {report['device']}")
    counts = Counter(instance["class"] for instance in report["instances"])
    found = ", ".join(f"{count:,} {own}" for own, count in counts.most_common())
    found = f"{report['masks']:,} masks" if "masks" in report else found or "no instances"
    typer.echo(f"{task.destination}: {found} in {sum(report['seconds'].values()):.2f} s")
    if outcome["hint"]:
        tell(outcome["hint"])


def _destinations(
    sources: list[Path], output: Path, to_folder: bool, layout: str, overwrite: bool
) -> list[Path]:
    """Checked before any work is done."""
    from octoseg.formats.files import check_destination
    from octoseg.formats.folders import SUFFIXES, output_paths

    destinations = [output]
    if to_folder:
        if output.suffix.lower() in SUFFIXES and not output.is_dir():
            raise ScanError(f"{output}: this makes several files, so -o must name a folder")
        destinations = output_paths(sources, output)
        if layout == "scannet":
            destinations = [path.with_suffix(".txt") for path in destinations]
            if len(set(destinations)) < len(destinations):
                raise ScanError(f"{output}: two scans have one name, and would share their masks")
        make_folder(output)
    # By identity, because an output may be any of the inputs, not only its own.
    inputs = {_identity(path): path for path in sources if path.exists()}
    for index, destination in enumerate(destinations):
        same = inputs.get(_identity(destination)) if destination.exists() else None
        is_allowed = same is None or (overwrite and same == sources[index])
        suffixes = (".txt",) if layout == "scannet" else SUFFIXES
        check_destination(destination, () if is_allowed else [destination], suffixes)
    return destinations


def _identity(path: Path) -> tuple[int, int]:
    return path.stat().st_dev, path.stat().st_ino
