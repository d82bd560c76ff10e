"""Through the command line, start-up included."""

import os
import shutil
import subprocess
import sys
from functools import partial

import octoseg
from octoseg.labels.labels import stored_labels
from tests.benchmarks.timing import once


def seconds_of(*command, **options):
    return once(partial(subprocess.run, command, capture_output=True, check=True, **options))[0]


def cloudcompare_seconds(path):
    """To load a file in its command-line mode. None where it is not installed."""
    if shutil.which("CloudCompare") is None:
        return None
    command = "CloudCompare", "-SILENT", "-O", "-GLOBAL_SHIFT", "AUTO", path
    return seconds_of(*command, env=os.environ | {"QT_QPA_PLATFORM": "offscreen"})


def measure(paths, scratch):
    run = partial(seconds_of, sys.executable, "main.py")
    out = scratch / "out.laz"
    yield "`--help`", run("--help")
    for suffix in (".ply", ".xyz"):
        yield f"`info`, {suffix}", run("info", paths[suffix])
        if seconds := cloudcompare_seconds(paths[suffix]):
            yield f"*CloudCompare loads the {suffix}*", seconds
    yield "`segment`, .laz", run("segment", paths[".laz"], "-o", out, "--model", "aerial")
    yield "`evaluate`", run("evaluate", out, out)
    with octoseg.Project.create(scratch / "a.octoseg", scan := octoseg.read(out)) as project:
        project.accept(stored_labels(scan))
    for suffix in (".csv", ".geojson"):
        yield (
            f"`export` a project, {suffix}",
            run("export", project.path, "-o", out.with_suffix(suffix)),
        )
