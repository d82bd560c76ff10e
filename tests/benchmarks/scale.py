"""Time and memory from 2M to 100M points: python -m tests.benchmarks.scale SCAN.laz FOLDER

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

import octoseg
from octoseg.metrics.precision import pooled_ap50
from tests.benchmarks.inputs import tiled_las
from tests.benchmarks.timing import hardware, timed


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


def compare_reading(path):
    ours = timed(lambda: len(octoseg.read(path).local_points), 3)[0]
    bare = timed(lambda: len(laspy.read(path).xyz), 3)[0]
    print(f"Reading {path.name} with coordinates: {ours:.2f} s; laspy {bare:.2f} s")


def compare_tiling(path):
    segmenter = octoseg.Segmenter(octoseg.read(path))
    tiled, whole = (segmenter.run(memory_budget=budget) for budget in (0.5, 16))
    print(f"0.5 GiB against one pass, {path.name}: AP50 {pooled_ap50([(tiled, whole)]):.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scan", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--millions", type=float, nargs="+", default=[2.1, 10, 21, 100])
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    paths = [
        tiled_las(arguments.scan, int(size * 1e6), arguments.folder / f"{size:g}M.laz")
        for size in arguments.millions
    ]
    print(hardware(), "\n\n| Points | `segment` | Its engine | Peak memory |\n|---|---|---|---|")
    for path in paths:
        seconds, engine, memory = run_segment(path)
        with laspy.open(path) as reader:
            count = reader.header.point_count
        print(f"| {count / 1e6:.1f}M | {seconds:.1f} s | {engine:.1f} s | {memory:.1f} GiB |")
    compare_reading(paths[min(1, len(paths) - 1)])
    compare_tiling(paths[0])


if __name__ == "__main__":
    main()
