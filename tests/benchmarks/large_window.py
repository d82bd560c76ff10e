"""The window on one large scan: xvfb-run python -m tests.benchmarks.large_window SCAN OUTPUT"""

import argparse
import resource
import time
from pathlib import Path

import psutil

from tests.benchmarks.features.window import Driver


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scan", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    driver = Driver()
    context = driver.context
    controllers = driver.controllers

    def row(title, action, is_done=None):
        start = time.process_time()
        seconds = driver.seconds(action, is_done)
        held = psutil.Process().memory_info().rss / 2**30
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        busy = time.process_time() - start
        print(f"| {title} | {seconds:.2f} s | {busy:.2f} s | {held:.2f} GiB | {peak:.2f} GiB |")

    def is_quiet():
        return context.worker.is_idle and context.draft_worker.is_idle and driver.view.is_settled

    def merge():
        largest = sorted(context.document.labelling.labels.instances, key=lambda row: -row.points)
        controllers.edit.apply(lambda project: [project.merge(row.id for row in largest[:2])])

    print("| | Time | Processor time | Memory | Peak so far |\n|---|---|---|---|---|")
    row("Open", lambda: controllers.open.open(arguments.scan), lambda: context.worker.is_idle)
    row("Segment", driver.window.commands["segment"].trigger)
    row("The draft, in the background", lambda: None, is_quiet)
    row("The first edit", merge)
    driver.settle()
    row("The second", merge)
    export = controllers.export
    row("Export", lambda: export.export(arguments.output, export.shown_labels()))
    driver.window.close()


if __name__ == "__main__":
    main()
