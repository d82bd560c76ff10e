"""Which instances of two labellings of one scan are the same, and what became of the others."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.labels.instances import Ints
from octoseg.labels.labels import Labels

KINDS = ("split", "merged", "lost", "new", "reclassified")
MIN_PIECE_SHARE = 0.1  # of the whole; less is a crumb, not a split


class Change(NamedTuple):
    kind: str  # one of `KINDS`, from the first labelling to the second
    first: tuple[int, ...]  # instance ids
    second: tuple[int, ...]
    class_name: str
    points: int


@dataclass(frozen=True, eq=False)
class Comparison:
    twins: dict[int, int]  # an id of the second labelling to its match in the first
    changes: list[Change]  # the largest first
    differs: NDArray[np.bool_]  # a point's class or instance is not the same in both


def shared_points(first: Ints, second: Ints) -> list[tuple[int, int, int]]:
    """(first id, second id, points) for instances that overlap, the largest overlaps first."""
    both = np.flatnonzero((first > 0) & (second > 0))
    if len(both) == 0:
        return []
    from scipy.sparse import coo_array  # slow to import, and the window starts without it

    table = coo_array((np.ones(len(both), np.int32), (first[both], second[both]))).tocsr().tocoo()
    return [
        (a, b, count)
        for a, b, count in np.column_stack([table.row, table.col, table.data])[
            np.argsort(-table.data, kind="stable")
        ].tolist()
    ]


def match(overlaps: list[tuple[int, int, int]]) -> dict[int, int]:
    """Second ids to first ids, one to one, so that a split object's largest piece is its heir."""
    twins: dict[int, int] = {}
    taken = set()
    for first, second, _ in overlaps:
        if first not in taken and second not in twins:
            twins[second] = first
            taken.add(first)
    return twins


def compare(first: Labels, second: Labels) -> Comparison:
    before, after = ({entry.id: entry for entry in labels.instances} for labels in (first, second))
    overlaps = shared_points(first.instance, second.instance)
    pieces: dict[int, list[int]] = defaultdict(list)
    sources: dict[int, list[int]] = defaultdict(list)
    related = []
    for a, b, shared in overlaps:
        if 2 * shared > after[b].points and shared >= MIN_PIECE_SHARE * before[a].points:
            pieces[a].append(b)
        if 2 * shared > before[a].points and shared >= MIN_PIECE_SHARE * after[b].points:
            sources[b].append(a)
        if b in pieces[a] or a in sources[b]:
            related.append((a, b, shared))
    twins = match(related)

    def name(labels: Labels, semantic: int) -> str:
        return labels.classes[semantic]

    changes = []
    kept = {a for a, _, _ in related}
    explained = {b for _, b, _ in related}
    for a, (_, semantic, _, points) in before.items():
        if len(pieces[a]) > 1 or a not in kept:
            kind = "split" if a in kept else "lost"
            changes.append(Change(kind, (a,), tuple(pieces[a]), name(first, semantic), points))
    for b, (_, semantic, _, points) in after.items():
        class_name = name(second, semantic)
        if len(sources[b]) > 1 or b not in explained:
            changes.append(
                Change(
                    "merged" if b in explained else "new",
                    tuple(sources[b]),
                    (b,),
                    class_name,
                    points,
                )
            )
        elif b in twins and (was := name(first, before[twins[b]].semantic)) != class_name:
            changes.append(
                Change("reclassified", (twins[b],), (b,), f"{was} → {class_name}", points)
            )

    as_first = np.full(max(after, default=0) + 1, -1, dtype=np.int32)
    as_first[[0, *twins]] = [0, *twins.values()]
    same_class = np.array([[_overlap(a, b) for b in second.classes] for a in first.classes])
    differs = (as_first[second.instance] != first.instance) | ~same_class[
        first.semantic, second.semantic
    ]
    return Comparison(twins, sorted(changes, key=lambda change: -change.points), differs)


def _overlap(a: str, b: str) -> bool:
    """A file's class may stand for several of a model's, as in "shrub+tree"."""
    return bool(set(a.split("+")) & set(b.split("+")))
