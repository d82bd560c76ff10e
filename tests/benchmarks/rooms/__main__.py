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
    parser.add_argument("--headings", type=int, default=3, help="of each room, to average over")
    parser.add_argument("--rotations", type=int, help="the setting of that name")
    parser.add_argument("--rooms", nargs="+", choices=NAMES, default=NAMES, metavar="NAME")
    arguments = parser.parse_args()
    if arguments.headings < 1:
        parser.error("--headings must be 1 or more")

    changes = {} if arguments.rotations is None else {"rotations": arguments.rotations}

    def segment(scan):
        segmenter = octoseg.Segmenter(scan, model=arguments.model, method=arguments.method)
        return segmenter.run(**changes)

    rooms = load_rooms(arguments.scans, names=arguments.rooms)
    print(table(score_rooms(rooms, segment, headings=arguments.headings)))


if __name__ == "__main__":
    main()
