"""Every feature, through Python, the command line and the window.

    xvfb-run -s "-screen 0 1366x768x24" python -m tests.benchmarks.features SCAN.laz FOLDER

The scans are cut from SCAN or made of copies of it, and are kept in FOLDER. SCAN needs colour.
"""

import argparse
import os
import tempfile
from pathlib import Path

from tests.benchmarks.features import commands, library, window
from tests.benchmarks.inputs import in_every_format
from tests.benchmarks.timing import as_time, hardware

WAYS = {"Python": library, "Command": commands, "Window": window}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("scan", type=Path)
parser.add_argument("folder", type=Path)
parser.add_argument("--points", type=int, nargs="+", default=[50_000, 2_000_000, 20_000_000])
parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
arguments = parser.parse_args()
arguments.folder.mkdir(exist_ok=True)
files = [in_every_format(arguments.scan, count, arguments.folder) for count in arguments.points]
print(hardware())
for way in arguments.ways:
    rows = {}
    for paths in files:
        with tempfile.TemporaryDirectory(dir=arguments.folder) as scratch:
            os.environ["XDG_DATA_HOME"] = scratch
            for title, seconds in WAYS[way].measure(paths, Path(scratch)):
                rows.setdefault(title, []).append(as_time(seconds))
    print(f"\n| {way} | {' | '.join(f'{count:,}' for count in arguments.points)} |")
    print("|---" * (len(files) + 1) + "|")
    for title, cells in rows.items():
        print(f"| {title} | {' | '.join(cells)} |", flush=True)
