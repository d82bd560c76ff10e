"""Find similar on real scans: python -m tests.benchmarks.similar SCANS

It counts the other objects of the kind that are among as many first proposals, and among twice as
many. A proposal has to match at an IoU over 0.5.
"""

import argparse
from pathlib import Path

import numpy as np

import octoseg
from tests.benchmarks import small_objects
from tests.benchmarks.rooms.labels import load_rooms

FEWEST_CHAIRS = 4


def counts(scan, model, instance, ids, examples):
    others = np.setdiff1d(ids, examples)
    given = [np.flatnonzero(instance == number) for number in examples]
    found = octoseg.Segmenter(scan, model).find_similar(given, most=2 * len(others))
    matched = small_objects.matches([entry.points for entry in found], instance.clip(0))
    is_right = np.isin(matched, others)
    return np.array([len(others), is_right[: len(others)].sum(), is_right.sum()])


def cases(scans):
    chairs = 0
    for room in load_rooms(scans):
        ids = np.flatnonzero(np.array(room.classes) == "chair") + 1
        if len(ids) >= FEWEST_CHAIRS:
            chairs += counts(room.scan, "indoor", room.instance, ids, examples=ids[:1])
    yield "Chairs in the check rooms, from one", chairs
    drone = small_objects.drone_scan(scans)
    scan, truth = small_objects.heaps(drone, "west")
    yield "Heaps, from one", counts(scan, "aerial", truth.instance, range(1, 31), examples=[1])
    instance = small_objects.boulders(drone).instance
    yield "Boulders, from three", counts(drone, "aerial", instance, range(1, 31), [1, 16, 23])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", type=Path)
    print("| | Others | In as many proposals | In twice as many |\n" + "|---" * 4 + "|")
    for title, row in cases(parser.parse_args().scans):
        print(f"| {title} | " + " | ".join(map(str, row)) + " |")
