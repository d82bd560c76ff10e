"""How often crops of real scans get the right frame and model.

python -m tests.benchmarks.frames [--crops 30] [--all]
"""

import argparse
from collections import Counter, defaultdict

import numpy as np

from octoseg.frames.frame import Units
from octoseg.models.choice import choose_model
from tests.conftest import SHARED
from tests.frames.scans import HELD_OUT_ROOMS, HELD_OUT_TILES, bare_scan, crops, turn

# A rotation and a unit.
CHANGES = {
    "y up": (turn("x", -90), "m"),
    "upside down": (turn("x", 180), "m"),
    "tilted 10°": (turn("zx", 30, 10), "m"),
    "tilted 25°": (turn("y", 25), "m"),
    "cm": (np.eye(3), "cm"),
    "mm": (np.eye(3), "mm"),
    "mm, y up": (turn("x", -90), "mm"),
    "ft": (np.eye(3), "ft"),
}


def outcome(points, domain, rotation=None, unit="m"):
    rotation = np.eye(3) if rotation is None else rotation
    units = Units.named(unit)
    scan = bare_scan(points @ rotation / units.vertical)
    if scan.frame.basis == "unclear":
        return "asks"
    zenith = scan.frame.rotation_at(np.zeros(3))[2]
    if scan.units != units or zenith @ rotation[2] < np.cos(np.radians(3)):
        return "wrong frame"
    return "right" if choose_model(scan)[0] == domain else "wrong model"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--crops", type=int, default=30, help="of each scan")
    parser.add_argument("--all", action="store_true", help="also the scans that it was trained on")
    options = parser.parse_args()
    scans = SHARED / "scans"
    rooms = [p for p in scans.glob("indoor/*") if options.all or p.stem in HELD_OUT_ROOMS]
    tiles = [p for p in scans.glob("aerial/*.laz") if options.all or p.stem in HELD_OUT_TILES]
    tiles = [path for path in tiles if path.stem != "pines_from_ground"]
    rng = np.random.default_rng(0)
    counts = defaultdict(Counter)

    def record(case, path, result):
        counts[case][result] += 1
        if result != "right":
            counts[f"    {case}: {result}"][path.stem] += 1

    for path in sorted(rooms):
        for points in crops(path, rng, options.crops, least_side=2.5):
            record("crops of rooms", path, outcome(points, "indoor"))
        for points in crops(path, rng, options.crops // 10, least_side=4):
            for name, (rotation, unit) in CHANGES.items():
                record(f"rooms, {name}", path, outcome(points, "indoor", rotation, unit))
    for case, paths, count in (
        ("crops of tiles", tiles, options.crops),
        ("crops of tree plots", scans.glob("trees/check/*"), options.crops // 6),
    ):
        for path in sorted(paths):
            for points in crops(path, rng, count, least_side=10):
                record(case, path, outcome(points, "aerial"))
    for case, tally in sorted(counts.items(), reverse=True):
        print(f"{case:40}", ", ".join(f"{count} {name}" for name, count in tally.most_common()))


if __name__ == "__main__":
    main()
