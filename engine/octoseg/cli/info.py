"""`octoseg info`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from octoseg.cli.common import JsonOption, UnitOption, UpOption


def info(
    scan: Annotated[Path, typer.Argument(help="A LAS, LAZ, PLY, E57, PCD or text file.")],
    unit: UnitOption = None,
    up: UpOption = None,
    as_json: JsonOption = False,
) -> None:
    """Describe a scan."""
    from octoseg.formats.files import read
    from octoseg.models.choice import choose_model
    from octoseg.scan.scan import ROOM_DETAIL

    opened = read(scan, unit=unit, up=up)
    low, high = opened.bounds.tolist()
    if as_json:
        facts = {
            "points": len(opened),
            "min": low,
            "max": high,
            "has_color": opened.colors is not None,
            "metres_per_unit": opened.units,
            "up": opened.frame.up,
            "frame": opened.frame.basis,
            "fields": list(opened.fields),
            "classes": opened.classes,
        }
        typer.echo(json.dumps(facts, indent=2))
        return
    step = opened.rounding_step
    lines = {
        "Points": f"{len(opened):,}",
        "Min": " ".join(f"{value:.12g}" for value in low),
        "Max": " ".join(f"{value:.12g}" for value in high),
        "Units": str(opened.frame),
        "Doubt": opened.frame_doubt,
        "Rounded": f"to {step:.2g} m, as 32-bit floats" if step > 0.8 * ROOM_DETAIL else "",
        "Sites": f"{opened.site_count}, far apart" if opened.site_count > 1 else "",
        "Strays": f"{len(opened.strays):,} points, which get no label"
        if len(opened.strays)
        else "",
        "Noise": f"{len(opened.noise):,} points, which get no label" if len(opened.noise) else "",
        "Colour": "no" if opened.colors is None else "yes",
        "Fields": ", ".join(opened.fields),
        "Classes": ", ".join(opened.classes),
        "Model": "{} ({})".format(*choose_model(opened)),
    }
    typer.echo("\n".join(f"{name:8}{text}" for name, text in lines.items() if text))
