"""What the whole survey agrees on: one frame, one model, one voxel grid, and its blocks."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.frames.earth import is_same_crs
from octoseg.frames.frame import Frame
from octoseg.labels.instances import Floats
from octoseg.scan.scan import AXES, Scan
from octoseg.scan.stored import SAMPLE_SIZE
from octoseg.survey.median import median_point
from octoseg.survey.scratch import Scratch, Step
from octoseg.survey.sizes import PROBES_A_BLOCK
from octoseg.survey.spool import Columns, Spool

EVERYWHERE = np.array([[-np.inf] * 2, [np.inf] * 2])


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The plan is in metres from the origin. A box in it holds its low sides, but not its high."""

    path: Path  # of a tile, for messages
    frame: Frame
    crs: str | None
    model: str
    why: str
    points: int
    tile_key: str  # of the scratch files of the first step
    tiles: NDArray[np.intp]
    tile_bounds: Floats  # (tiles, 2, 3), in the files' coordinates
    origin: NDArray[np.float64]  # the median point, as a scan that is read whole has it
    blocks: Floats  # (blocks, 2, 2) boxes in plan, which leave no gap
    probes: Floats  # (n, 2) points in plan, at random
    sample: Columns

    @classmethod
    def load(cls, scratch: Scratch) -> "Layout":
        facts = scratch.facts("layout")
        facts["frame"] = Frame.from_json(facts["frame"]).under(facts["crs"])
        facts["path"] = Path(facts["path"])
        with scratch.load("layout") as saved:
            arrays: dict[str, Any] = {name: saved[name] for name in saved if name != "facts"}
        with scratch.load("sample") as saved:
            sample = {name: saved[name] for name in saved if name != "facts"}
        return cls(**facts, **arrays, sample=sample)

    def scan_of(self, fields: Columns, sampled_from: int = 0) -> Scan:
        return Scan(
            fields,
            count=len(fields["x"]),
            path=self.path,
            crs=self.crs,
            settled_frame=self.frame,
            sampled_from=sampled_from,
        )

    def in_plan(self, fields: Columns) -> Floats:
        """(2, n)."""
        return _in_plan(fields, self.frame, self.origin)

    def may_touch(self, bounds: Floats, box: Floats) -> NDArray[np.bool_]:
        """For each of (n, 2, 3) boxes in the files' coordinates."""
        matrix = self.frame.matrix_at(self.origin)[:2]
        middles = (bounds.mean(axis=1) - self.origin) @ matrix.T
        reaches = (bounds[:, 1] - bounds[:, 0]) / 2 @ np.abs(matrix.T) + 1e-3
        return ((middles + reaches >= box[0]) & (middles - reaches <= box[1])).all(axis=1)


def is_within(plan: Floats, box: Floats) -> NDArray[np.bool_]:
    x, y = plan
    return (x >= box[0, 0]) & (x < box[1, 0]) & (y >= box[0, 1]) & (y < box[1, 1])


def widened(box: Floats, metres: float) -> Floats:
    return box + [[-metres], [metres]]


def lay_out(tiles: Sequence[Step], scratch: Scratch) -> None:
    """With the frame and the model that suit most of the points."""
    if scratch.facts("layout"):
        return
    facts = [tile.scratch.facts(f"tile{tile.number}") for tile in tiles]
    leader = _leader(tiles, facts)
    frame = Frame.from_json(leader["frame"]).under(leader["crs"])
    total = sum(entry["points"] for entry in facts)
    samples = []
    probes = []
    for tile, entry in zip(tiles, facts, strict=True):
        spool = Spool.of(tile.scratch, tile.number)
        with tile.scratch.load(f"tile{tile.number}") as saved:
            share = math.ceil(SAMPLE_SIZE * entry["points"] / total)
            samples.append(spool.columns(saved["sample"][:share]))
            probes.append(spool.columns(saved["probes"]))
    sample = concatenated(samples)
    origin = median_point(tiles, sample)
    plan = _in_plan(concatenated(probes), frame, origin).T
    plan = plan[np.isfinite(plan).all(axis=1)]
    scratch.save("sample", **sample)
    scratch.save(
        "layout",
        {name: leader[name] for name in ("frame", "crs", "model", "why")}
        | {"path": str(tiles[0].sources[0]), "points": total, "tile_key": tiles[0].scratch.key},
        tiles=[tile.number for tile in tiles],
        tile_bounds=[entry["bounds"] for entry in facts],
        origin=origin,
        blocks=list(_blocks(plan, EVERYWHERE, math.ceil(len(plan) / PROBES_A_BLOCK))),
        probes=plan,
    )


def concatenated(parts: list[Columns]) -> Columns:
    """The parts are emptied on the way, so that the points are not held twice."""
    return {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}


def _leader(tiles: Sequence[Step], facts: list[dict[str, Any]]) -> dict[str, Any]:
    """The facts of a tile with the commonest frame and model. What files state outranks a guess."""
    clear = [entry for entry in facts if not entry["doubt"]]
    if not clear:
        raise ScanError(facts[0]["doubt"])
    stated = [entry for entry in clear if Frame.from_json(entry["frame"]).basis == "stated"]
    for entry in stated[1:]:
        if not _agree(entry, stated[0]):
            path, other = (tiles[facts.index(one)].sources[0] for one in (entry, stated[0]))
            raise ScanError(f"{path}: its unit or coordinate system is not that of {other.name}")
    return _commonest(_commonest(stated or clear, "frame"), "model")[0]


def _agree(first: dict[str, Any], second: dict[str, Any]) -> bool:
    frames = {str(Frame.from_json(entry["frame"])) for entry in (first, second)}
    systems = first["crs"], second["crs"]
    return len(frames) == 1 and (not all(systems) or is_same_crs(*systems))


def _commonest(facts: list[dict[str, Any]], name: str) -> list[dict[str, Any]]:
    votes: Counter[str] = Counter()
    for entry in facts:
        votes[str(entry[name])] += entry["points"]
    return [entry for entry in facts if str(entry[name]) == votes.most_common(1)[0][0]]


def _in_plan(fields: Columns, frame: Frame, origin: NDArray[np.float64]) -> Floats:
    """Term by term, so that a point's place does not depend on which others come with it."""
    plan = np.zeros((2, len(fields["x"])))
    for (row, column), factor in np.ndenumerate(frame.matrix_at(origin)[:2]):
        if factor:
            plan[row] += np.subtract(fields[AXES[column]], origin[column], dtype=float) * factor
    return plan


def _blocks(probes: Floats, box: Floats, count: int) -> Iterator[Floats]:
    """So many boxes with equal shares of the probes, by cutting the longer side."""
    if count > 1:
        low, high = np.quantile(probes, [0.01, 0.99], axis=0)
        axis = (high - low).argmax()
        along = probes[:, axis]
        cut = np.sort(along)[len(along) * (count // 2) // count]
        if cut > along.min():
            below = box.copy()
            above = box.copy()
            below[1, axis] = cut
            above[0, axis] = cut
            yield from _blocks(probes[along < cut], below, count // 2)
            yield from _blocks(probes[along >= cut], above, count - count // 2)
            return
    yield box
