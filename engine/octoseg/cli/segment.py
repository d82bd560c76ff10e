"""`octoseg segment`."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from octoseg.cli.common import BackendOption, DeviceOption, progress_bar, tell, write_json
from octoseg.errors import ScanError


def segment(
    scans: Annotated[list[Path], typer.Argument(help="LAS, LAZ or PLY files.")],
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
    method: Annotated[
        str, typer.Option(metavar="softgroup", help="The kind of network.")
    ] = "softgroup",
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
    device: DeviceOption = "auto",
    backend: BackendOption = "auto",
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.json", help="Write the instances and timings here.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Let the output replace its input.")
    ] = False,
) -> None:
    """Find the instances in scans, and write them with their labels."""
    from octoseg.models.catalogue import choose_model
    from octoseg.pipeline.settings import Settings, read_settings
    from octoseg.scan.files import read, write

    changes = read_settings(settings) if settings else {}
    changes |= {
        name: value
        for name, value in (("scaling", scaling), ("radius", radius))
        if value is not None
    }
    Settings().changed(changes)
    destinations = _destinations(scans, output, overwrite)
    if report and any(report.resolve() == path.resolve() for path in (*scans, *destinations)):
        raise ScanError(f"{report}: the report would replace a scan")

    reports: list[dict[str, Any]] = []
    for source, destination in zip(scans, destinations, strict=True):
        with progress_bar(source.name) as progress:
            scan = read(source, partial(progress, "reading"))
            chosen, why = (model, "") if model else choose_model(scan)
            progress("loading the model", 0)
            from octoseg.pipeline.segmenter import Segmenter

            result = Segmenter(scan, chosen, method, device, backend).run(
                progress=progress, **changes
            )
            write(
                scan,
                result,
                destination,
                overwrite_input=overwrite,
                tick=partial(progress, "writing"),
            )
        tell(f"{source.name}: {result.model} model{f' ({why})' if why else ''} on {result.device}")
        counts = Counter(result.classes[instance.semantic] for instance in result.instances)
        found = (
            ", ".join(f"{count:,} {name}" for name, count in counts.most_common()) or "no instances"
        )
        typer.echo(f"{destination}: {found} in {sum(result.seconds.values()):.2f} s")
        if result.hint:
            tell(result.hint)
        reports.append({"scan": str(source), **result.report()})
    if report:
        write_json(reports[0] if len(reports) == 1 else reports, report)


def _destinations(scans: list[Path], output: Path, overwrite: bool) -> list[Path]:
    """Checked before any work is done."""
    from octoseg.scan.files import SUFFIXES, check_destination

    if len(scans) == 1 and not output.is_dir():
        destinations = [output]
    else:
        if output.suffix.lower() in SUFFIXES and not output.is_dir():
            raise ScanError(f"{output}: several scans need a folder to go to")
        destinations = [output / scan.name for scan in scans]
        if repeated := [path for path, count in Counter(destinations).items() if count > 1]:
            raise ScanError(
                f"{repeated[0]}: two scans have this name, and one would replace the other"
            )
        try:
            output.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ScanError(f"{output}: cannot be made a folder: {error.strerror}") from error
    for scan, destination in zip(scans, destinations, strict=True):
        check_destination(destination, None if overwrite else scan)
    return destinations
