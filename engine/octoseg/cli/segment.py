"""`octoseg segment`."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from octoseg.cli.common import (
    BackendOption,
    DeviceOption,
    MethodOption,
    VariantOption,
    progress_bar,
    tell,
    write_json,
)
from octoseg.errors import ScanError
from octoseg.safe_write import make_folder


def segment(
    scans: Annotated[
        list[Path],
        typer.Argument(help="LAS, LAZ or PLY files, folders of them, or a data set's folder."),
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
    from octoseg.models.catalogue import choose_model
    from octoseg.pipeline.settings import Settings, from_text, read_settings
    from octoseg.scan.files import read, scans_in, write
    from octoseg.scan.scannet_writer import write_benchmark

    changes = read_settings(settings) if settings else {}
    for name, _, text in (assignment.partition("=") for assignment in assignments or ()):
        changes[name] = from_text(name, text)
    changes |= {
        name: value
        for name, value in (("scaling", scaling), ("radius", radius))
        if value is not None
    }
    Settings().changed(changes)
    sources = [path for entry in scans for path in scans_in(entry, "validation")]
    to_folder = layout == "scannet" or output.is_dir() or sources != scans[:1]
    destinations = _destinations(sources, output, to_folder, layout, overwrite)
    if report and any(report.resolve() == path.resolve() for path in (*sources, *destinations)):
        raise ScanError(f"{report}: the report would replace a scan")

    reports: list[dict[str, Any]] = []
    for source, destination in zip(sources, destinations, strict=True):
        with progress_bar(source.name) as progress:
            scan = read(source, partial(progress, "reading"))
            chosen, why = (model, "") if model else choose_model(scan)
            progress("loading the model", 0)
            from octoseg.pipeline.segmenter import Segmenter

            segmenter = Segmenter(scan, chosen, method, device, backend, variant, box)
            result = segmenter.run(progress=progress, **changes)
            if layout == "scannet":
                count = write_benchmark(
                    segmenter.masks(**changes), result.classes, len(scan), destination
                )
                found = f"{count:,} masks"
            else:
                write(
                    scan,
                    result,
                    destination,
                    overwrite_input=overwrite,
                    tick=partial(progress, "writing"),
                )
                counts = Counter(result.classes[instance.semantic] for instance in result.instances)
                found = ", ".join(f"{count:,} {name}" for name, count in counts.most_common())
        tell(f"{source.name}: {result.model} model{f' ({why})' if why else ''} on {result.device}")
        typer.echo(
            f"{destination}: {found or 'no instances'} in {sum(result.seconds.values()):.2f} s"
        )
        if result.hint:
            tell(result.hint)
        reports.append({"scan": str(source), **result.report()})
    if report:
        write_json(reports[0] if len(reports) == 1 else reports, report)


def _destinations(
    sources: list[Path], output: Path, to_folder: bool, layout: str, overwrite: bool
) -> list[Path]:
    """Checked before any work is done."""
    from octoseg.scan.files import SUFFIXES, check_destination, output_name

    destinations = [output]
    if to_folder:
        if output.suffix.lower() in SUFFIXES and not output.is_dir():
            raise ScanError(f"{output}: this makes several files, so -o must name a folder")
        destinations = [output / output_name(source) for source in sources]
        if layout == "scannet":
            destinations = [path.with_suffix(".txt") for path in destinations]
        if repeated := [path for path, count in Counter(destinations).items() if count > 1]:
            raise ScanError(
                f"{repeated[0]}: two scans have this name, and one would replace the other"
            )
        make_folder(output)
    suffixes = (".txt",) if layout == "scannet" else SUFFIXES
    for source, destination in zip(sources, destinations, strict=True):
        check_destination(destination, None if overwrite else source, suffixes)
    return destinations
