"""The record of a run, as a table and a picture."""

import csv
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

SCORES = ("mIoU", "AP50")
CLOCKS = ("step", "minutes")


def save_curve(curve: Sequence[dict[str, float]], folder: Path) -> None:
    columns = dict.fromkeys(name for row in curve for name in row)
    losses = [name for name in columns if name not in (*CLOCKS, *SCORES)]
    with (folder / "curve.csv").open("w", newline="") as stream:
        writer = csv.DictWriter(stream, [*CLOCKS, *losses, *SCORES])
        writer.writeheader()
        writer.writerows({name: round(value, 4) for name, value in row.items()} for row in curve)
    if find_spec("matplotlib") is None:  # as on a bare GPU server
        return
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 4), layout="constrained")
    for axes, title, names in zip(
        figure.subplots(1, 2), ("Training losses", "Validation"), (losses, SCORES), strict=True
    ):
        for name in names:
            rows = [row for row in curve if name in row]
            if rows:
                axes.plot(
                    [row["minutes"] for row in rows], [row[name] for row in rows], ".-", label=name
                )
        axes.set(title=title, xlabel="minutes", ylim=(0, None))
        axes.grid(alpha=0.3)
        if axes.lines:
            axes.legend()
    figure.savefig(folder / "curve.png")
