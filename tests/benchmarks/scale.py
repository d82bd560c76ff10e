"""Time and memory from 2M to 256M points: python -m tests.benchmarks.scale SCAN.laz FOLDER

The scans are copies of SCAN side by side, and are kept in FOLDER.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import laspy

from tests.benchmarks.inputs import tiled_las
from tests.benchmarks.timing import hardware, once

MOST_TO_COPY = 20_000_000  # points; laspy holds them all


def run_segment(path):
    """The command's seconds, the engine's share of them, and the peak memory in GiB."""
    output = path.with_name("labelled.laz")
    report = path.with_name("report.json")
    command = [sys.executable, "-m", "octoseg.cli", "segment", path, "-o", output]
    start = time.perf_counter()
    command += ["--overwrite", "--report", report]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    seconds = time.perf_counter() - start
    stages = json.loads(report.read_text())["seconds"]
    return seconds, sum(stages.values()), usage.ru_maxrss / 2**20


def copying_seconds(path):
    """Of laspy's read and write, in a process of its own as ours is."""
    program = "import sys, laspy; laspy.read(sys.argv[1]).write(sys.argv[2])"
    command = [sys.executable, "-c", program, path, path.with_name("copy.laz")]
    return once(lambda: subprocess.run(command, check=True))[0]


def lidr_seconds(path, peers):
    """In all, and without bringing the heights to the ground."""
    script = Path(__file__).with_name("lidr_job.R")
    command = [peers / "Rscript", script, path, path.with_name("copy.laz")]
    seconds, printed = once(lambda: subprocess.check_output(command))
    return seconds, seconds - float(printed.split()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scan", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--millions", type=float, nargs="+", default=[2.1, 10, 64, 256])
    parser.add_argument("--peers", type=Path, help="the folder with lidR's Rscript")
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    paths = [
        tiled_las(arguments.scan, int(size * 1e6), arguments.folder / f"{size:g}M.laz")
        for size in arguments.millions
    ]
    print(hardware())
    print("| Points | `segment` | Its engine | Peak memory | laspy's read and write |")
    print("|---|---|---|---|---|")
    for path in paths:
        seconds, engine, memory = run_segment(path)
        with laspy.open(path) as reader:
            count = reader.header.point_count
        copying = f"{copying_seconds(path):.1f} s" if count <= MOST_TO_COPY else ""
        cells = f"{seconds:.1f} s | {engine:.1f} s | {memory:.1f} GiB | {copying}"
        print(f"| {count / 1e6:.1f}M | {cells} |")
    if arguments.peers:
        whole, level = lidr_seconds(paths[0], arguments.peers)
        print(f"lidR on {paths[0].name}: {whole:.1f} s, or {level:.1f} s without normalizing")


if __name__ == "__main__":
    main()
