"""Scores a model on the check rooms.

    python -m tests.benchmarks.rooms SCANS [--model MODEL] [--method METHOD] [--rotations N]

SCANS holds `indoor/` with the files that docs/models.md lists.
"""

import argparse
from pathlib import Path

import octoseg
from tests.benchmarks.rooms.labels import NAMES, load_rooms
from tests.benchmarks.rooms.scores import score_rooms, table


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", type=Path)
    parser.add_argument("--model", default="indoor")
    parser.add_argument("--method")
    parser.add_argument("--rotations", type=int, default=3)
    parser.add_argument("--rooms", nargs="+", choices=NAMES, default=NAMES, metavar="NAME")
    arguments = parser.parse_args()
    if arguments.rotations < 1:
        parser.error("--rotations must be 1 or more")

    def segment(scan):
        return octoseg.Segmenter(scan, model=arguments.model, method=arguments.method).run()

    rooms = load_rooms(arguments.scans, names=arguments.rooms)
    print(table(score_rooms(rooms, segment, rotations=arguments.rotations)))


if __name__ == "__main__":
    main()
