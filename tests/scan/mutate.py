"""Reads damaged copies of files, in a process of its own: a library may abort or never return."""

import faulthandler
import sys
from pathlib import Path

import numpy as np

import octoseg
from octoseg.errors import ScanError


def mutated(content, random):
    content = bytearray(content)
    for _ in range(random.integers(1, 4)):
        # Mostly in the headers and at the end, where the sizes and offsets are.
        at = random.integers(random.choice([400, 1500, len(content)])) % len(content)
        at = len(content) - 1 - at % 40 if random.random() < 0.1 else at
        kind = random.integers(5)
        if kind == 0:
            del content[max(at, 1) :]
        elif kind == 1:
            content[at:at] = random.choice([b"999999999", b"-", b"\n", b"\xff\xfe", b'"'])
        else:
            piece = [random.bytes(1), random.bytes(4), b"\xff\xff\xff\x7f"][kind - 2]
            content[at : at + len(piece)] = piece
    return content


def main(rounds, seed, *paths):
    random = np.random.default_rng(int(seed))
    refused = 0
    for path in map(Path, paths):
        content = path.read_bytes()
        copy = path.with_name(f"mutated{path.suffix}")
        for _ in range(int(rounds)):
            copy.write_bytes(mutated(content, random))
            faulthandler.dump_traceback_later(30, exit=True)
            try:
                scan = octoseg.read(copy)
                assert len(scan.local_points) == len(scan) and np.isfinite(scan.sample).all()
                assert scan.colors is None or len(scan.colors) == len(scan)
                assert scan.bounds.shape == (2, 3) and len(scan.noise) <= len(scan)
            except ScanError as error:
                assert "\n" not in str(error) and copy.name in str(error), error
                refused += 1
    print(refused)


if __name__ == "__main__":
    main(*sys.argv[1:])
